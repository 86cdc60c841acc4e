// Package provider answers the engine's jobs through a model's API.
//
// Drive schedules the jobs. Each is one conversation, the same for every wire
// format; messages.go, chat.go and responses.go translate its turns, and
// endpoint carries them.
package provider

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"mcp-review/host"
	"mcp-review/host/review"
	"mcp-review/internal/answercache"
	"mcp-review/report"
)

// MaxInFlight is how many requests are open at once.
const MaxInFlight = 8

// Work is the part of the engine that a driver needs.
type Work interface {
	Pending() []review.Job
	Submit(jobID, answer string) error
	Fail(jobID string, fault report.Fault)
	Split(ctx context.Context, jobID string) bool
}

// Toolbox is the part of the host that a driver needs.
type Toolbox interface {
	Tools() []host.Tool
	CallAll(ctx context.Context, calls []host.Call) []host.Result
}

// Options configure Drive.
type Options struct {
	Model Model
	Key   string
	// ToolRounds is how many rounds of tool calls a job may make. With 0 no tools are offered.
	ToolRounds int
	// MaxTokens is the budget of the whole run, input and output. 0 means no limit.
	MaxTokens int
	// RequestTimeout defaults to DefaultRequestTimeout.
	RequestTimeout time.Duration
	// Cache may be nil.
	Cache *answercache.Cache
	// Progress, if set, is called from one goroutine. The total grows as jobs are added.
	Progress func(done, total int)

	backoff time.Duration
}

type driver struct {
	Options
	work     Work
	tools    *toolset
	endpoint *endpoint
	meter    *meter
	budget   *budget
	memory   *memory
	// responses is set once the model is known to need the Responses API.
	responses atomic.Bool
}

// Drive answers jobs until none is pending. Each ends in Submit, Split or Fail.
func Drive(ctx context.Context, work Work, tools Toolbox, o Options) report.Usage {
	d := &driver{Options: o, work: work, meter: newMeter(o.Model), budget: newBudget(o.MaxTokens)}
	d.tools = &toolset{box: tools, meter: d.meter}
	if o.ToolRounds > 0 {
		d.tools.offer(tools.Tools())
	}
	d.endpoint = newEndpoint(o, d.meter)
	defer d.endpoint.client.CloseIdleConnections()
	d.memory = newMemory(o, d.tools)
	d.responses.Store(o.Model.needsResponses())

	d.schedule(ctx)
	d.memory.close()
	return d.meter.total()
}

// schedule starts each job as soon as it appears and there is room for it.
func (d *driver) schedule(ctx context.Context) {
	running := map[string]bool{}
	finished := make(chan review.Job)
	promised := 0
	for done := 0; ; done++ {
		waiting := slices.DeleteFunc(slices.Clone(d.work.Pending()), func(job review.Job) bool { return running[job.ID] })
		if d.Progress != nil {
			d.Progress(done, done+len(running)+len(waiting))
		}
		slices.SortStableFunc(waiting, func(a, b review.Job) int { return rank(a) - rank(b) })
		for _, job := range waiting {
			if len(running) == MaxInFlight || (len(running) > 0 && promised+d.allowance(job) > d.budget.left()) {
				break
			}
			running[job.ID] = true
			promised += d.allowance(job)
			go func() {
				d.run(ctx, job)
				finished <- job
			}()
		}
		if len(running) == 0 {
			return
		}
		job := <-finished
		delete(running, job.ID)
		promised -= d.allowance(job)
	}
}

// rank puts verification first: a finding that is already paid for is of no use unverified.
func rank(job review.Job) int {
	if job.Schema == review.VerdictsSchema {
		return 0
	}
	return 1
}

// allowance is what a job is expected to use. That of a find job includes its
// verification, so that near the end of the budget fewer jobs run at once.
func (d *driver) allowance(job review.Job) int {
	return (1 + rank(job)) * (EstimateTokens(d.tools.bytes+len(job.System)+len(job.User)) + expectedOutput)
}

func (d *driver) run(ctx context.Context, job review.Job) {
	err := d.answer(ctx, job)
	if err == nil {
		return
	}
	f, ok := errors.AsType[*failure](err)
	if !ok {
		f = failed(report.FaultProvider, "the provider's reply could not be read: %s", d.endpoint.quote(err.Error()))
	}
	if f.overflow && d.work.Split(ctx, job.ID) {
		return
	}
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		f = failed(report.FaultTimeout, "the run timed out before the model answered; raise --timeout")
	case ctx.Err() != nil:
		f = failed(report.FaultInterrupt, "the run was interrupted")
	}
	d.work.Fail(job.ID, report.Fault{Kind: f.kind, Message: d.endpoint.redact(f.message), Job: job.ID})
}

func (d *driver) answer(ctx context.Context, job review.Job) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	for answer := range d.memory.recall(ctx, job) {
		if d.work.Submit(job.ID, answer) == nil {
			d.meter.add(func(u *report.Usage) { u.CachedAnswers++ })
			return nil
		}
	}
	responses := d.responses.Load()
	err := d.converse(ctx, job, responses)
	// A deployment's name can hide a model that needs Responses; its refusal says so.
	if f, ok := errors.AsType[*failure](err); ok && f.needsResponses && !responses {
		d.responses.Store(true)
		return d.converse(ctx, job, true)
	}
	return err
}
