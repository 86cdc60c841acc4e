package ledger

import (
	"context"
	"slices"

	"mcp-review/internal/snapshot"
)

// History places runs and checkpoints among a branch's commits.
type History struct {
	Repo *snapshot.Repo
	// Tip gives the branch's newest commit at this moment.
	Tip func(ctx context.Context) (snapshot.ID, error)
	// Between compares the trees of two commits.
	Between func(ctx context.Context, from, to snapshot.ID) (*snapshot.Snapshot, error)
}

// Leads reports whether commit a is b or an ancestor of it. "" is the ancestor of all; a commit that is gone, of none.
func (h History) Leads(ctx context.Context, a, b snapshot.ID) bool {
	if a == "" || b == "" {
		return a == ""
	}
	is, err := h.Repo.IsAncestor(ctx, a, b)
	return err == nil && is
}

// Passed reports whether a run for head must leave the checkpoint where it is.
// Ancestry alone cannot tell a late run from a rewind, so the branch's tip decides.
func (h History) Passed(ctx context.Context, l *Ledger, head snapshot.ID) bool {
	switch {
	case l.Checkpoint == head:
		return true
	case l.Checkpoint == "", h.Leads(ctx, l.Checkpoint, head):
		return false
	}
	if tip, err := h.Tip(ctx); err == nil {
		return h.Leads(ctx, l.Checkpoint, tip)
	}
	return h.Leads(ctx, head, l.Checkpoint)
}

// Covers reports whether a recorded run took in the whole range.
func (h History) Covers(ctx context.Context, l *Ledger, run Run) bool {
	return slices.Contains(l.Runs, run) || slices.ContainsFunc(l.Runs, func(r Run) bool {
		return h.Leads(ctx, run.Head, r.Head) && h.Leads(ctx, r.Base, run.Base)
	})
}

// RunFor is the latest recorded run that a run for head would repeat.
func (l *Ledger) RunFor(head snapshot.ID, pipeline string) (Run, bool) {
	for _, run := range slices.Backward(l.Runs) {
		if run.Head == head && run.Pipeline == pipeline {
			return run, true
		}
	}
	return Run{}, false
}
