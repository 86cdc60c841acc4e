package app

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"mcp-review/host/provider"
	"mcp-review/host/review"
	"mcp-review/internal/config"
	"mcp-review/internal/listing"
	"mcp-review/internal/snapshot"
	"mcp-review/report"
)

// estimatedAnswerTokens is a guess at one answer with its reasoning.
const estimatedAnswerTokens = 2000

// Plan is what a review would send, with no request made.
type Plan struct {
	Range report.Range  `json:"range"`
	Model string        `json:"model,omitempty"`
	Files []report.File `json:"files"`
	Jobs  []PlannedJob  `json:"jobs"`
	// The estimates cover the first request of each job. Cost is nil when the model's prices are unknown.
	InputTokens int      `json:"estimated_input_tokens"`
	Cost        *float64 `json:"estimated_cost"`
}

// PlannedJob is a job with the size of its first request, tool definitions included.
type PlannedJob struct {
	review.Job
	Paths        []string `json:"paths"`
	RequestBytes int      `json:"request_bytes"`
}

// Preview plans a range of the repository in dir, with default settings.
func Preview(ctx context.Context, dir, spec string) (*Plan, error) {
	a := newApp(config.Layer{}, Streams{io.Discard, io.Discard})
	a.settings.Repo, a.settings.Range = dir, spec
	if err := a.openRepository(); err != nil {
		return nil, err
	}
	defer a.Close()
	r, err := a.chooseReader()
	if err != nil {
		return nil, err
	}
	return a.preview(ctx, r)
}

func (a *App) preview(ctx context.Context, r reader) (*Plan, error) {
	choice, err := a.chooseRange(ctx)
	if err != nil {
		return nil, err
	}
	r.key = "not needed to plan"
	p, err := a.openPass(ctx, choice.Range, r)
	if err != nil {
		return nil, err
	}
	defer p.close()
	p.sort()
	if err := p.plan(ctx, p.sorting.Read, nil, a.settings.MaxTokens); err != nil {
		return nil, err
	}
	plan := &Plan{Range: rangeOf(p.snap), Model: r.model.ID, Files: p.engine.State().Files, Jobs: []PlannedJob{}}
	sortFiles(plan.Files)
	for _, job := range p.engine.Pending() {
		size := provider.FirstRequestBytes(r.model, job, p.host.Tools())
		plan.Jobs = append(plan.Jobs, PlannedJob{job, p.engine.Paths(job.ID), size})
		plan.InputTokens += provider.EstimateTokens(size)
	}
	plan.Cost = r.model.EstimateCost(plan.InputTokens/max(len(plan.Jobs), 1), estimatedAnswerTokens)
	if plan.Cost != nil {
		// Priced as an average request, since some models charge more for a long one.
		*plan.Cost *= float64(len(plan.Jobs))
	}
	return plan, nil
}

func (a *App) dryRun(ctx context.Context, r reader) error {
	plan, err := a.preview(ctx, r)
	if err != nil {
		return err
	}
	if !a.settings.Verbose {
		for i := range plan.Jobs {
			plan.Jobs[i].System, plan.Jobs[i].User = "", ""
		}
	}
	if a.settings.Output == report.JSON {
		return report.WriteJSON(a.Out, plan)
	}
	_, err = io.WriteString(a.Out, report.Inert(plan.String()))
	return err
}

func (p *Plan) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Range %s..%s, %s (%s)\n\nFiles\n",
		cmp.Or(snapshot.ID(p.Range.Base).Short(), "(empty tree)"), cmp.Or(snapshot.ID(p.Range.Head).Short(), "(staged)"), report.Plural(len(p.Range.Commits), "commit"), p.Range.Reason)
	for _, f := range p.Files {
		if f.Status == report.Reviewed {
			fmt.Fprintf(&b, "  %-10s  %s\n", "to review", listing.Path(f.Path))
		} else {
			fmt.Fprintf(&b, "  %-10s  %s (%s)\n", f.Status, listing.Path(f.Path), f.Reason)
		}
	}
	b.WriteString("\nJobs\n")
	for _, job := range p.Jobs {
		fmt.Fprintf(&b, "  %s: %s, %.1f KB\n", job.ID, report.Plural(len(job.Paths), "file"), float64(job.RequestBytes)/1000)
		for _, path := range job.Paths {
			fmt.Fprintf(&b, "    %s\n", listing.Path(path))
		}
		if job.User != "" {
			fmt.Fprintf(&b, "\n==== %s: system ====\n%s\n==== %[1]s: user ====\n%[3]s\n", job.ID, job.System, job.User)
		}
	}
	cost := "unknown"
	if p.Cost != nil {
		cost = fmt.Sprintf("$%.3f", *p.Cost)
	}
	fmt.Fprintf(&b, "\nEstimated cost %s: %s and about %d input tokens to %s. Look-ups and verification add to that. No request was made.\n",
		cost, report.Plural(len(p.Jobs), "request"), p.InputTokens, cmp.Or(p.Model, "no model"))
	return b.String()
}
