package provider

import (
	"context"
	"errors"
	"net/http"

	"mcp-review/host"
	"mcp-review/host/review"
)

const cutOff = "it was cut off at the output limit, so it must be shorter"

// wire is a conversation in one API's format. Its history is append-only and
// its tools never change: signed reasoning and prompt caches depend on both.
type wire interface {
	// ask sends the history, and appends the model's turn to it.
	ask(ctx context.Context, maxOutput int, forbidTools bool) (turn, error)
	// tell appends the result of each call, and then text if there is any.
	tell(calls []toolCall, results []host.Result, text string)
}

// turn is one reply of the model.
type turn struct {
	text    string
	calls   []toolCall
	used    tokens
	refusal string
	// broken says why the turn must be discarded. Such a turn has no calls.
	broken string
}

type toolCall struct{ id, name, arguments string }

// opening is what a conversation starts from.
type opening struct {
	model  Model
	key    string
	client doer
	job    review.Job
	tools  []host.Tool
}

func open(o opening, responses bool) wire {
	switch {
	case o.model.Provider == Anthropic:
		return openMessages(o)
	case responses:
		return openResponses(o)
	}
	return openChat(o)
}

// FirstRequestBytes is the size of the body that would open the job. Nothing is sent.
func FirstRequestBytes(m Model, job review.Job, tools []host.Tool) int {
	var set toolset
	set.offer(tools)
	var size scale
	_, _ = open(opening{model: m, client: &size, job: job, tools: set.offered}, m.needsResponses()).ask(context.Background(), m.OutputTokens, false)
	return int(size)
}

// scale is an HTTP client that only weighs a request.
type scale int64

func (s *scale) Do(request *http.Request) (*http.Response, error) {
	*s = scale(request.ContentLength)
	return nil, errors.ErrUnsupported
}
