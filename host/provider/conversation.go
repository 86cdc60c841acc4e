package provider

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"mcp-review/host"
	"mcp-review/host/review"
	"mcp-review/internal/answercache"
	"mcp-review/report"
)

const (
	lastRoundNote = "That was your last round of tool calls. Answer now, with the JSON object alone."
	noRoundsLeft  = "Not run: no rounds of tool calls are left."
	repairNote    = "That reply cannot be used: %s\nCall no tools. Send the whole answer again as one JSON object in the schema %s, and nothing else."
)

// conversation is one job's exchange with the model.
type conversation struct {
	*driver
	job  review.Job
	wire wire
	// size is the bytes of text so far, and prompt the tokens of the last request.
	size, prompt int
	rounds       int
	repairing    bool
	lookups      []answercache.Lookup
}

// converse asks until the engine accepts an answer. It makes at most
// ToolRounds+2 requests, whatever the model does.
func (d *driver) converse(ctx context.Context, job review.Job, responses bool) error {
	c := &conversation{
		driver: d, job: job, size: d.tools.bytes + len(job.System) + len(job.User),
		wire: open(opening{d.Model, d.endpoint.key, d.endpoint, job, d.tools.offered}, responses),
	}
	for {
		t, err := c.ask(ctx)
		if err != nil {
			return err
		}
		if len(t.calls) > 0 && c.rounds < c.ToolRounds && !c.repairing {
			c.lookAround(ctx, t.calls)
			continue
		}
		problem := c.submit(t)
		if problem == "" {
			return nil
		}
		if c.repairing {
			return failed(report.FaultAnswer, "the model's answer was unusable, also after a repair request: %s", c.endpoint.quote(problem))
		}
		c.repairing = true
		refused := slices.Repeat([]host.Result{{Text: noRoundsLeft, IsError: true}}, len(t.calls))
		c.tell(t.calls, refused, fmt.Sprintf(repairNote, problem, job.Schema))
	}
}

func (c *conversation) ask(ctx context.Context) (turn, error) {
	estimate := max(EstimateTokens(c.size), c.prompt)
	room, err := c.budget.reserve(estimate)
	if err != nil {
		return turn{}, err
	}
	// Forbidding tools voids the provider's prompt cache, so it waits for the repair request.
	t, err := c.wire.ask(ctx, min(room, c.Model.OutputTokens), c.repairing && len(c.tools.offered) > 0)
	truncated := c.Model.Service == ollama && wasTruncated(c.size, t.used.prompt(), c.prompt)
	if err == nil && t.used.total() == 0 {
		// The budget must also hold for a server that reports no usage.
		t.used = tokens{input: estimate, output: EstimateTokens(len(t.text))}
	}
	c.budget.settle(estimate, t.used.total())
	c.meter.charge(t.used)
	c.size += len(t.text)
	c.prompt = t.used.prompt()
	switch {
	case err != nil:
		return t, err
	case truncated:
		return t, overflowed(fmt.Sprintf("Ollama read only %d tokens of it; start Ollama with OLLAMA_CONTEXT_LENGTH=%d", c.prompt, c.Model.ContextTokens))
	case t.refusal != "":
		return t, failed(report.FaultAnswer, "the model refused to answer (refusal: %s); try another --model", c.endpoint.quote(t.refusal))
	}
	return t, nil
}

// wasTruncated recognises a prompt that Ollama cut to fit its window, which it
// does without an error. The count that it reports is then the size of a window,
// far too small for the text, or smaller than that of the turn before.
func wasTruncated(bytes, read, readBefore int) bool {
	const smallestWindow, slack, mostBytesPerToken = 2048, 4, 6
	for window := smallestWindow; window <= read+slack; window *= 2 {
		if read <= window+slack {
			return true
		}
	}
	return (read > 0 && read < readBefore) || (read >= smallestWindow && bytes > read*mostBytesPerToken)
}

func (c *conversation) lookAround(ctx context.Context, calls []toolCall) {
	results, lookups := c.tools.round(ctx, calls, min(MaxRoundBytes, c.Model.ContextTokens/2))
	c.lookups = append(c.lookups, lookups...)
	c.rounds++
	note := ""
	if c.rounds == c.ToolRounds {
		note = lastRoundNote
	}
	c.tell(calls, results, note)
}

func (c *conversation) tell(calls []toolCall, results []host.Result, text string) {
	c.size += len(text)
	for _, result := range results {
		c.size += len(result.Text)
	}
	c.wire.tell(calls, results, text)
}

// submit hands the turn to the engine, and returns what is wrong with it, if anything.
func (c *conversation) submit(t turn) (problem string) {
	switch {
	case t.broken != "":
		return t.broken
	case len(t.calls) > 0:
		return fmt.Sprintf("it called tools in place of answering, past the limit of %d rounds", c.ToolRounds)
	case t.text == "":
		return "it was empty"
	}
	err := c.work.Submit(c.job.ID, t.text)
	if unusable, ok := errors.AsType[*review.AnswerError](err); ok {
		return unusable.Problem
	} else if err != nil {
		return err.Error()
	}
	c.memory.keep(c.job, answercache.Entry{Answer: t.text, Lookups: c.lookups})
	return ""
}
