package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"mcp-review/host/review"
	"mcp-review/internal/checks"
	"mcp-review/internal/listing"
	"mcp-review/internal/snapshot"
	"mcp-review/report"
)

// advance moves the ledger to this run's head, and owes what lies between the checkpoint and the range.
func (t *tracked) advance(ctx context.Context, rep *report.Report) error {
	checkpoint, r, history := t.work.Checkpoint, t.choice.Range, t.book.History
	if checkpoint == t.branch.head || t.late {
		t.work.Checkpoint = t.branch.head
		return nil
	}
	if checkpoint == "" {
		t.work.Checkpoint = t.branch.head
		return t.oweGap(ctx, checkpoint)
	}
	moved := t.own.snap
	if checkpoint != r.Base || r.Head != t.branch.head {
		between, err := history.Between(ctx, checkpoint, t.branch.head)
		if isLost(err) {
			rep.Notes = append(rep.Notes, fmt.Sprintf(
				"The ledger's checkpoint %s can no longer be fetched. Any commits between it and this range were not reviewed.", checkpoint.Short()))
			rep.Fixed, t.work.Checkpoint = t.work.Follow(moved), t.branch.head
			return nil
		}
		if err != nil {
			return err
		}
		moved = between
	}
	rep.Fixed = t.work.Follow(moved)
	return t.oweGap(ctx, checkpoint)
}

// oweGap owes the changes before the range that no run has read.
func (t *tracked) oweGap(ctx context.Context, checkpoint snapshot.ID) error {
	r, history := t.choice.Range, t.book.History
	from := t.branch.unreadSince(ctx, history, checkpoint, r)
	if from == "" || r.Base == "" || from == r.Base || history.Leads(ctx, r.Base, from) && history.Leads(ctx, from, r.Head) {
		return nil
	}
	gap, err := history.Between(ctx, from, r.Base)
	if err != nil {
		return err
	}
	renamed := t.own.snap.Renames()
	var paths []string
	for _, c := range gap.Changes() {
		paths = append(paths, renamed.Apply(c.Path))
	}
	t.work.Owe(paths, from, false)
	return nil
}

// isLost tells a commit that will never come back from a server that is down.
func isLost(err error) bool {
	return errors.Is(err, snapshot.ErrGone) || errors.Is(err, snapshot.ErrNotFound)
}

// closeDismissed applies the trusted list, and the pushed one too: that may close only what the ledger already holds.
func (t *tracked) closeDismissed(ctx context.Context, rep *report.Report) {
	app := *t.App
	if t.event != nil && len(t.work.Findings) > 0 {
		// An invalid pushed config dismisses nothing; the next run reports it.
		pushed, _ := app.committedConfig(ctx, t.branch.head, t.trustedName(t.pathInRepository(t.settings.ConfigFile)))
		for _, d := range pushed.Dismissed {
			if t.work.Find(d.ID) != nil {
				t.settings.Dismissed = append(t.settings.Dismissed, d)
			}
		}
	}
	for _, d := range t.settings.Dismissed {
		if f, held := t.work.Close(d.ID); held {
			rep.Rejected = append(rep.Rejected, dismissal(f, d))
		}
	}
}

// recheckWithoutModel settles the built-in checks' findings that are due, and returns those that need a model.
func (t *tracked) recheckWithoutModel(rep *report.Report) []report.Finding {
	return slices.DeleteFunc(t.work.Due(t.own.snap), func(f report.Finding) bool {
		if f.Source != report.FromCheck {
			// Code that a model cannot be shown would pass for code that is gone.
			_, err := t.own.snap.Text(snapshot.Head, f.Path)
			return err != nil && !errors.Is(err, snapshot.ErrNotFound) && !errors.Is(err, snapshot.ErrNotAFile)
		}
		if holds, err := checks.Holds(t.own.snap, t.scanner, f); err == nil {
			t.applyRecheck(rep, f.ID, !holds, "the check no longer fires")
		}
		return true
	})
}

// reopenMovedSecrets takes back the closing of a secret that only went to another file, where the checks pass it as old.
func (t *tracked) reopenMovedSecrets(rep *report.Report) {
	snap := t.own.snap
	places := sync.OnceValue(func() map[string]report.Evidence { return checks.SecretPlaces(snap, t.scanner) })
	rep.Fixed = slices.DeleteFunc(rep.Fixed, func(f report.Finding) bool {
		if checks.Fingerprint(f) == "" {
			return false
		}
		place, moved := places()[checks.Fingerprint(f)]
		if !moved {
			return false
		}
		f.Path, f.Line, f.EndLine, f.VerdictReason = place.Path, place.Line, place.Line, ""
		if text, err := snap.Text(snapshot.Head, f.Path); err == nil {
			f.Quote, f.Excerpt = review.QuoteOf(text.Lines[f.Line-1]), review.ExcerptOf(text, f)
		}
		t.work.Hold(snap, f)
		return true
	})
}

func (t *tracked) applyRecheck(rep *report.Report, id string, fixed bool, reason string) {
	if !fixed {
		t.work.Judged(t.own.snap, id)
	} else if f, held := t.work.Close(id); held {
		f.VerdictReason = reason
		rep.Fixed = append(rep.Fixed, f)
	}
}

// holdFindings moves a pass's findings from its report into the ledger. Unverified ones stay behind: their files are owed.
func (t *tracked) holdFindings(ctx context.Context, p *pass, rep *report.Report) {
	rep.Findings = slices.DeleteFunc(rep.Findings, func(f report.Finding) bool {
		if f.Verdict == report.Missing {
			return false
		}
		id, fresh := t.work.Hold(p.snap, f)
		t.rep.Fixed = slices.DeleteFunc(t.rep.Fixed, func(fixed report.Finding) bool { return fixed.ID == id })
		if p != t.own {
			return true
		}
		held := t.work.Find(id)
		patch, err := p.snap.Patch(f.Path)
		// After a rebase, the commit that the ledger names is no longer in any range.
		if fresh || err == nil && listing.IsAdded(patch, f.Line) ||
			t.choice.Rewritten && !t.book.History.Leads(ctx, snapshot.ID(held.Commit), t.choice.Range.Base) {
			held.Commit, held.Author, t.found[id] = f.Commit, f.Author, true
		}
		return true
	})
}

// showFindings puts the ledger's findings in the report, on the lines that they have at this run's head.
func (t *tracked) showFindings(ctx context.Context) {
	shown := t.work.Clone()
	inRange := map[string]bool{}
	for _, c := range t.rep.Range.Commits {
		inRange[c.ID] = true
	}
	if t.choice.Range.Base != t.branch.head {
		inRange[string(t.branch.head)] = true
	}
	var findings []report.Finding
	if t.late {
		if back, err := t.book.History.Between(ctx, shown.Checkpoint, t.branch.head); err == nil {
			findings = slices.DeleteFunc(shown.Follow(back), func(f report.Finding) bool { return !inRange[f.Commit] })
		}
		t.rep.Notes = append(t.rep.Notes, "A later run has overtaken this one. The findings are those that the ledger holds now.")
	}
	for _, e := range shown.Findings {
		findings = append(findings, e.Finding)
	}
	unverified := slices.DeleteFunc(t.rep.Findings, func(f report.Finding) bool { return shown.Find(f.ID) != nil })
	for i, f := range findings {
		if t.found[f.ID] || inRange[f.Commit] {
			findings[i].State = report.New
		}
	}
	t.rep.Findings = slices.Concat(findings, unverified)
}
