package host

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
)

// Call asks for one tool.
type Call struct {
	Name      string
	Arguments json.RawMessage
}

// Result is a tool's answer. Every failure is a Result too, so that a model can read it and go on.
type Result struct {
	Text       string
	Structured json.RawMessage
	IsError    bool
}

func failure(format string, args ...any) Result {
	return Result{Text: fmt.Sprintf(format, args...), IsError: true}
}

// Call runs a tool, or returns what the same call gave earlier in the run.
func (h *Host) Call(ctx context.Context, call Call) Result {
	r, known := h.routes[call.Name]
	if !known {
		names := make([]string, len(h.tools))
		for i, t := range h.tools {
			names[i] = t.Name
		}
		return failure("There is no tool %q. The tools are: %s.", call.Name, strings.Join(names, ", "))
	}
	arguments, err := canonical(call.Arguments)
	if err != nil {
		return failure("The arguments of %s must be one JSON object: %v.", call.Name, err)
	}

	key := call.Name + string(arguments)
	h.mu.Lock()
	once := h.results[key]
	if once == nil {
		once = sync.OnceValue(func() Result { return r.to.call(ctx, r.name, arguments) })
		h.results[key] = once
	}
	h.mu.Unlock()

	result := once()
	if result.IsError {
		// A timeout or a cancellation says nothing about the next try.
		h.mu.Lock()
		delete(h.results, key)
		h.mu.Unlock()
	}
	return result
}

// CallAll runs a round's calls in parallel.
func (h *Host) CallAll(ctx context.Context, calls []Call) []Result {
	results := make([]Result, len(calls))
	var wg sync.WaitGroup
	for i, call := range calls {
		wg.Go(func() { results[i] = h.Call(ctx, call) })
	}
	wg.Wait()
	return results
}

// canonical sorts the keys, so that equal calls share a result. Models send no text for no arguments.
func canonical(arguments json.RawMessage) (json.RawMessage, error) {
	var fields map[string]json.RawMessage
	if len(bytes.TrimSpace(arguments)) > 0 {
		if err := json.Unmarshal(arguments, &fields); err != nil {
			return nil, err
		}
	}
	if fields == nil {
		return json.RawMessage("{}"), nil
	}
	return json.Marshal(fields)
}
