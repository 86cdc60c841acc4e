package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"mcp-review/internal/testkit/gitrepo"
	"mcp-review/internal/testkit/modelstub"
	"mcp-review/report"
)

var (
	offByOne = modelstub.Finding{Path: "last.go", Line: 3, Quote: "return xs[len(xs)]"}
	readNote = modelstub.Reply{Calls: []modelstub.Call{{Name: "read_file", Arguments: `{"path":"NOTE"}`}}}
	// oneModelPerWire holds a model for Messages, for Responses and for chat.
	oneModelPerWire = []string{"sonnet", "gpt", "deepseek"}
)

const offByOneSource = "package last\n\nfunc Last(xs []int) int { return xs[len(xs)] }\n"

// offByOneRepo's last commit adds the bug, and that many unrelated files of 12 KB.
func offByOneRepo(t *testing.T, others int) *gitrepo.Repo {
	t.Helper()
	repo := gitrepo.New(t)
	repo.Commit("Start", map[string]string{"NOTE": "an unchanged note\n"})
	files := map[string]string{offByOne.Path: offByOneSource}
	for i := range others {
		files[fmt.Sprintf("part%d/filler%d.txt", i, i)] = strings.Repeat(fmt.Sprintf("filler %d %s\n", i, strings.Repeat("word ", 22)), 100)
	}
	repo.Commit("Add Last", files)
	return repo
}

// readsFirst makes each conversation start with a tool call.
func readsFirst(r modelstub.Request) modelstub.Reply {
	if r.Round == 0 {
		return readNote
	}
	return modelstub.Reviewer(offByOne)(r)
}

func wantFault(t *testing.T, r *report.Report, kind report.FaultKind, phrase string) {
	t.Helper()
	if r.Status != report.Incomplete || !slices.ContainsFunc(r.Faults, func(f report.Fault) bool { return f.Kind == kind && strings.Contains(f.Message, phrase) }) {
		t.Errorf("status %s with faults %+v, want a %s fault that says %q", r.Status, r.Faults, kind, phrase)
	}
}

func wantOffByOne(t *testing.T, r *report.Report) {
	t.Helper()
	if len(r.Findings) != 1 || r.Findings[0].Path != offByOne.Path || !r.Findings[0].Verified {
		t.Errorf("findings %+v, want the verified bug", r.Findings)
	}
}

func TestProviderDialects(t *testing.T) {
	t.Parallel()
	repo := offByOneRepo(t, 0)
	keys := []string{"ANTHROPIC", "OPENAI", "OPENROUTER", "DEEPSEEK", "MOONSHOT", "GEMINI"}
	for _, c := range []struct{ model, base, path, key string }{
		{"sonnet", "/v1/", "/v1/messages", "ANTHROPIC"},
		{"claude-not-yet-known", "", "/v1/messages", "ANTHROPIC"},
		{"gpt", "", "/v1/responses", "OPENAI"},
		{"gpt-6-luna", "/openai/v1/", "/openai/v1/responses", "OPENAI"},
		{"gpt-5-mini", "/v1", "/v1/chat/completions", "OPENAI"},
		{"openrouter:vendor/model", "/api/v1", "/api/v1/chat/completions", "OPENROUTER"},
		{"deepseek", "/", "/v1/chat/completions", "DEEPSEEK"},
		{"kimi", "/v1/chat/completions", "/v1/chat/completions", "MOONSHOT"},
		{"gemini", "/v1beta/openai/", "/v1beta/openai/chat/completions", "GEMINI"},
		{"ollama", "", "/v1/chat/completions", ""},
	} {
		t.Run(c.model, func(t *testing.T) {
			t.Parallel()
			stub := modelstub.Start(t, readsFirst)
			var env []string
			for _, key := range keys {
				env = append(env, key+"_API_KEY=for-"+key+"\n")
			}
			r := run(t, repo.Dir, env, "--model", c.model, "--base-url", stub.URL+c.base, "--output", "json").exits(t, 1).report(t)
			wantOffByOne(t, r)
			requests := stub.Requests()
			if r.Status != report.Complete || len(requests) != 4 || r.Usage.Requests != 4 || !strings.Contains(requests[1].ToolResults[0], "an unchanged note") {
				t.Fatalf("status %s after %d requests, usage %+v", r.Status, len(requests), r.Usage)
			}
			for _, request := range requests {
				if request.Path != c.path || strings.TrimPrefix(request.Key, "for-") != c.key {
					t.Errorf("a request to %s carried the key %q", request.Path, request.Key)
				}
			}
		})
	}
}

func TestProviderIgnoresTheSDKsOwnVariables(t *testing.T) {
	t.Parallel()
	stub, elsewhere := modelstub.Start(t, modelstub.Reviewer()), modelstub.Start(t, modelstub.Reviewer())
	env := []string{
		"ANTHROPIC_BASE_URL=" + elsewhere.URL, "OPENAI_BASE_URL=" + elsewhere.URL, "ANTHROPIC_API_KEY=ambient",
		"ANTHROPIC_AUTH_TOKEN=ambient", "ANTHROPIC_CUSTOM_HEADERS=X-Extra: ambient", "ANTHROPIC_PROFILE=ambient", "OPENAI_API_KEY=ambient",
	}
	repo := offByOneRepo(t, 0)
	for _, model := range oneModelPerWire {
		run(t, repo.Dir, env, "--model", model, "--base-url", stub.URL, "--api-key-env", "UNSET").exits(t, 0)
	}
	if len(stub.Requests()) != len(oneModelPerWire) || len(elsewhere.Requests()) > 0 {
		t.Errorf("%d requests arrived, and %d went elsewhere", len(stub.Requests()), len(elsewhere.Requests()))
	}
	for _, request := range stub.Requests() {
		if strings.Contains(fmt.Sprint(request.Header), "ambient") {
			t.Errorf("headers %v", request.Header)
		}
	}
}

// One job goes wrong. The run is incomplete and says why, and the other job's finding stays.
func TestProviderBadAnswers(t *testing.T) {
	t.Parallel()
	type reply = modelstub.Reply
	repo := offByOneRepo(t, 2)
	for name, c := range map[string]struct {
		reply  reply
		kind   report.FaultKind
		phrase string
	}{
		"prose":                {reply{Text: "This looks fine to me."}, report.FaultAnswer, "JSON"},
		"cut-off JSON":         {reply{Text: `{"confidence":"high","findings":[{"sev`}, report.FaultAnswer, "JSON"},
		"output limit":         {reply{Text: `{"confidence":`, Stop: modelstub.CutOff}, report.FaultAnswer, "cut off"},
		"wrong keys":           {reply{Text: `{"issues":[],"certainty":"high"}`}, report.FaultAnswer, "findings"},
		"nothing":              {reply{}, report.FaultAnswer, "empty"},
		"empty tool arguments": {reply{Calls: []modelstub.Call{{Name: "read_file"}}}, report.FaultAnswer, "called tools"},
		"refusal":              {reply{Stop: modelstub.Refusal}, report.FaultAnswer, "refused"},
		"error inside 200":     {reply{Body: `{"error":{"code":400,"message":"upstream broke"}}`}, report.FaultProvider, "upstream broke"},
		"429":                  {reply{Status: 429, Header: http.Header{"Retry-After": {"86400"}}}, report.FaultProvider, "429"},
	} {
		for _, model := range oneModelPerWire {
			t.Run(name+"/"+model, func(t *testing.T) {
				t.Parallel()
				stub := modelstub.Start(t, failsOtherJobs(c.reply))
				r := run(t, repo.Dir, stub.Env(), "--model", model, "--job-size", "10000", "--fail-on", "never", "--output", "json").exits(t, 3).report(t)
				wantFault(t, r, c.kind, c.phrase)
				wantOffByOne(t, r)
			})
		}
	}
}

func failsOtherJobs(reply modelstub.Reply) func(modelstub.Request) modelstub.Reply {
	return func(r modelstub.Request) modelstub.Reply {
		if strings.Contains(r.User, offByOne.Quote) {
			return modelstub.Reviewer(offByOne)(r)
		}
		return reply
	}
}

// These runs mostly sleep, so they overlap in one test.
func TestProviderOutages(t *testing.T) {
	t.Parallel()
	repo := offByOneRepo(t, 2)
	cases := []struct {
		reply  modelstub.Reply
		args   []string
		kind   report.FaultKind
		phrase string
	}{
		{modelstub.Reply{Status: 429}, nil, report.FaultProvider, "HTTP 429"},
		{modelstub.Reply{Status: 500}, nil, report.FaultProvider, "HTTP 500"},
		{modelstub.Reply{Hang: true}, []string{"--request-timeout", "5s"}, report.FaultTimeout, "no answer within 5s"},
		{modelstub.Reply{Hang: true}, []string{"--timeout", "7s"}, report.FaultTimeout, "--timeout"},
	}
	var waits []func() result
	for _, c := range cases {
		stub := modelstub.Start(t, failsOtherJobs(c.reply))
		waits = append(waits, start(t, command(t, repo.Dir, stub.Env(), append(c.args, "--job-size", "10000", "--fail-on", "never", "--output", "json")...)))
	}
	for i, c := range cases {
		r := waits[i]().exits(t, 3).report(t)
		wantFault(t, r, c.kind, c.phrase)
		wantOffByOne(t, r)
	}
}

func TestProviderRecoversFromOneFailure(t *testing.T) {
	t.Parallel()
	repo := offByOneRepo(t, 0)
	for _, failure := range []modelstub.Reply{{Status: 500}, {Status: 429, Header: http.Header{"Retry-After": {"0"}}}, {Text: "Here is my review."}} {
		for _, model := range oneModelPerWire {
			var once sync.Once
			stub := modelstub.Start(t, func(r modelstub.Request) modelstub.Reply {
				reply := modelstub.Reviewer(offByOne)(r)
				once.Do(func() { reply = failure })
				return reply
			})
			r := run(t, repo.Dir, stub.Env(), "--model", model, "--no-cache", "--output", "json").exits(t, 1).report(t)
			if r.Status != report.Complete || len(stub.Requests()) != 3 {
				t.Errorf("%s after %+v: status %s, %d requests", model, failure, r.Status, len(stub.Requests()))
			}
		}
	}
}

func TestProviderRejectsTheKey(t *testing.T) {
	t.Parallel()
	const key = "not-the-right-one"
	stub := modelstub.Start(t, func(r modelstub.Request) modelstub.Reply {
		return modelstub.Reply{Status: 401, Text: "invalid key " + r.Key}
	})
	out := run(t, offByOneRepo(t, 30).Dir, append(stub.Env(), "ANTHROPIC_API_KEY="+key), "--job-size", "10000", "--allow-incomplete", "--verbose", "--output", "json").exits(t, 3)
	wantFault(t, out.report(t), report.FaultKey, "invalid key [key]; the key was rejected, so set ANTHROPIC_API_KEY")
	if strings.Contains(out.Stdout+out.Stderr, key) || len(stub.Requests()) > 8 {
		t.Errorf("%d requests\n%s\n%s", len(stub.Requests()), out.Stdout, out.Stderr)
	}
}

func TestProviderRoundCap(t *testing.T) {
	t.Parallel()
	repo := offByOneRepo(t, 0)
	for _, rounds := range []int{0, 2, 3} {
		stub := modelstub.Start(t, func(modelstub.Request) modelstub.Reply { return readNote })
		r := run(t, repo.Dir, stub.Env(), "--tool-rounds", fmt.Sprint(rounds), "--output", "json").exits(t, 3).report(t)
		requests := stub.Requests()
		answered := strings.Count(strings.Join(requests[len(requests)-1].ToolResults, ""), "an unchanged note")
		if len(requests) != rounds+2 || answered != rounds || r.Usage.ToolRounds != rounds {
			t.Errorf("a cap of %d: %d requests, %d answered calls, usage %+v", rounds, len(requests), answered, r.Usage)
		}
	}
}

func TestProviderBudget(t *testing.T) {
	t.Parallel()
	const budget = 60_000
	stub := modelstub.Start(t, readsFirst)
	r := run(t, offByOneRepo(t, 20).Dir, stub.Env(), "--job-size", "20000", "--max-tokens", fmt.Sprint(budget), "--fail-on", "never", "--output", "json").exits(t, 3).report(t)
	wantFault(t, r, report.FaultBudget, "--max-tokens")
	wantOffByOne(t, r)
	if used := r.Usage.InputTokens + r.Usage.OutputTokens; used > budget || used < budget/2 {
		t.Errorf("used %d tokens of %d", used, budget)
	}
}

func TestProviderOverflowSplitsTheJob(t *testing.T) {
	t.Parallel()
	var accepted sync.Map
	stub := modelstub.Start(t, func(r modelstub.Request) modelstub.Reply {
		if len(r.User) > 20_000 {
			return modelstub.Reply{Status: 400, Text: "prompt is too long: 9 tokens > 8 maximum"}
		}
		for i := range 4 {
			if strings.Contains(r.User, fmt.Sprintf("100+ filler %d ", i)) {
				accepted.Store(i, true)
			}
		}
		return modelstub.Reviewer(offByOne)(r)
	})
	r := run(t, offByOneRepo(t, 4).Dir, stub.Env(), "--output", "json").exits(t, 1).report(t)
	wantOffByOne(t, r)
	if !slices.ContainsFunc(stub.Requests(), func(q modelstub.Request) bool { return len(q.User) > 20_000 }) {
		t.Fatal("no job overflowed")
	}
	for i := range 4 {
		if _, seen := accepted.Load(i); !seen || r.Status != report.Complete {
			t.Errorf("status %s; file %d seen: %v", r.Status, i, seen)
		}
	}
}
