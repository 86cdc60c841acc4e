package provider

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"
	"time"

	"mcp-review/internal/testkit/modelstub"
	"mcp-review/report"
)

func TestFailures(t *testing.T) {
	t.Parallel()
	type reply = modelstub.Reply
	for name, c := range map[string]struct {
		reply    reply
		requests int
		kind     report.FaultKind
		phrase   string
	}{
		"500":            {reply{Status: 500}, MaxAttempts, report.FaultProvider, "HTTP 500"},
		"529":            {reply{Status: 529, Text: "Overloaded"}, MaxAttempts, report.FaultProvider, "Overloaded"},
		"429":            {reply{Status: 429}, MaxAttempts, report.FaultProvider, "HTTP 429"},
		"long wait":      {reply{Status: 429, Header: http.Header{"Retry-After": {"3600"}}}, 1, report.FaultProvider, "1h0m0s"},
		"endless wait":   {reply{Status: 429, Header: http.Header{"Retry-After": {"1e30"}}}, 1, report.FaultProvider, "wait"},
		"wait to a date": {reply{Status: 503, Header: http.Header{"Retry-After": {"Fri, 01 Jan 2100 00:00:00 GMT"}}}, 1, report.FaultProvider, "wait"},
		"no retry":       {reply{Status: 500, Header: http.Header{"X-Should-Retry": {"false"}}}, 1, report.FaultProvider, "HTTP 500"},
		"spend limit":    {reply{Status: 429, Text: "enforced_spend_limit_reached"}, 1, report.FaultProvider, "spending limit"},
		"inside 200":     {reply{Status: 200, Text: "upstream broke"}, MaxAttempts, report.FaultProvider, "upstream broke"},
		"402 inside 200": {reply{Body: `{"error":{"code":402,"message":"poor"}}`}, 1, report.FaultProvider, "add credit"},
		"in a choice":    {reply{Body: `{"choices":[{"error":{"code":400,"message":"bad"}}]}`}, 1, report.FaultProvider, "inside HTTP 200: bad"},
		"web page":       {reply{Body: "<html>Sign in</html>"}, MaxAttempts, report.FaultProvider, "not JSON"},
		"huge":           {reply{Text: strings.Repeat("x", MaxResponseBytes)}, 1, report.FaultAnswer, "4 MiB"},
		"key":            {reply{Status: 401, Text: "bad key stand-in-key"}, 1, report.FaultKey, "bad key [key]"},
		"Gemini's key":   {reply{Status: 400, Body: `[{"error":{"message":"API key not valid."}}]`}, 1, report.FaultKey, "_API_KEY"},
		"no such model":  {reply{Status: 404}, 1, report.FaultProvider, "serves the model"},
		"service ended":  {reply{Status: 410, Text: "temporarily unavailable"}, 1, report.FaultProvider, "ended for good"},
		"vLLM's tools":   {reply{Status: 400, Text: "requires --enable-auto-tool-choice"}, 1, report.FaultProvider, "--tool-rounds 0"},
		"refusal":        {reply{Stop: modelstub.Refusal}, 1, report.FaultAnswer, "refused"},
		"cut off":        {reply{Text: "{", Stop: modelstub.CutOff}, 2, report.FaultAnswer, "cut off"},
		"prose":          {reply{Text: "Fine."}, 2, report.FaultAnswer, "not the agreed answer"},
		"only tools":     {reads(1), 4, report.FaultAnswer, "limit of 2 rounds"},
	} {
		for _, model := range []string{"sonnet", "gpt", "deepseek"} {
			t.Run(name+"/"+model, func(t *testing.T) {
				t.Parallel()
				stub := modelstub.Start(t, always(c.reply))
				work := newWork(1, 10)
				Drive(t.Context(), work, fakeTools(""), optionsFor(t, model, stub.URL))
				work.wantFaults(t, 1, c.kind, c.phrase)
				wantRequests(t, stub, c.requests)
			})
		}
	}
}

func TestRetryWaitsAsAsked(t *testing.T) {
	t.Parallel()
	stub := modelstub.Start(t, inTurn(modelstub.Reply{Status: 500}, modelstub.Reply{Status: 429, Header: http.Header{"Retry-After-Ms": {"200"}}}, good))
	work := newWork(1, 10)
	usage := Drive(t.Context(), work, fakeTools(""), optionsFor(t, "deepseek", stub.URL))
	work.wantDone(t, 1)
	if usage.APISeconds < 0.2 {
		t.Errorf("retried after %v s", usage.APISeconds)
	}
}

func TestHopelessRunStopsEarly(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		reply modelstub.Reply
		most  int
		kind  report.FaultKind
	}{
		{modelstub.Reply{Status: 401}, MaxInFlight, report.FaultKey},
		{modelstub.Reply{Status: 500}, 2 * MaxInFlight * MaxAttempts, report.FaultProvider},
		{modelstub.Reply{Hang: true}, 2 * MaxInFlight, report.FaultTimeout},
	} {
		stub := modelstub.Start(t, always(c.reply))
		work, o := newWork(200, 10), optionsFor(t, "sonnet", stub.URL)
		if c.reply.Hang {
			o.RequestTimeout = 100 * time.Millisecond
		}
		if usage := Drive(t.Context(), work, fakeTools(""), o); usage.Requests > c.most {
			t.Errorf("%+v: %d requests, want at most %d", c.reply, usage.Requests, c.most)
		}
		work.wantFaults(t, 200, c.kind, "provider")
	}
}

func TestDroppedConnection(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer server.Close()
	work := newWork(1, 10)
	Drive(t.Context(), work, fakeTools(""), optionsFor(t, "sonnet", server.URL))
	work.wantFaults(t, 1, report.FaultProvider, "tried 5 times")
}

func TestDeadEndpointFailsAllJobsAtOnce(t *testing.T) {
	t.Parallel()
	// A port that is bound but not listening refuses connections, and nobody else can take it.
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer syscall.Close(socket)
	if err := syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}); err != nil {
		t.Fatal(err)
	}
	address, err := syscall.Getsockname(socket)
	if err != nil {
		t.Fatal(err)
	}
	work := newWork(200, 10)
	usage := Drive(t.Context(), work, fakeTools(""), optionsFor(t, "gpt", fmt.Sprint("127.0.0.1:", address.(*syscall.SockaddrInet4).Port)))
	work.wantFaults(t, 200, report.FaultProvider, "--base-url")
	if usage.Requests > MaxInFlight*MaxAttempts {
		t.Errorf("%d attempts", usage.Requests)
	}
}

func TestKeyDoesNotFollowARedirect(t *testing.T) {
	t.Parallel()
	eachModel(t, func(t *testing.T, model string) {
		elsewhere := modelstub.Start(t, always(good))
		stub := modelstub.Start(t, func(r modelstub.Request) modelstub.Reply {
			return modelstub.Reply{Status: http.StatusTemporaryRedirect, Header: http.Header{"Location": {elsewhere.URL + r.Path}}}
		})
		work := newWork(1, 10)
		Drive(t.Context(), work, fakeTools(""), optionsFor(t, model, stub.URL))
		work.wantFaults(t, 1, report.FaultProvider, "redirect")
		wantRequests(t, elsewhere, 0)
	})
}

func TestInterruptAndDeadline(t *testing.T) {
	t.Parallel()
	interrupted, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	stub := modelstub.Start(t, func(modelstub.Request) modelstub.Reply {
		interrupt()
		return modelstub.Reply{Hang: true}
	})
	work := newWork(20, 10)
	Drive(interrupted, work, fakeTools(""), optionsFor(t, "sonnet", stub.URL))
	work.wantFaults(t, 20, report.FaultInterrupt, "interrupted")

	late, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	work = newWork(20, 10)
	Drive(late, work, fakeTools(""), optionsFor(t, "gpt", stub.URL))
	work.wantFaults(t, 20, report.FaultTimeout, "--timeout")
}

func TestOverflowSplits(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		model    string
		overflow modelstub.Reply
	}{
		{"sonnet", modelstub.Reply{Status: 400, Text: "prompt is too long: 9 tokens > 8 maximum"}},
		{"sonnet", modelstub.Reply{Status: 413}},
		{"sonnet", modelstub.Reply{Stop: modelstub.WindowFull}},
		{"gpt", modelstub.Reply{Status: 400, Body: `{"error":{"code":"context_length_exceeded"}}`}},
		{"local-model", modelstub.Reply{Status: 400, Body: `{"error":{"type":"exceed_context_size_error"}}`}},
		{"ollama", modelstub.Reply{Text: good.Text, InputTokens: 4096}},
		{"ollama", modelstub.Reply{Text: good.Text, InputTokens: 2500}},
	} {
		stub := modelstub.Start(t, func(r modelstub.Request) modelstub.Reply {
			if len(r.User) > 12_000 {
				return c.overflow
			}
			return good
		})
		work := newWork(1, 40_000)
		Drive(t.Context(), work, fakeTools(""), optionsFor(t, c.model, stub.URL))
		work.wantDone(t, 4)

		work = newWork(1, 160_000)
		Drive(t.Context(), work, fakeTools(""), optionsFor(t, c.model, stub.URL))
		work.wantFaults(t, 4, report.FaultProvider, "context window")
	}
}

func TestDeploymentThatNeedsResponses(t *testing.T) {
	t.Parallel()
	stub := modelstub.Start(t, func(r modelstub.Request) modelstub.Reply {
		if r.Wire == modelstub.Chat {
			return modelstub.Reply{Status: 400, Text: "Function tools are not supported here. Please use /v1/responses instead."}
		}
		return good
	})
	work := newWork(1, 10)
	work.verify = true
	Drive(t.Context(), work, fakeTools(""), optionsFor(t, "my-deployment", stub.URL+"/openai/v1/"))
	work.wantDone(t, 2)
	if last := wantRequests(t, stub, 3)[2]; last.Path != "/openai/v1/responses" {
		t.Errorf("path %s", last.Path)
	}
}
