package ledger

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"mcp-review/internal/snapshot"
	"mcp-review/report"
)

const maxSaveAttempts = 8

// Book is a ledger as one run loaded it, with the way back to its store.
type Book struct {
	// Loaded is never changed. It has no checkpoint when the store held nothing.
	Loaded  *Ledger
	History History
	store   Store
	version string
}

// Open loads a ledger. After an error the store must be left alone.
func Open(ctx context.Context, store Store, history History) (*Book, error) {
	data, version, err := store.Load(ctx)
	book := &Book{Loaded: New(), History: history, store: store}
	if errors.Is(err, snapshot.ErrNotFound) {
		return book, nil
	}
	if err == nil {
		book.version = version
		book.Loaded, err = decode(data)
	}
	return book, err
}

// Save stores ours, merging it with whatever other runs stored meanwhile.
// It returns the stored ledger, and what was lost to its bounds.
func (b *Book) Save(ctx context.Context, ours *Ledger) (*Ledger, []string, error) {
	next, version := ours.Clone(), b.version
	for attempt := 1; ; attempt++ {
		data, lost, err := next.encode()
		if err == nil {
			err = b.store.Save(ctx, data, version)
		}
		if !errors.Is(err, snapshot.ErrConflict) || attempt == maxSaveAttempts {
			return next, lost, err
		}
		time.Sleep(rand.N(time.Duration(attempt) * 20 * time.Millisecond))
		theirs, err := Open(ctx, b.store, b.History)
		if err != nil {
			return nil, nil, err
		}
		if next, err = b.Merge(ctx, ours.Clone(), theirs.Loaded); err != nil {
			return nil, nil, err
		}
		version = theirs.version
	}
}

// Merge keeps the later of two ledgers whole, and adds what the other learnt since both were loaded.
func (b *Book) Merge(ctx context.Context, ours, theirs *Ledger) (*Ledger, error) {
	if theirs.Checkpoint == "" {
		return ours, nil
	}
	later, other := ours, theirs
	if theirs.Checkpoint != ours.Checkpoint && b.History.Passed(ctx, theirs, ours.Checkpoint) {
		later, other = theirs, ours
	}
	later.Identity = theirs.Identity

	// An id alone is not enough: another run may have given it to another defect.
	type identity struct {
		id, commit string
		severity   report.Severity
	}
	known := map[identity]bool{}
	for _, e := range b.Loaded.Findings {
		known[identity{e.ID, e.Commit, e.Severity}] = true
	}
	other.Findings = slices.DeleteFunc(other.Findings, func(e Entry) bool { return known[identity{e.ID, e.Commit, e.Severity}] })
	moved, err := b.History.Between(ctx, other.Checkpoint, later.Checkpoint)
	if err != nil {
		return nil, err
	}
	other.Follow(moved)
	for _, e := range other.Findings {
		later.hold(e)
	}
	// A debt that one run paid and the other still holds may stand for a newer change too, so all are kept.
	owed := map[Debt]bool{}
	for _, d := range later.Owed {
		owed[d] = true
	}
	later.Owed = append(later.Owed, slices.DeleteFunc(other.Owed, func(d Debt) bool { return owed[d] })...)
	runs := later.Runs
	later.Runs = other.Runs
	for _, run := range runs {
		later.Record(run)
	}
	return later, nil
}
