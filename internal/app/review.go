package app

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"mcp-review/ci"
	"mcp-review/internal/usage"
	"mcp-review/report"
)

// result is a finished run.
type result struct {
	*report.Report
	// behind marks a run that a later one overtook. Its findings are stale, so it uploads none.
	behind bool
}

// Run does what the settings ask and returns the exit code. An error means that it could not start.
func (a *App) Run(ctx context.Context) (int, error) {
	if err := a.checkOneRange(); err != nil {
		return 0, err
	}
	r, err := a.chooseReader()
	if err != nil {
		return 0, err
	}
	if a.settings.DryRun {
		return 0, a.dryRun(ctx, r)
	}
	if err := prepareOutputs(a.settings); err != nil {
		return 0, err
	}
	if a.settings.Watch {
		return 0, a.watch(ctx, r)
	}
	return a.runOnce(ctx, r, func(ctx context.Context) (result, error) { return a.review(ctx, r) })
}

// runOnce gives a review its time limit, and sees that it ends in a report even if it is cut short.
func (a *App) runOnce(ctx context.Context, r reader, review func(context.Context) (result, error)) (int, error) {
	started := time.Now()
	limited, cancel := context.WithTimeout(ctx, a.settings.Timeout)
	defer cancel()
	res, err := review(limited)
	if err != nil && limited.Err() == nil {
		return 0, err
	}
	if err != nil {
		res = result{Report: a.newReport(r, "")}
		res.Range.Reason = "stopped before the range was read"
		res.Faults = []report.Fault{a.stopFault(limited.Err())}
		conclude(res.Report)
	}
	u := &res.Usage
	u.OverheadSeconds = max(time.Since(started).Seconds()-u.APISeconds-u.ToolSeconds, 0)
	if u.Requests == 0 {
		u.Cost = new(0.0)
	}
	a.recordUsage(res.Report)
	return a.publish(ctx, res), nil
}

func (a *App) stopFault(cause error) report.Fault {
	if errors.Is(cause, context.DeadlineExceeded) {
		return report.Fault{Kind: report.FaultTimeout, Message: fmt.Sprintf("the run took over %s; raise --timeout", a.settings.Timeout)}
	}
	return report.Fault{Kind: report.FaultInterrupt, Message: "the run was interrupted"}
}

func (a *App) recordUsage(rep *report.Report) {
	dir, err := StateFolder()
	if err != nil || a.event != nil || rep.Usage.Requests+rep.Usage.CachedAnswers == 0 {
		return
	}
	if err := usage.Record(dir, time.Now(), rep.Model, rep.Usage); err != nil && a.settings.Verbose {
		a.Logf("this run is not in the usage history: %v", err)
	}
}

func (a *App) review(ctx context.Context, r reader) (result, error) {
	if b, kept := a.eventBranch(); kept {
		return a.reviewBranch(ctx, r, b)
	}
	choice, err := a.chooseRange(ctx)
	if err != nil {
		return result{}, err
	}
	res, err := a.reviewRange(ctx, r, choice)
	if err == nil && a.followsEvent() && (a.event.Kind == ci.PullRequest || a.event.Kind == ci.MergeQueue) {
		// The range is whole each time, so what a run of the same scope no longer finds is fixed.
		scope := append([]string{"mcp-review/pull-request"}, res.Only...)
		if res.Mode == report.ChecksOnly {
			scope = append(scope, string(res.Mode))
		}
		res.Category = strings.Join(scope, "-")
	}
	return res, err
}

// reviewRange reviews with no ledger.
func (a *App) reviewRange(ctx context.Context, r reader, choice ci.Choice) (result, error) {
	p, err := a.openPass(ctx, choice.Range, r)
	if err != nil {
		return result{}, err
	}
	p.sort()
	if err := p.run(ctx, nil, a.settings.MaxTokens); err != nil {
		return result{}, err
	}
	rep, _ := p.report(ctx)
	noteShortRange(rep, choice)
	return result{Report: rep}, nil
}

func noteShortRange(rep *report.Report, choice ci.Choice) {
	if choice.Incomplete != "" {
		rep.Faults = append(rep.Faults, report.Fault{Kind: report.FaultHistory, Message: choice.Incomplete})
		conclude(rep)
	}
}
