package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcp-review/ci"
	"mcp-review/internal/ledger"
	"mcp-review/internal/snapshot"
)

// branch is what a run with a ledger must know about where its commits come from.
type branch struct {
	store ledger.Store
	head  snapshot.ID
	// pipeline is set for a manual or scheduled run.
	pipeline string
	// tip is the branch's newest commit at this moment.
	tip func(ctx context.Context) (snapshot.ID, error)
	// choose picks the range, given the checkpoint.
	choose func(ctx context.Context, checkpoint snapshot.ID) (ci.Choice, error)
	// unreadSince is the commit from which changes outside the range are owed; the range's base if none are.
	unreadSince func(ctx context.Context, history ledger.History, checkpoint snapshot.ID, r snapshot.Range) snapshot.ID
}

// ledgerStore is nil when no ledger was asked for.
func (a *App) ledgerStore(name string) ledger.Store {
	// A narrower reading must not pass for the general one, so it has a ledger of its own. No branch name holds a colon.
	if only := slices.Compact(slices.Sorted(slices.Values(a.settings.Only))); len(only) > 0 && !slices.Equal(only, []string{"general"}) {
		name += ":" + strings.Join(only, "-")
	}
	switch {
	case a.settings.StateRef:
		remote, _ := a.remote()
		return ledger.InRef(a.repo, remote, name)
	case cmp.Or(a.settings.StateDir, a.scratchLedger) != "":
		return ledger.InFolder(cmp.Or(a.settings.StateDir, a.scratchLedger), name)
	}
	return nil
}

// eventBranch is false unless this is a push, manual or scheduled run of a branch, with a ledger.
func (a *App) eventBranch() (branch, bool) {
	e := a.event
	if !a.followsEvent() || e.Branch == "" || e.Head == "" || e.Kind != ci.Push && e.Kind != ci.Manual {
		return branch{}, false
	}
	b := branch{
		store: a.ledgerStore(e.Branch), head: e.Head, unreadSince: a.unreadSince,
		tip: func(ctx context.Context) (snapshot.ID, error) { return a.repo.RemoteRef(ctx, "refs/heads/"+e.Branch) },
		choose: func(ctx context.Context, checkpoint snapshot.ID) (ci.Choice, error) {
			return e.Choose(ctx, a.repo, checkpoint)
		},
	}
	if e.Kind == ci.Manual {
		b.pipeline = cmp.Or(os.Getenv("GITHUB_RUN_ID"), os.Getenv("CI_PIPELINE_ID"), unknownPipeline)
	}
	return b, b.store != nil
}

// unknownPipeline marks a manual run that cannot be told from the next one.
const unknownPipeline = "unknown"

// unreadSince leaves out what a side branch took from the default one, which has its own ledger.
// With no checkpoint, all of a side branch is unread: the run for its first push may have been cancelled.
func (a *App) unreadSince(ctx context.Context, history ledger.History, checkpoint snapshot.ID, r snapshot.Range) snapshot.ID {
	if a.event.Branch == a.event.DefaultBranch || r.Rules == "" {
		return checkpoint
	}
	fork, err := a.repo.MergeBase(ctx, r.Rules, r.Head)
	if err == nil && fork != "" && (fork == r.Base || checkpoint == "" || !history.Leads(ctx, checkpoint, r.Head)) {
		return fork
	}
	return checkpoint
}

// checkNotCommitted refuses a ledger that the pushed commit could have forged: GitLab's cache must lie in the checkout.
func (a *App) checkNotCommitted(ctx context.Context, b branch) error {
	if a.event == nil || a.settings.StateRef {
		return nil
	}
	for path := a.pathInRepository(b.store.String()); path != "" && path != "."; path = filepath.Dir(path) {
		if _, err := a.repo.TextAt(ctx, b.head, path); !errors.Is(err, snapshot.ErrNotFound) && !errors.Is(err, snapshot.ErrNotAFile) {
			return fmt.Errorf("%w: %s is committed to the repository; remove it from git", errLedger, path)
		}
	}
	return nil
}

// errLedger marks a failure that the review can do without.
var errLedger = errors.New("the ledger was not used")

// reviewBranch reviews with the ledger, or without it when it cannot be used.
func (a *App) reviewBranch(ctx context.Context, r reader, b branch) (result, error) {
	res, err := a.track(ctx, r, b)
	if !errors.Is(err, errLedger) {
		return res, err
	}
	note := fmt.Sprintf("Warning: %v. %s is left as it is. This report lacks the open findings, and any commits that earlier runs missed.", err, b.store)
	choice, err := b.choose(ctx, "")
	if err != nil {
		return result{}, err
	}
	if res, err = a.reviewRange(ctx, r, choice); err == nil {
		res.Notes = append(res.Notes, note)
	}
	return res, err
}

func (a *App) history(b branch) ledger.History {
	return ledger.History{Repo: a.repo, Tip: b.tip, Between: func(ctx context.Context, from, to snapshot.ID) (*snapshot.Snapshot, error) {
		return a.snapshot(ctx, snapshot.Range{Base: from, Head: to, Rules: a.rules})
	}}
}
