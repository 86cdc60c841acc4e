package provider

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"mcp-review/internal/testkit/modelstub"
	"mcp-review/report"
)

func TestConversationWithTools(t *testing.T) {
	t.Parallel()
	eachModel(t, func(t *testing.T, model string) {
		stub := modelstub.Start(t, inTurn(reads(2), reads(1), good))
		work, o := newWork(1, 10), optionsFor(t, model, stub.URL)
		predicted := FirstRequestBytes(o.Model, work.pending[0], fakeTools("").Tools())
		usage := Drive(t.Context(), work, fakeTools(""), o)
		work.wantDone(t, 1)
		requests := wantRequests(t, stub, 3)
		if results := requests[2].ToolResults; len(results) != 3 || results[0] != "(no output)" || !strings.Contains(string(requests[2].Body), lastRoundNote) {
			t.Errorf("tool results %q", results)
		}
		bytes := len(requests[0].Body) + len(requests[1].Body) + len(requests[2].Body)
		if usage.Requests != 3 || usage.ToolRounds != 2 || usage.ToolCalls != 3 || usage.RequestBytes != bytes {
			t.Errorf("usage %+v, want %d bytes", usage, bytes)
		}
		if predicted != len(requests[0].Body) {
			t.Errorf("FirstRequestBytes = %d, but %d were sent", predicted, len(requests[0].Body))
		}
	})
}

// Whatever the model does, each request is one that the provider accepts, and the caps hold.
func TestAnyModelIsBounded(t *testing.T) {
	t.Parallel()
	moves := []modelstub.Reply{
		good, reads(1), reads(40), {}, {Text: "Looks fine."}, {Text: `{"ok`, Stop: modelstub.CutOff}, {Stop: modelstub.CutOff},
		{Calls: reads(1).Calls, Stop: modelstub.CutOff}, {Calls: reads(1).Calls, Stop: modelstub.SchemaFailed}, {Stop: modelstub.Refusal},
		{Text: "Let me look.", Calls: []modelstub.Call{{Name: "read_file"}, {Name: "read_file", Arguments: `{"pa`}}},
	}
	eachModel(t, func(t *testing.T, model string) {
		random := rand.New(rand.NewPCG(1, uint64(len(model))))
		for range 25 {
			script := make([]modelstub.Reply, 5)
			for i := range script {
				script[i] = moves[random.IntN(len(moves))]
				script[i].InputTokens = 100
			}
			stub := modelstub.Start(t, inTurn(script...))
			work, o := newWork(1, 10), optionsFor(t, model, stub.URL)
			o.ToolRounds = random.IntN(4)
			usage := Drive(t.Context(), work, fakeTools("text"), o)
			if usage.Requests > o.ToolRounds+2 || usage.ToolRounds > o.ToolRounds || usage.ToolCalls > usage.ToolRounds*MaxCallsPerRound {
				t.Fatalf("usage %+v with a cap of %d rounds, script %+v", usage, o.ToolRounds, script)
			}
			if len(work.done) == 0 {
				work.wantFaults(t, 1, report.FaultAnswer, "the model")
			}
		}
	})
}

func TestOneRepairRequest(t *testing.T) {
	t.Parallel()
	eachModel(t, func(t *testing.T, model string) {
		stub := modelstub.Start(t, inTurn(modelstub.Reply{Text: "Looks fine."}, good))
		work := newWork(1, 10)
		Drive(t.Context(), work, fakeTools(""), optionsFor(t, model, stub.URL))
		work.wantDone(t, 1)
		repair := wantRequests(t, stub, 2)[1]
		if !strings.Contains(repair.FollowUps[0], "not the agreed answer") || repair.ToolsOff == (model == "ollama") {
			t.Errorf("repair request %q, tools off: %v", repair.FollowUps, repair.ToolsOff)
		}
	})
}

func TestDiscardedTurnRunsNoTools(t *testing.T) {
	t.Parallel()
	stub := modelstub.Start(t, inTurn(modelstub.Reply{Calls: reads(1).Calls, Stop: modelstub.SchemaFailed}, good))
	work := newWork(1, 10)
	if usage := Drive(t.Context(), work, fakeTools(""), optionsFor(t, "sonnet", stub.URL)); usage.ToolCalls != 0 {
		t.Errorf("%d tool calls ran", usage.ToolCalls)
	}
	work.wantDone(t, 1)
}

func TestRoundIsCappedInSize(t *testing.T) {
	t.Parallel()
	stub := modelstub.Start(t, inTurn(reads(MaxCallsPerRound+1), good))
	Drive(t.Context(), newWork(1, 10), fakeTools(strings.Repeat("a line\n", 10_000)), optionsFor(t, "sonnet", stub.URL))
	results := wantRequests(t, stub, 2)[1].ToolResults
	if size := len(strings.Join(results, "")); size > MaxRoundBytes+2000 || size < MaxRoundBytes-2000 {
		t.Errorf("the results hold %d bytes", size)
	}
	if !strings.Contains(results[0], "Cut short") || !strings.HasPrefix(results[MaxCallsPerRound], "Not run") {
		t.Error("the model is not told what it did not get")
	}
}

func TestToolNameThatProvidersReject(t *testing.T) {
	t.Parallel()
	stub := modelstub.Start(t, func(r modelstub.Request) modelstub.Reply {
		if r.Round == 0 {
			return modelstub.Reply{Calls: []modelstub.Call{{Name: r.Tools[1], Arguments: "{}"}}}
		}
		return good
	})
	Drive(t.Context(), newWork(1, 10), fakeTools("ran NAME"), optionsFor(t, "gpt", stub.URL))
	if got := wantRequests(t, stub, 2)[1].ToolResults[0]; got != "ran docs.search" {
		t.Errorf("result %q", got)
	}
}

func TestPromptCacheMarksStayPut(t *testing.T) {
	t.Parallel()
	stub := modelstub.Start(t, inTurn(reads(1), reads(1), reads(1), good))
	o := optionsFor(t, "sonnet", stub.URL)
	o.ToolRounds = 3
	Drive(t.Context(), newWork(1, 10), fakeTools("text"), o)
	for i, request := range wantRequests(t, stub, 4) {
		if marks := strings.Count(string(request.Body), `"cache_control"`); marks != min(2+i, 4) {
			t.Errorf("request %d has %d cache marks", i, marks)
		}
	}
}

func TestReasoningBeforeALocalAnswer(t *testing.T) {
	t.Parallel()
	stub := modelstub.Start(t, always(modelstub.Reply{Text: "<think>{}</think>\n" + good.Text}))
	work := newWork(1, 10)
	Drive(t.Context(), work, fakeTools(""), optionsFor(t, "local-model", stub.URL))
	work.wantDone(t, 1)
}

func TestCost(t *testing.T) {
	t.Parallel()
	const unknown = -1
	for _, c := range []struct {
		model string
		input int
		want  float64
	}{
		{"sonnet", 100_000, 0.1 + 0.01 + 0.01},
		{"gpt", 100_000, 0.1 + 0.005 + 0.01},
		{"kimi", 100_000, 0.3 + 0.015},
		{"haiku", 150_000, 5 * (0.01 + 0.0005 + 0.0005)},
		{"gpt", 300_000, unknown},
		{"claude-next", 100_000, unknown},
	} {
		stub := modelstub.Start(t, always(modelstub.Reply{Text: good.Text, InputTokens: c.input, CachedTokens: 50_000, OutputTokens: 1000}))
		usage := Drive(t.Context(), newWork(1, 10), fakeTools(""), optionsFor(t, c.model, stub.URL))
		got := float64(unknown)
		if usage.Cost != nil {
			got = *usage.Cost
		}
		if math.Abs(got-c.want) > 1e-9 || usage.InputTokens != c.input-50_000 || usage.CacheReadTokens != 50_000 {
			t.Errorf("%s: cost %v, want %v; usage %+v", c.model, got, c.want, usage)
		}
	}
}
