package app

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-review/ci"
	"mcp-review/internal/ledger"
	"mcp-review/internal/snapshot"
	"mcp-review/report"
)

const (
	pollInterval = 500 * time.Millisecond
	// After an outage, owed files are tried again at intervals that double between these.
	firstRetry = 5 * time.Second
	lastRetry  = 5 * time.Minute

	branchPrefix = "refs/heads/"
	detached     = branchPrefix + "HEAD"
)

// watcher reviews each commit that appears on a local branch.
type watcher struct {
	*App
	reader reader
	// refs are the tips at the last look. What they reach is not new.
	refs map[string]snapshot.ID
	// reviewed holds the tips of earlier reviews, which a reset may have left unreachable.
	reviewed []snapshot.ID
	retries  map[string]retry
}

type retry struct {
	at   time.Time
	wait time.Duration
	base snapshot.ID
}

func (a *App) watch(ctx context.Context, r reader) error {
	if r.lacksKey() {
		return errors.New(r.keyFault().Message)
	}
	w := &watcher{App: a, reader: r, retries: map[string]retry{}}
	var err error
	if w.refs, err = w.look(ctx); err != nil {
		return err
	}
	if a.ledgerStore("") == nil {
		if w.scratchLedger, err = os.MkdirTemp("", "mcp-review-"); err != nil {
			return err
		}
		defer os.RemoveAll(w.scratchLedger)
	}
	a.Logf("watching for new commits; Ctrl-C ends it")
	w.catchUp(ctx)
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pollInterval):
		}
		if err := w.poll(ctx); err != nil && ctx.Err() == nil {
			a.Logf("%v; trying again", err)
			w.pause(ctx)
		}
	}
}

func (w *watcher) pause(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-time.After(firstRetry):
	}
}

// look lists the refs. A detached HEAD counts as a branch, except in a rebase, whose commits arrive when it ends.
func (w *watcher) look(ctx context.Context) (map[string]snapshot.ID, error) {
	refs, err := w.repo.Refs(ctx)
	if err != nil || w.repo.Branch() != "" {
		return refs, err
	}
	if rebasing, _ := filepath.Glob(filepath.Join(w.repo.GitDir(), "rebase-*")); len(rebasing) == 0 {
		refs[detached], err = w.repo.Resolve(ctx, "HEAD")
	}
	return refs, err
}

// catchUp reviews what a kept ledger says was committed to this branch while no one watched.
func (w *watcher) catchUp(ctx context.Context) {
	ref := branchPrefix + w.repo.Branch()
	b := w.branch(ref, "")
	book, err := ledger.Open(ctx, b.store, w.history(b))
	if err != nil || b.head == "" || book.Loaded.Checkpoint == "" || book.Loaded.Checkpoint == b.head && len(book.Loaded.Owed) == 0 {
		return
	}
	if base, err := w.repo.MergeBase(ctx, book.Loaded.Checkpoint, b.head); err == nil && base != "" {
		w.review(ctx, ref, base)
	}
}

func (w *watcher) poll(ctx context.Context) error {
	refs, err := w.look(ctx)
	if err != nil {
		return err
	}
	if !maps.Equal(refs, w.refs) {
		if err := w.repo.Refresh(); err != nil {
			return err
		}
	}
	for _, ref := range slices.Sorted(maps.Keys(refs)) {
		if !strings.HasPrefix(ref, branchPrefix) {
			continue
		}
		if refs[ref] != w.refs[ref] {
			if err := w.moved(ctx, ref, refs[ref]); err != nil {
				return err
			}
		} else if again, owed := w.retries[ref]; owed && time.Now().After(again.at) {
			w.review(ctx, ref, again.base)
		}
	}
	w.refs = refs
	return nil
}

// moved reviews a branch's new commits as one range, from the last old commit on its first-parent line.
func (w *watcher) moved(ctx context.Context, ref string, head snapshot.ID) error {
	commits, err := w.repo.NewCommits(ctx, head, slices.AppendSeq(slices.Clone(w.reviewed), maps.Values(w.refs)))
	if err != nil || len(commits) == 0 {
		return err
	}
	firstParent := map[snapshot.ID]snapshot.ID{}
	for _, c := range commits {
		firstParent[c.ID] = append(slices.Clone(c.Parents), "")[0]
	}
	base := head
	for parent, isNew := firstParent[base]; isNew; parent, isNew = firstParent[base] {
		base = parent
	}
	w.refs[ref], w.reviewed = head, append(w.reviewed, head)
	w.review(ctx, ref, base)
	return nil
}

func (w *watcher) branch(ref string, base snapshot.ID) branch {
	head := w.refs[ref]
	return branch{
		store: w.ledgerStore(strings.TrimPrefix(ref, branchPrefix)), head: head,
		tip: func(context.Context) (snapshot.ID, error) { return head, nil },
		choose: func(context.Context, snapshot.ID) (ci.Choice, error) {
			return ci.Choice{Range: snapshot.Range{Base: base, Head: head, Reason: "new commits on " + strings.TrimPrefix(ref, branchPrefix)}}, nil
		},
		// What lies outside the range was there before the watch began, or came from another branch.
		unreadSince: func(context.Context, ledger.History, snapshot.ID, snapshot.Range) snapshot.ID { return base },
	}
}

func (w *watcher) review(ctx context.Context, ref string, base snapshot.ID) {
	if err := w.configure(ctx); err != nil {
		w.Logf("%v; keeping the earlier settings", err)
	}
	unfinished := true
	_, err := w.runOnce(ctx, w.reader, func(ctx context.Context) (result, error) {
		res, err := w.reviewBranch(ctx, w.reader, w.branch(ref, base))
		unfinished = err != nil || slices.ContainsFunc(res.Faults, mayPass)
		return res, err
	})
	if err != nil {
		w.Logf("%v", err)
	}
	if !unfinished || ctx.Err() != nil {
		delete(w.retries, ref)
		return
	}
	wait := min(max(2*w.retries[ref].wait, firstRetry), lastRetry)
	w.retries[ref] = retry{time.Now().Add(wait), wait, base}
	w.Logf("the review is unfinished; trying again in %s", wait)
}

// mayPass is true for faults that time alone can mend.
func mayPass(f report.Fault) bool {
	return f.Kind == report.FaultProvider || f.Kind == report.FaultTimeout
}
