package provider

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"mcp-review/host/review"
	"mcp-review/internal/answercache"
	"mcp-review/internal/testkit/modelstub"
	"mcp-review/report"
)

func TestEightAtOnce(t *testing.T) {
	t.Parallel()
	var arrived atomic.Int32
	full := make(chan struct{})
	stub := modelstub.Start(t, func(modelstub.Request) modelstub.Reply {
		if arrived.Add(1) == MaxInFlight {
			close(full)
		}
		<-full
		return good
	})
	work, o := newWork(40, 10), optionsFor(t, "sonnet", stub.URL)
	var done, total int
	o.Progress = func(d, t int) { done, total = d, t }
	Drive(t.Context(), work, fakeTools(""), o)
	work.wantDone(t, 40)
	if stub.Peak() != MaxInFlight || done != 40 || total != 40 {
		t.Errorf("peak %d, progress %d of %d", stub.Peak(), done, total)
	}
}

func TestVerificationDoesNotWaitForOtherFinds(t *testing.T) {
	t.Parallel()
	verifying := make(chan struct{})
	announce := sync.OnceFunc(func() { close(verifying) })
	stub := modelstub.Start(t, func(r modelstub.Request) modelstub.Reply {
		if r.Schema == modelstub.VerdictsSchema {
			announce()
		} else if !strings.HasPrefix(r.User, "find-0 ") {
			<-verifying
		}
		return good
	})
	work := newWork(20, 10)
	work.verify = true
	Drive(t.Context(), work, fakeTools(""), optionsFor(t, "sonnet", stub.URL))
	work.wantDone(t, 40)
}

func TestBudget(t *testing.T) {
	t.Parallel()
	for _, limit := range []int{1000, 30_000, 200_000} {
		stub := modelstub.Start(t, always(good))
		work, o := newWork(40, 30_000), optionsFor(t, "sonnet", stub.URL)
		work.verify, o.MaxTokens = true, limit
		usage := Drive(t.Context(), work, fakeTools(""), o)
		if used := usage.InputTokens + usage.OutputTokens; used > limit || used < limit-11_000 {
			t.Errorf("used %d tokens of %d", used, limit)
		}
		verified := strings.Count(strings.Join(work.done, " "), "verify")
		found := len(work.done) - verified
		if found-verified > 1 {
			t.Errorf("limit %d: %d finds, but %d verified", limit, found, verified)
		}
		work.wantFaults(t, 40-verified, report.FaultBudget, "--max-tokens")
	}
}

func TestAnswerCache(t *testing.T) {
	t.Parallel()
	stub := modelstub.Start(t, func(r modelstub.Request) modelstub.Reply {
		if r.Round == 0 {
			return reads(1)
		}
		return good
	})
	cache := answercache.Open(t.TempDir())
	ask := func(model, url string, tools fakeTools, keys ...string) report.Usage {
		work, o := newWork(1, 10), optionsFor(t, model, url)
		work.pending[0].Keys, o.Cache = keys, cache
		usage := Drive(t.Context(), work, tools, o)
		work.wantDone(t, 1)
		return usage
	}
	for _, c := range []struct {
		name   string
		usage  report.Usage
		cached bool
	}{
		{"first", ask("sonnet", stub.URL, "one", "staged"), false},
		{"again", ask("sonnet", stub.URL+"/v1/", "one", "staged"), true},
		{"second key", ask("sonnet", stub.URL, "one", "committed", "staged"), true},
		{"other question", ask("sonnet", stub.URL, "one", "other"), false},
		{"other model", ask("opus", stub.URL, "one", "staged"), false},
		{"other endpoint", ask("sonnet", stub.URL+"/gateway", "one", "staged"), false},
		{"other tool result", ask("sonnet", stub.URL, "two", "staged"), false},
	} {
		if (c.usage.CachedAnswers == 1) != c.cached || (c.usage.Requests == 0) != c.cached {
			t.Errorf("%s: usage %+v, want cached: %v", c.name, c.usage, c.cached)
		}
	}
}

func TestCachedAnswerThatTheEngineRefusesIsAMiss(t *testing.T) {
	t.Parallel()
	stub := modelstub.Start(t, always(good))
	work, o := newWork(1, 10), optionsFor(t, "sonnet", stub.URL)
	o.ToolRounds, o.Cache = 0, answercache.Open(t.TempDir())
	newMemory(o, &toolset{}).keep(review.Job{Keys: []string{"find-0"}}, answercache.Entry{Answer: "stale"})
	Drive(t.Context(), work, fakeTools(""), o)
	work.wantDone(t, 1)
	wantRequests(t, stub, 1)
}
