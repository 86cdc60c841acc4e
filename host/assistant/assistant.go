// Package assistant drives the review engine with answers from a connected
// assistant: it hands out the jobs, takes the answers and keeps the run on disk.
package assistant

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"

	"mcp-review/host"
	"mcp-review/host/review"
	"mcp-review/report"
)

// Reviewer opens reviews of one repository. A rev of "" is the staged change.
type Reviewer interface {
	// SourceID names the content that rev stands for now. It is called often.
	SourceID(ctx context.Context, rev string) (string, error)
	// Prepare runs the checks and plans the jobs. Its ctx lasts as long as the Session, like Resume's.
	Prepare(ctx context.Context, rev string, only []string) (Session, error)
	Resume(ctx context.Context, rev string, state review.State) (Session, error)
}

// Session is one open review.
type Session interface {
	SourceID() string
	Engine() *review.Engine
	Host() *host.Host
	Report(ctx context.Context) *report.Report
	Close()
}

// Config is what an Assistant is built from.
type Config struct {
	Reviewer Reviewer
	// StateDir belongs to this repository alone, and lies outside its work tree.
	StateDir string
	// Build tells engines apart: a run made by another is refused.
	Build   string
	Version string
	// Tools are the read-only tools that a Session's Host serves.
	Tools []mcp.Tool
}

// Assistant is safe for concurrent use, also beside other processes with the same StateDir.
type Assistant struct {
	config Config
	store  store

	// mu guards current, and makes storing a run and remembering it one step.
	mu      sync.Mutex
	current *openRun
}

// New does no work until the first call.
func New(c Config) *Assistant { return &Assistant{config: c, store: store{c.StateDir}} }

// Close releases the session that is kept between calls.
func (a *Assistant) Close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.keep(nil)
}

// Prepare starts a run, which replaces the active one.
func (a *Assistant) Prepare(ctx context.Context, args PrepareArgs) (*Reply, error) {
	unlock, err := a.store.lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	only := strings.FieldsFunc(args.Only, func(c rune) bool { return c == ',' || c == ' ' })
	rev := strings.TrimSpace(args.Rev)
	run, err := open(ctx, func(ctx context.Context) (Session, error) { return a.config.Reviewer.Prepare(ctx, rev, only) })
	if err != nil {
		return nil, err
	}
	defer run.release()
	run.header = header{Build: a.config.Build, RunID: strings.ToLower(rand.Text()[:16]), SourceID: run.SourceID(), Rev: rev}
	run.answered = map[string]review.Schema{}
	splitOversized(ctx, run.Engine())
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := a.save(run); err != nil {
		return nil, err
	}
	return newReply(ctx, run, 0), nil
}

// Submit takes the answer to one job. An answer that is refused changes nothing.
func (a *Assistant) Submit(ctx context.Context, args SubmitArgs) (*Reply, error) {
	if err := args.validate(); err != nil {
		return nil, err
	}
	var reply *Reply
	err := a.operate(ctx, args.RunID, func(run *openRun) error {
		if err := run.submit(args); err != nil {
			return err
		}
		splitOversized(context.WithoutCancel(ctx), run.Engine())
		if err := a.save(run); err != nil {
			return err
		}
		reply = newReply(ctx, run, 0)
		return nil
	})
	return reply, err
}

func (r *openRun) submit(args SubmitArgs) error {
	if args.SourceID != r.header.SourceID {
		return errors.New("source_id is not this run's: copy it from the reply that held the job, or prepare again")
	}
	schema, known := r.answered[args.JobID]
	pending := r.Engine().Pending()
	if i := slices.IndexFunc(pending, func(job review.Job) bool { return job.ID == args.JobID }); i >= 0 {
		schema, known = pending[i].Schema, true
	}
	if !known {
		return fmt.Errorf("this run has no job %.80q: ask for its report, which lists the pending jobs", args.JobID)
	}
	if args.Schema != schema {
		return fmt.Errorf("job %s takes schema %s, not %.80q: submit it again with that schema", args.JobID, schema, args.Schema)
	}
	var unusable *review.AnswerError
	switch err := r.Engine().Submit(args.JobID, args.Answer); {
	case errors.As(err, &unusable):
		return fmt.Errorf("the answer cannot be used: %w. Nothing was changed; correct it and submit it again", err)
	case errors.Is(err, review.ErrAnswered):
		return fmt.Errorf("job %s already has a different answer, which stands: go on with the pending jobs, or prepare again to start over", args.JobID)
	case err != nil:
		return fmt.Errorf("%w: prepare again", err)
	}
	r.answered[args.JobID] = schema
	return nil
}

// Report returns the pending jobs and the findings so far. A runID of "" is the active run.
func (a *Assistant) Report(ctx context.Context, runID string) (*Reply, error) {
	return a.reportFrom(ctx, reportArgs{RunID: runID})
}

func (a *Assistant) reportFrom(ctx context.Context, args reportArgs) (reply *Reply, err error) {
	err = a.operate(ctx, args.RunID, func(run *openRun) error {
		reply = newReply(ctx, run, max(0, args.SkipFindings))
		return nil
	})
	return reply, err
}

// FullReport returns the report whatever its size.
func (a *Assistant) FullReport(ctx context.Context, runID string) (full *report.Report, err error) {
	err = a.operate(ctx, runID, func(run *openRun) error {
		full = run.Report(ctx)
		return nil
	})
	return full, err
}

// Call runs a read-only tool on the active run's snapshot. Calls run side by side, and are never busy.
func (a *Assistant) Call(ctx context.Context, call host.Call) (host.Result, error) {
	run, err := a.active(ctx, "")
	if err != nil {
		return host.Result{}, err
	}
	defer run.release()
	return run.Host().Call(ctx, call), nil
}

// operate runs one review operation on the active run, alone.
func (a *Assistant) operate(ctx context.Context, runID string, operation func(*openRun) error) error {
	unlock, err := a.store.lock()
	if err != nil {
		return err
	}
	defer unlock()
	run, err := a.active(ctx, runID)
	if err != nil {
		return err
	}
	defer run.release()
	if err := ctx.Err(); err != nil {
		return err
	}
	return operation(run)
}
