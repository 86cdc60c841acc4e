package snapshot

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

const (
	maxScanWorkers = 8
	// scanBatch keeps neighbours in a pack, which share delta bases, with one worker.
	scanBatch = 16
	namedGaps = 5
)

// ScanGaps are the text files that a scan could not search, sorted.
type ScanGaps struct{ Missing, TooLarge []string }

// String says what was not searched; "" if nothing.
func (g ScanGaps) String() string {
	var parts []string
	describe := func(paths []string, why string) {
		if len(paths) == 0 {
			return
		}
		list := strings.Trim(fmt.Sprintf("%q", paths[:min(len(paths), namedGaps)]), "[]")
		if len(paths) > namedGaps {
			list += fmt.Sprintf(" and %d more", len(paths)-namedGaps)
		}
		parts = append(parts, list+" ("+why+")")
	}
	describe(g.Missing, "missing from this clone")
	describe(g.TooLarge, fmt.Sprintf("over %d MiB", MaxFileBytes>>20))
	if len(parts) == 0 {
		return ""
	}
	return "Not searched: " + strings.Join(parts, "; ") + "."
}

// Scan visits the head's text files in parallel. A nil want takes them all.
// The bytes are not masked, keep their line endings, and must not be changed
// or kept; their lines are numbered as in Text.
func (s *Snapshot) Scan(ctx context.Context, want func(Entry) bool, visit func(Entry, []byte)) (ScanGaps, error) {
	files, err := s.Files(Head)
	if err != nil {
		return ScanGaps{}, err
	}
	queue, missing := s.scanOrder(ctx, files, want)
	gaps := ScanGaps{Missing: missing}
	var mu sync.Mutex
	var taken atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	scan := func(e Entry, onDisk *checkout) error {
		if data, ok := onDisk.blob(e); ok {
			if !isBinary(e.Path, data) {
				visit(e, searchable(data))
			}
			return ctx.Err()
		}
		data, err := s.repo.textBytes(ctx, e)
		switch {
		case err == nil:
			visit(e, searchable(data))
		case errors.Is(err, ErrTooLarge):
			mu.Lock()
			defer mu.Unlock()
			gaps.TooLarge = append(gaps.TooLarge, e.Path)
		case !errors.Is(err, ErrBinary):
			return err
		}
		return nil
	}
	for range min(runtime.GOMAXPROCS(0), maxScanWorkers) {
		group.Go(func() error {
			for onDisk := s.repo.newCheckout(); ; {
				end := int(taken.Add(scanBatch))
				if end-scanBatch >= len(queue) {
					return nil
				}
				for _, item := range queue[end-scanBatch : min(end, len(queue))] {
					if err := scan(*item.Entry, onDisk); err != nil {
						return err
					}
				}
			}
		})
	}
	err = group.Wait()
	slices.Sort(gaps.TooLarge)
	return gaps, err
}

// searchable decodes only what a search for words would otherwise miss.
func searchable(data []byte) []byte {
	if hasUTF16Mark(data) {
		if decoded, err := decode(data); err == nil {
			return decoded
		}
	}
	return bytes.TrimPrefix(data, []byte(utf8Mark))
}

type scanItem struct {
	*Entry
	position int64
}

// scanOrder returns the wanted files in pack order, and the paths of those
// that are absent even after a fetch.
func (s *Snapshot) scanOrder(ctx context.Context, files []Entry, want func(Entry) bool) (queue []scanItem, missing []string) {
	var absent []*Entry
	var ids []ID
	enqueue := func(e *Entry) bool {
		position, ok := s.repo.store.Position(string(e.ID))
		if ok {
			queue = append(queue, scanItem{e, position})
		}
		return ok
	}
	for i, e := range files {
		if e.Mode.IsFile() && (want == nil || want(e)) && !enqueue(&files[i]) && !hasBinaryName(e.Path) {
			absent, ids = append(absent, &files[i]), append(ids, e.ID)
		}
	}
	if len(ids) > 0 {
		// What stays absent is reported as a gap.
		_ = s.repo.store.Refresh()
		_ = s.repo.fetchIntoMemory(ctx, ids[:min(len(ids), MaxScanFetches)])
	}
	for _, e := range absent {
		if !enqueue(e) {
			missing = append(missing, e.Path)
		}
	}
	slices.SortFunc(queue, func(a, b scanItem) int { return cmp.Compare(a.position, b.position) })
	return queue, missing
}
