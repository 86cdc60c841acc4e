package app

import (
	"context"
	"fmt"
	"slices"
	"time"

	"mcp-review/ci"
	"mcp-review/internal/ledger"
	"mcp-review/report"
)

const saveTimeout = time.Minute

// tracked is a run with a ledger.
type tracked struct {
	*App
	reader reader
	branch branch
	book   *ledger.Book
	choice ci.Choice
	// late says that the checkpoint is past this run's head; covered, that an earlier run took in its range.
	late, covered bool

	own *pass
	// work is the ledger as this run changes it.
	work *ledger.Ledger
	rep  *report.Report
	// found holds the ids of the findings that this run's range brought in.
	found map[string]bool
}

// place loads the ledger and finds this run's range and its position.
func (a *App) place(ctx context.Context, r reader, b branch) (*tracked, error) {
	if err := a.checkNotCommitted(ctx, b); err != nil {
		return nil, err
	}
	history := a.history(b)
	book, err := ledger.Open(ctx, b.store, history)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errLedger, err)
	}
	t := &tracked{App: a, reader: r, branch: b, book: book, work: book.Loaded.Clone(), found: map[string]bool{}}
	checkpoint := t.work.Checkpoint
	passed := history.Passed(ctx, t.work, b.head)
	if t.late = passed && checkpoint != b.head; t.late {
		checkpoint = ""
	}
	if earlier, rerun := t.work.RunFor(b.head, b.pipeline); passed && rerun && b.pipeline != unknownPipeline {
		t.covered = true
		t.choice.Range.Base, t.choice.Range.Head, t.choice.Range.Rules = earlier.Base, b.head, a.rules
		t.choice.Range.Reason = "rerun: the range of the earlier run, from the ledger"
		if _, err := a.repo.Commit(ctx, earlier.Base); earlier.Base == "" || err == nil {
			return t, nil
		}
	}
	if t.choice, err = b.choose(ctx, checkpoint); err != nil {
		return nil, t.catchUpFailure(err)
	}
	t.covered = passed && !t.choice.Rewritten && t.choice.Incomplete == "" && history.Covers(ctx, t.work, t.run())
	return t, nil
}

// catchUpFailure lets a push fall back on its own range when the checkpoint is out of reach.
// A manual run has no range of its own, so a smaller one would be a guess.
func (t *tracked) catchUpFailure(err error) error {
	if t.branch.pipeline != "" || t.book.Loaded.Checkpoint == "" {
		return err
	}
	return fmt.Errorf("%w: catching up from its checkpoint failed: %w", errLedger, err)
}

func (t *tracked) run() ledger.Run {
	return ledger.Run{Base: t.choice.Range.Base, Head: t.branch.head, Pipeline: t.branch.pipeline}
}

func (a *App) track(ctx context.Context, r reader, b branch) (result, error) {
	t, err := a.place(ctx, r, b)
	if err != nil {
		return result{}, err
	}
	if t.late && !t.book.History.Leads(ctx, b.head, t.work.Checkpoint) {
		res, err := a.reviewRange(ctx, r, t.choice)
		if res.behind = true; err == nil {
			res.Notes = append(res.Notes, "A force push has replaced these commits, so they were reviewed without the ledger.")
		}
		return res, err
	}
	if t.App, err = a.governing(ctx, t.choice.Range.Base); err != nil {
		return result{}, err
	}
	if t.App != a {
		t.choice.Range.Rules = t.rules
	}
	if t.own, err = t.openPass(ctx, t.choice.Range, r); err != nil {
		return result{}, t.catchUpFailure(err)
	}
	t.own.sort()
	if err := t.reviewOwnRange(ctx); err != nil {
		return result{}, err
	}
	t.payDebts(ctx)

	// What was learnt is worth keeping even when the run's time is up.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveTimeout)
	defer cancel()
	t.save(ctx)
	t.showFindings(ctx)
	conclude(t.rep)
	return result{t.rep, t.late}, nil
}

func (t *tracked) reviewOwnRange(ctx context.Context) error {
	if t.late && !t.covered {
		// No run read this range. It is reviewed where it is, and merged forward.
		t.work = ledger.New()
	}
	var before report.Report
	var recheck []report.Finding
	if !t.late || !t.covered {
		if err := t.advance(ctx, &before); err != nil {
			return fmt.Errorf("%w: %w", errLedger, err)
		}
		t.closeDismissed(ctx, &before)
		recheck = t.recheckWithoutModel(&before)
		t.reopenMovedSecrets(&before)
	}
	if err := t.runOwnPass(ctx, recheck); err != nil {
		return err
	}
	rep, verdicts := t.own.report(ctx)
	t.rep = rep
	rep.Fixed, rep.Rejected, rep.Notes = before.Fixed, append(rep.Rejected, before.Rejected...), append(rep.Notes, before.Notes...)
	noteShortRange(rep, t.choice)
	for _, v := range verdicts {
		t.applyRecheck(rep, v.ID, v.Fixed, v.Reason)
	}
	if t.covered {
		return nil
	}
	t.holdFindings(ctx, t.own, rep)
	t.recordOwnRange()
	if t.late {
		merged, err := t.book.Merge(ctx, t.work, t.book.Loaded.Clone())
		if err != nil {
			return fmt.Errorf("%w: %w", errLedger, err)
		}
		t.work = merged
	}
	return nil
}

func (t *tracked) runOwnPass(ctx context.Context, recheck []report.Finding) error {
	if !t.covered {
		return t.own.run(ctx, recheck, t.settings.MaxTokens)
	}
	defer t.own.close()
	err := t.own.plan(ctx, nil, recheck, t.settings.MaxTokens)
	if err == nil {
		t.own.ask(ctx, t.settings.MaxTokens)
	}
	return err
}

// recordOwnRange owes what was not read. A range with a gap that debts cannot express is not recorded, so that a rerun reads it again.
func (t *tracked) recordOwnRange() {
	unread, base := t.own.unread(t.rep), t.choice.Range.Base
	if base != "" {
		t.work.Pay(base, nil)
		t.work.Owe(unread, base, !t.late && !t.choice.Rewritten)
	}
	whole := !slices.ContainsFunc(t.rep.Faults, func(f report.Fault) bool { return f.Kind == report.FaultAnalyzer || f.Kind == report.FaultHistory })
	if whole && (base != "" || len(unread) == 0) && base != t.branch.head {
		t.work.Record(t.run())
	}
}

func (t *tracked) save(ctx context.Context) {
	if t.book.Loaded.Checkpoint == "" && t.scratchLedger == "" {
		t.rep.Notes = append(t.rep.Notes, fmt.Sprintf("There was no ledger at %s, so a new one starts here. It knows of no earlier commit or finding.", t.branch.store))
	}
	if !t.work.Equal(t.book.Loaded) {
		stored, lost, err := t.book.Save(ctx, t.work)
		if err != nil {
			t.rep.Notes = append(t.rep.Notes, fmt.Sprintf(
				"The ledger at %s was not written: %v. This run's findings are not kept, and its commits are not marked as reviewed.", t.branch.store, err))
			return
		}
		t.work, t.rep.Notes = stored, append(t.rep.Notes, lost...)
		t.late = stored.Checkpoint != t.branch.head
	}
	if !t.late {
		t.rep.Category = "mcp-review/ledger-" + t.work.Identity
	}
}
