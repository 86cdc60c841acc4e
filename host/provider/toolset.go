package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"sort"
	"strings"

	"mcp-review/host"
	"mcp-review/internal/answercache"
	"mcp-review/report"
)

// The limits on one round of tool calls.
const (
	MaxCallsPerRound = 16
	MaxRoundBytes    = 96 << 10
)

const maxToolNameLength = 64

// toolset offers the host's tools to a model, and runs its calls.
type toolset struct {
	box     Toolbox
	meter   *meter
	offered []host.Tool
	// hostNames maps an offered name to the host's.
	hostNames map[string]string
	// bytes is the size of the definitions.
	bytes int
}

func (s *toolset) offer(tools []host.Tool) {
	s.hostNames = make(map[string]string, len(tools))
	for _, tool := range tools {
		name := providerName(tool.Name)
		s.hostNames[name], tool.Name = tool.Name, name
		s.offered = append(s.offered, tool)
		s.bytes += len(name) + len(tool.Description) + len(tool.Schema)
	}
}

// providerName fits a tool's name to the providers' rule, which is stricter than MCP's.
func providerName(name string) string {
	plain := strings.Map(func(r rune) rune {
		if r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, name)
	if plain == name && len(name) <= maxToolNameLength {
		return name
	}
	suffix := "_" + answercache.Digest(name)[:6]
	return plain[:min(len(plain), maxToolNameLength-len(suffix))] + suffix
}

// round runs one turn's calls side by side. It returns a result for each, within
// maxBytes in all, and a record of those that ran.
func (s *toolset) round(ctx context.Context, calls []toolCall, maxBytes int) ([]host.Result, []answercache.Lookup) {
	results := make([]host.Result, len(calls))
	var lookups []answercache.Lookup
	var positions []int
	for i, call := range calls {
		arguments, ok := argumentsOf(call)
		switch {
		case !ok:
			results[i] = host.Result{Text: "Not run: the arguments must be one JSON object.", IsError: true}
		case len(lookups) == MaxCallsPerRound:
			results[i] = host.Result{Text: fmt.Sprintf("Not run: a round may make %d calls.", MaxCallsPerRound), IsError: true}
		default:
			lookups = append(lookups, answercache.Lookup{Tool: cmp.Or(s.hostNames[call.name], call.name), Arguments: arguments})
			positions = append(positions, i)
		}
	}
	ran := s.run(ctx, lookups)
	allowed := fairShare(ran, maxBytes)
	for i, result := range ran {
		lookups[i].Digest = answercache.Digest(result.Text)
		results[positions[i]] = host.Result{Text: clip(result.Text, allowed), IsError: result.IsError}
	}
	s.meter.add(func(u *report.Usage) {
		u.ToolRounds++
		u.ToolCalls += len(lookups)
	})
	return results, lookups
}

func (s *toolset) run(ctx context.Context, lookups []answercache.Lookup) []host.Result {
	defer s.meter.busy(runningTools)()
	calls := make([]host.Call, len(lookups))
	for i, lookup := range lookups {
		calls[i] = host.Call{Name: lookup.Tool, Arguments: lookup.Arguments}
	}
	return s.box.CallAll(ctx, calls)
}

// argumentsOf returns the call's arguments, or an empty object and false if they are no object.
func argumentsOf(call toolCall) (json.RawMessage, bool) {
	text := strings.TrimSpace(call.arguments)
	if strings.HasPrefix(text, "{") && json.Valid([]byte(text)) {
		return json.RawMessage(text), true
	}
	return json.RawMessage("{}"), text == "" || text == "null"
}

// fairShare is the largest size to which the results can be clipped to fit total.
func fairShare(results []host.Result, total int) int {
	return sort.Search(total, func(size int) bool {
		sum := 0
		for _, result := range results {
			sum += min(len(result.Text), size+1)
		}
		return sum > total
	})
}

func clip(text string, size int) string {
	if len(text) <= size {
		// Providers reject a tool result with no content.
		if strings.TrimSpace(text) == "" {
			return "(no output)"
		}
		return text
	}
	kept := text[:size]
	if end := strings.LastIndexByte(kept, '\n'); end > 0 {
		kept = kept[:end]
	}
	return strings.ToValidUTF8(kept, "") + "\n[Cut short: this round's results are too large. Ask for less at a time.]"
}
