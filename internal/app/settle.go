package app

import (
	"cmp"
	"context"
	"slices"

	"mcp-review/host/review"
	"mcp-review/internal/config"
	"mcp-review/internal/snapshot"
	"mcp-review/report"
)

// newReport is a report of a range in which nothing has been read yet.
func (a *App) newReport(r reader, head snapshot.ID) *report.Report {
	rep := &report.Report{
		Version: report.FormatVersion, ToolVersion: Version, Confidence: report.High, Mode: r.mode, Model: r.model.ID,
		Only: a.settings.Only, Gate: a.settings.Gate, Notes: slices.Clone(a.notes),
		// An upload replaces its whole category, so a report that knows only its own range gets one of its own.
		Category: "mcp-review/commit-" + string(cmp.Or(head, "none")),
	}
	if r.note != "" {
		rep.Notes = append(rep.Notes, r.note)
	}
	if a.event != nil {
		rep.Links = a.event.Links
	}
	return rep
}

// report is the pass as it stands, with the verdicts on open findings.
func (p *pass) report(ctx context.Context) (*report.Report, []review.Recheck) {
	o := p.engine.Settle()
	rep := p.app.newReport(p.reader, p.snap.Range().Head)
	rep.Range = rangeOf(p.snap)
	taken := map[string]bool{}
	for i := range o.Findings {
		p.source().Identify(ctx, &o.Findings[i], taken)
	}
	for i := range o.Rejected {
		p.source().Identify(ctx, &o.Rejected[i].Finding, taken)
	}
	rep.Confidence, rep.Files, rep.Findings, rep.Rejected = o.Confidence, o.Files, o.Findings, o.Rejected
	rep.Positive, rep.Faults, rep.Notes, rep.Usage = o.Positive, o.Faults, append(rep.Notes, o.Notes...), p.usage
	dismiss(rep, p.app.settings.Dismissed)
	conclude(rep)
	return rep, o.Rechecked
}

// dismiss moves the listed findings among the rejected.
func dismiss(rep *report.Report, dismissed []config.Dismissal) {
	rep.Findings = slices.DeleteFunc(rep.Findings, func(f report.Finding) bool {
		at := slices.IndexFunc(dismissed, func(d config.Dismissal) bool { return d.ID == f.ID })
		if at >= 0 {
			rep.Rejected = append(rep.Rejected, dismissal(f, dismissed[at]))
		}
		return at >= 0
	})
}

func dismissal(f report.Finding, d config.Dismissal) report.Rejection {
	return report.Rejection{Finding: f, Reason: "dismissed: " + cmp.Or(d.Reason, "no reason given")}
}

// conclude derives the status. It is the one place that decides whether a run may be green.
func conclude(rep *report.Report) {
	sortFiles(rep.Files)
	rep.Sort()
	switch {
	case len(rep.Faults) > 0, slices.ContainsFunc(rep.Files, isUnread):
		rep.Status = report.Incomplete
	case len(rep.Files) == 0 && !slices.ContainsFunc(rep.Findings, func(f report.Finding) bool { return f.State == report.New }):
		rep.Status = report.Empty
	default:
		rep.Status = report.Complete
	}
	if rep.Status == report.Incomplete || rep.Mode == report.ChecksOnly {
		rep.Confidence = report.Low
	}
}

func sortFiles(files []report.File) {
	slices.SortStableFunc(files, func(a, b report.File) int { return cmp.Compare(a.Path, b.Path) })
}

func rangeOf(snap *snapshot.Snapshot) report.Range {
	r := report.Range{Base: string(snap.Range().Base), Head: string(snap.Range().Head), Reason: snap.Range().Reason, Commits: []report.Commit{}}
	for _, c := range snap.Commits() {
		r.Commits = append(r.Commits, report.Commit{ID: string(c.ID), Author: c.Author, Subject: c.Subject()})
	}
	return r
}

func isUnread(f report.File) bool { return f.Status == report.Unreviewed && !f.Backlog }

func tokensOf(u report.Usage) int {
	return u.InputTokens + u.OutputTokens + u.CacheReadTokens + u.CacheWriteTokens
}
