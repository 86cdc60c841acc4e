// Package evidence chooses the unchanged code that a reviewer needs beside a
// diff, so that the first request can hold it.
//
// Each hunk gives clues: names with a role in the change. One pass over the
// tree finds them all. A clue's worth is shared among its matches by how close
// their files are, spreads to the lines around each match, and the densest
// blocks of lines are taken until the budget is spent.
package evidence

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"mcp-review/internal/listing"
	"mcp-review/internal/snapshot"
	"mcp-review/internal/symbols"
	"mcp-review/internal/syntax"
)

// The default budget, in bytes of listing. It flattens because the diff of a
// large job is much of its own context.
const (
	minBudget = 16_000
	maxBudget = 20_000
	// diffPerBudget is how many bytes of diff add one to the budget.
	diffPerBudget = 12
)

const (
	// bytesPerOpenedFile sets how many unchanged files are opened for a budget.
	bytesPerOpenedFile = 1000
	// maxFollowedFiles bounds the changed files whose names are looked up.
	maxFollowedFiles = 5000
	// maxParsedBytes bounds the changed source that is parsed; the rest is outlined by indentation.
	maxParsedBytes = 768 << 10
)

// Finder finds the context of one snapshot's changes. It is safe for concurrent use.
type Finder struct {
	snap    *snapshot.Snapshot
	syntax  *syntax.Cache
	symbols *symbols.Index

	mu       sync.Mutex
	subjects map[string]*subject
	search   *search
}

// New returns a Finder. It does no work until it is asked.
func New(snap *snapshot.Snapshot, cache *syntax.Cache, index *symbols.Index) *Finder {
	return &Finder{snap: snap, syntax: cache, symbols: index}
}

// For returns the context of some pieces of the change, most important file
// first. The same request always gets the same answer.
func (f *Finder) For(ctx context.Context, request listing.ContextRequest) (listing.Context, error) {
	if err := f.prepare(ctx); err != nil {
		return listing.Context{}, err
	}
	sheets := map[string]*sheet{}
	diffBytes, unfollowed := 0, 0
	for _, piece := range request.Pieces {
		s := f.subject(piece.Path)
		if s == nil {
			continue
		}
		if sheets[s.path] == nil {
			if f.subjects[s.path] == nil && s.family != inert {
				unfollowed++
			}
			sheets[s.path] = newSheet(s.path, s.outline)
		}
		diffBytes += sheets[s.path].addDiff(s, spanOf(piece), request.ContextLines)
	}
	r := ranking{search: f.search, symbols: f.symbols, leads: map[string][]lead{}, followed: map[string]float64{}, moves: map[string]bool{}, inDiff: func(path string, line int) bool {
		return sheets[path] != nil && sheets[path].shown(line)
	}}
	for _, piece := range request.Pieces {
		if s := f.subjects[piece.Path]; s != nil {
			r.follow(s, spanOf(piece))
		}
	}
	budget := cmp.Or(request.Budget, min(minBudget+diffBytes/diffPerBudget, maxBudget))
	f.open(sheets, r.leads, budget/bytesPerOpenedFile+1)

	var ordered []*sheet
	for _, path := range slices.Sorted(maps.Keys(sheets)) {
		for _, l := range r.leads[path] {
			sheets[path].addLead(l)
		}
		ordered = append(ordered, sheets[path])
	}
	var found listing.Context
	for _, s := range pack(ordered, budget) {
		found.Excerpts = append(found.Excerpts, s.excerpts()...)
	}
	found.LeftOut = r.leftOut(sheets)
	if unfollowed > 0 {
		found.LeftOut = append(found.LeftOut, fmt.Sprintf(
			"The change has over %d files, so the names in %d of these were not looked up.", maxFollowedFiles, unfollowed))
	}
	return found, nil
}

// subject returns a changed file, or nil if it has no text. One that is not
// followed is read only now, so that a vendored tree that no job holds costs nothing.
func (f *Finder) subject(path string) *subject {
	if s := f.subjects[path]; s != nil {
		return s
	}
	if read := readSubjects(f.snap, nil, []string{path}); len(read) > 0 {
		return read[0]
	}
	return nil
}

func spanOf(piece listing.Piece) snapshot.Span {
	return snapshot.Span{Start: piece.Start, End: cmp.Or(piece.End, math.MaxInt)}
}

// prepare reads the clues of every changed file and searches the tree for
// them, once. A pass that was cancelled is not kept.
func (f *Finder) prepare(ctx context.Context) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.search != nil {
		return nil
	}
	var paths []string
	for _, change := range f.snap.Changes() {
		paths = append(paths, change.Path)
	}
	subjects := readSubjects(f.snap, f.syntax, worthFollowing(f.snap, paths))
	found, err := searchTree(ctx, f.snap, subjects)
	if err != nil {
		return err
	}
	f.search, f.subjects = found, make(map[string]*subject, len(subjects))
	for _, s := range subjects {
		f.subjects[s.path] = s
	}
	return nil
}

// worthFollowing picks the changed files whose names are looked up. Added
// files give way first, since no older code depends on them.
func worthFollowing(snap *snapshot.Snapshot, paths []string) []string {
	var older, added []string
	for _, path := range paths {
		switch change, _ := snap.Change(path); {
		case familyOf(path) == inert:
		case change.Kind == snapshot.Added:
			added = append(added, path)
		default:
			older = append(older, path)
		}
	}
	return append(older, added...)[:min(len(older)+len(added), maxFollowedFiles)]
}

// readSubjects leaves out the files that have no text: the plan reports those.
func readSubjects(snap *snapshot.Snapshot, cache *syntax.Cache, paths []string) []*subject {
	subjects := make([]*subject, len(paths))
	allowance := maxParsedBytes
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range paths {
		patch, err := snap.Patch(path)
		if err != nil {
			continue
		}
		parser := cache
		if size := len(patch.After.Content); size > allowance || syntax.IsTest(path) {
			parser = nil
		} else if syntax.LanguageOf(path) != nil {
			allowance -= size
		}
		group.Go(func() error {
			base := sync.OnceValue(func() *outline { return outlineOf(patch.Before, parser) })
			subjects[i] = newSubject(patch, outlineOf(patch.After, parser), base)
			return nil
		})
	}
	_ = group.Wait() // no task fails
	return slices.DeleteFunc(subjects, func(s *subject) bool { return s == nil })
}

// open merges each file's leads, and adds sheets for the other files with the best ones.
func (f *Finder) open(sheets map[string]*sheet, leads map[string][]lead, limit int) {
	promise := map[string]float64{}
	for path := range leads {
		leads[path] = distinct(leads[path])
		if sheets[path] == nil {
			promise[path] = peak(leads[path])
		}
	}
	paths := slices.SortedFunc(maps.Keys(promise), func(a, b string) int {
		return cmp.Or(cmp.Compare(promise[b], promise[a]), cmp.Compare(a, b))
	})
	for _, path := range paths[:min(len(paths), limit)] {
		if promise[path] < minDensity {
			break
		}
		if s := f.subjects[path]; s != nil {
			sheets[path] = newSheet(path, s.outline)
		} else if text, err := f.snap.Text(snapshot.Head, path); err == nil {
			sheets[path] = newSheet(path, outlineOf(text, nil))
		}
	}
}

// distinct sorts leads by line and keeps the best for each term on a line.
func distinct(leads []lead) []lead {
	slices.SortStableFunc(leads, func(a, b lead) int {
		return cmp.Or(cmp.Compare(a.line, b.line), cmp.Compare(a.term, b.term), cmp.Compare(b.worth, a.worth))
	})
	return slices.CompactFunc(leads, func(a, b lead) bool { return a.line == b.line && a.term == b.term })
}

// peak is the most worth that sorted leads put close together.
func peak(leads []lead) (best float64) {
	sum, first := 0.0, 0
	for _, l := range leads {
		for sum += l.worth; l.line-leads[first].line > useReach; first++ {
			sum -= leads[first].worth
		}
		best = max(best, sum)
	}
	return best
}
