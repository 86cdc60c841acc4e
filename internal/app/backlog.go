package app

import (
	"context"
	"fmt"
	"slices"

	"mcp-review/internal/policy"
	"mcp-review/internal/snapshot"
	"mcp-review/report"
)

// unread lists the files of a pass that a later one could still read.
func (p *pass) unread(rep *report.Report) []string {
	var paths []string
	for _, f := range rep.Files {
		if !p.sorting.Hopeless[f.Path] && (p.unchecked || f.Status == report.Unreviewed || f.Reason == report.ChecksOnlyReason) {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// payDebts reviews what earlier runs left, at the checkpoint, with what remains of the budget.
func (t *tracked) payDebts(ctx context.Context) {
	var origins []snapshot.ID
	owed := map[snapshot.ID]map[string]bool{}
	for _, d := range t.work.Owed {
		if owed[d.From] == nil {
			origins, owed[d.From] = append(origins, d.From), map[string]bool{}
		}
		owed[d.From][d.Path] = true
	}
	// A rerun's own debts decide its verdict, so they come first.
	if at := slices.Index(origins, t.choice.Range.Base); at > 0 {
		origins[0], origins[at] = origins[at], origins[0]
	}
	faults := slices.Clone(t.rep.Faults)
	var paid []report.File
	filesLeft := t.settings.MaxFiles
	if !t.covered {
		filesLeft -= len(t.own.sorting.Read)
	}
	for _, from := range origins {
		if filesLeft <= 0 {
			break
		}
		// What stopped one pass would stop the next.
		if t.reader.mode == report.ChecksOnly || slices.ContainsFunc(faults, stopsRun) || !t.covered && from == t.choice.Range.Base {
			continue
		}
		if ctx.Err() != nil {
			faults = append(faults, t.stopFault(ctx.Err()))
			continue
		}
		rep, err := t.pay(ctx, from, owed[from], filesLeft)
		switch {
		case isLost(err):
			t.work.Pay(from, nil)
			t.rep.Notes = append(t.rep.Notes, fmt.Sprintf("%d files owed since %s were never reviewed: that commit can no longer be fetched.", len(owed[from]), from.Short()))
		case err != nil:
			faults = append(faults, report.Fault{Kind: report.FaultHistory, Message: err.Error()})
		default:
			faults, paid = append(faults, rep.Faults...), append(paid, rep.Files...)
			for _, f := range rep.Files {
				if f.Status == report.Reviewed {
					filesLeft--
				}
			}
		}
	}
	t.showBacklog(ctx, paid, faults[len(t.rep.Faults):])
}

func stopsRun(f report.Fault) bool {
	return !slices.Contains([]report.FaultKind{report.FaultAnswer, report.FaultAnalyzer, report.FaultHistory}, f.Kind)
}

func (t *tracked) pay(ctx context.Context, from snapshot.ID, paths map[string]bool, maxFiles int) (*report.Report, error) {
	then, err := t.governing(ctx, from)
	if err != nil {
		return nil, err
	}
	limited := *t.App
	limited.settings.MaxFiles = maxFiles
	p, err := limited.openPass(ctx, snapshot.Range{Base: from, Head: t.work.Checkpoint, Rules: then.rules}, t.reader)
	if err != nil {
		return nil, err
	}
	// The limits are today's, so that raising one can pay a debt.
	p.policy = policy.New(p.snap, then.settings.Ignore)
	p.backlog = map[string]bool{}
	for _, c := range p.snap.Changes() {
		p.backlog[c.Path] = paths[c.Path] || paths[c.OldPath]
	}
	p.sort()
	if err := p.run(ctx, nil, max(t.settings.MaxTokens-tokensOf(t.rep.Usage), 1)); err != nil {
		return nil, err
	}
	rep, _ := p.report(ctx)
	t.holdFindings(ctx, p, rep)
	t.work.Pay(from, p.unread(rep))
	for _, f := range rep.Findings {
		f.State = report.Open
		t.rep.Findings = append(t.rep.Findings, f)
	}
	t.rep.Rejected = append(t.rep.Rejected, rep.Rejected...)
	t.rep.Usage.Add(rep.Usage)
	return rep, nil
}

// showBacklog lists what was paid and what is still owed. In a rerun, the debts in its own range are its own unread files.
func (t *tracked) showBacklog(ctx context.Context, paid []report.File, faults []report.Fault) {
	stillOwed, listed := map[string]bool{}, map[string]bool{}
	for _, d := range t.work.Owed {
		stillOwed[d.Path] = true
	}
	ownUnread := t.covered && t.listCovered(ctx, stillOwed)
	for _, f := range t.rep.Files {
		listed[f.Path] = f.Status != report.Reviewed || !stillOwed[f.Path]
	}
	for _, d := range t.work.Owed {
		paid = append(paid, report.File{Path: d.Path, Status: report.Unreviewed, Reason: "owed since " + d.From.Short()})
	}
	for _, f := range slices.Backward(paid) {
		if f.Backlog = true; !listed[f.Path] {
			listed[f.Path], t.rep.Files = true, append(t.rep.Files, f)
		}
	}
	for _, f := range faults {
		if ownUnread {
			t.rep.Faults = append(t.rep.Faults, f)
		} else {
			t.rep.Notes = append(t.rep.Notes, "The backlog was not finished: "+f.Message)
		}
	}
}

// listCovered gives the files of a range that an earlier run took in, and says whether any is still unread.
func (t *tracked) listCovered(ctx context.Context, stillOwed map[string]bool) (anyUnread bool) {
	var renamed snapshot.Renames
	if t.late && len(stillOwed) > 0 {
		if since, err := t.book.History.Between(ctx, t.branch.head, t.work.Checkpoint); err == nil {
			renamed = since.Renames()
		}
	}
	for _, path := range t.own.sorting.Read {
		f := report.File{Path: path, Status: report.Reviewed, Reason: "according to the ledger"}
		switch {
		case t.reader.mode == report.ChecksOnly:
			f.Status, f.Reason = report.Skipped, report.ChecksOnlyReason
		case stillOwed[renamed.Apply(path)]:
			f.Status, f.Reason, anyUnread = report.Unreviewed, "still owed", true
		}
		t.rep.Files = append(t.rep.Files, f)
	}
	return anyUnread
}
