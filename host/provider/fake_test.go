package provider

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"mcp-review/host"
	"mcp-review/host/review"
	"mcp-review/internal/testkit/modelstub"
	"mcp-review/report"
)

var good = modelstub.Reply{Text: `{"ok":true}`}

// oneModelPerQuirk covers each wire format and each provider's dialect of chat.
var oneModelPerQuirk = []string{"sonnet", "gpt", "gpt-5-mini", "openrouter", "deepseek", "kimi", "gemini", "ollama", "local-model"}

// fakeWork accepts only the good answer.
type fakeWork struct {
	mu      sync.Mutex
	pending []review.Job
	faults  []report.Fault
	done    []string
	// verify makes each answered find job give rise to a verification job.
	verify bool
}

func newWork(jobs, bytes int) *fakeWork {
	w := &fakeWork{}
	for i := range jobs {
		id := fmt.Sprint("find-", i)
		w.pending = append(w.pending, review.Job{
			ID: id, Schema: review.FindingsSchema, System: string(review.FindingsSchema),
			User: id + " " + strings.Repeat("x", bytes), Keys: []string{id},
		})
	}
	return w
}

func (w *fakeWork) Pending() []review.Job {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.pending)
}

func (w *fakeWork) take(id string) review.Job {
	i := slices.IndexFunc(w.pending, func(job review.Job) bool { return job.ID == id })
	job := w.pending[i]
	w.pending = slices.Delete(w.pending, i, i+1)
	return job
}

func (w *fakeWork) Submit(id, answer string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if answer != good.Text {
		return &review.AnswerError{Problem: "not the agreed answer"}
	}
	w.done = append(w.done, id)
	if job := w.take(id); w.verify && job.Schema == review.FindingsSchema {
		w.pending = append(w.pending, review.Job{ID: "verify-" + id, Schema: review.VerdictsSchema, System: string(review.VerdictsSchema), User: job.User})
	}
	return nil
}

func (w *fakeWork) Fail(id string, fault report.Fault) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.take(id)
	w.faults = append(w.faults, fault)
}

func (w *fakeWork) Split(_ context.Context, id string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if strings.Count(id, "/") == 2 {
		return false
	}
	job := w.take(id)
	for _, half := range []string{"/a", "/b"} {
		w.pending = append(w.pending, review.Job{ID: id + half, Schema: job.Schema, System: job.System, User: job.User[:len(job.User)/2]})
	}
	return true
}

// fakeTools answers every call with its own text.
type fakeTools string

func (fakeTools) Tools() []host.Tool {
	schema := json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"}}}`)
	return []host.Tool{{Name: "read_file", Description: "Reads.", Schema: schema}, {Name: "docs.search", Schema: schema}}
}

func (f fakeTools) CallAll(_ context.Context, calls []host.Call) (results []host.Result) {
	for _, call := range calls {
		results = append(results, host.Result{Text: strings.ReplaceAll(string(f), "NAME", call.Name)})
	}
	return results
}

func reads(n int) modelstub.Reply {
	return modelstub.Reply{Calls: slices.Repeat([]modelstub.Call{{Name: "read_file", Arguments: `{"path":"a.go"}`}}, n)}
}

func always(reply modelstub.Reply) func(modelstub.Request) modelstub.Reply {
	return func(modelstub.Request) modelstub.Reply { return reply }
}

// inTurn gives the replies one after another, and then repeats the last.
func inTurn(replies ...modelstub.Reply) func(modelstub.Request) modelstub.Reply {
	var mu sync.Mutex
	return func(modelstub.Request) modelstub.Reply {
		mu.Lock()
		defer mu.Unlock()
		reply := replies[0]
		if len(replies) > 1 {
			replies = replies[1:]
		}
		return reply
	}
}

func optionsFor(t *testing.T, model, url string) Options {
	t.Helper()
	m, err := Resolve(model, "", url, "")
	if err != nil {
		t.Fatal(err)
	}
	return Options{Model: m, Key: "stand-in-key", ToolRounds: 2, backoff: time.Millisecond}
}

func eachModel(t *testing.T, test func(t *testing.T, model string)) {
	t.Helper()
	for _, model := range oneModelPerQuirk {
		t.Run(model, func(t *testing.T) {
			t.Parallel()
			test(t, model)
		})
	}
}

func (w *fakeWork) wantDone(t *testing.T, jobs int) {
	t.Helper()
	if len(w.done) != jobs || len(w.faults)+len(w.pending) > 0 {
		t.Fatalf("answered %v, want %d; faults %v; %d pending", w.done, jobs, w.faults, len(w.pending))
	}
}

func (w *fakeWork) wantFaults(t *testing.T, jobs int, kind report.FaultKind, phrase string) {
	t.Helper()
	if len(w.faults) != jobs || len(w.pending) > 0 {
		t.Fatalf("faults %v, want %d; %d pending", w.faults, jobs, len(w.pending))
	}
	for _, fault := range w.faults {
		if fault.Kind != kind || !strings.Contains(fault.Message, phrase) {
			t.Fatalf("fault %+v, want kind %s and %q", fault, kind, phrase)
		}
	}
}

func wantRequests(t *testing.T, stub *modelstub.Server, count int) []modelstub.Request {
	t.Helper()
	requests := stub.Requests()
	if len(requests) != count {
		t.Fatalf("%d requests, want %d", len(requests), count)
	}
	return requests
}
