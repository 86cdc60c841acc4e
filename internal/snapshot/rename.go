package snapshot

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// The thresholds are git's.
const (
	similarEnough        = 0.5
	similarEnoughForName = 0.75 // settles a pair that alone shares a file name
)

// renames pairs deleted files with added ones: first equal content, then equal
// names with similar content, then the most similar content.
type renames struct {
	changes []Change
	origin  map[int]int // from an addition's index to its deletion's
	moved   map[int]bool
}

// pairRenames turns deletions and additions into renames. The result is sorted.
func (r *Repo) pairRenames(ctx context.Context, changes []Change) ([]Change, error) {
	p := renames{changes: changes, origin: map[int]int{}, moved: map[int]bool{}}
	p.pairIdentical()
	if deleted, added := p.unpaired(Deleted), p.unpaired(Added); len(deleted) > 0 && len(added) > 0 {
		prints := r.fingerprints(ctx, changes, slices.Concat(deleted, added))
		p.pairByName(prints)
		p.pairSimilar(prints)
	}
	paired := make([]Change, 0, len(changes)-len(p.moved))
	for i, change := range changes {
		if from, ok := p.origin[i]; ok {
			paired = append(paired, newChange(changes[from].Old, change.New))
		} else if !p.moved[i] {
			paired = append(paired, change)
		}
	}
	return paired, ctx.Err()
}

func (p *renames) pair(deleted, added int) { p.origin[added], p.moved[deleted] = deleted, true }

func (p *renames) free(i int) bool {
	_, paired := p.origin[i]
	return !paired && !p.moved[i]
}

// unpaired lists the regular files of a kind that have no partner yet.
func (p *renames) unpaired(kind ChangeKind) []int {
	var indexes []int
	for i, change := range p.changes {
		if change.Kind == kind && p.free(i) && change.only().Mode.IsFile() {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// only is the one entry of an addition or a deletion.
func (c Change) only() Entry { return cmp.Or(c.New, c.Old) }

func (p *renames) pairIdentical() {
	key := func(change Change, withName bool) Entry {
		entry := change.only()
		entry.Mode, entry.Path = entry.Mode&typeBits, ""
		if withName {
			entry.Path = path.Base(change.Path)
		}
		return entry
	}
	for _, withName := range []bool{true, false} {
		deleted := map[Entry][]int{}
		for i, change := range p.changes {
			if change.Kind == Deleted && p.free(i) {
				k := key(change, withName)
				deleted[k] = append(deleted[k], i)
			}
		}
		for i, change := range p.changes {
			if k := key(change, withName); change.Kind == Added && p.free(i) && len(deleted[k]) > 0 {
				p.pair(deleted[k][0], i)
				deleted[k] = deleted[k][1:]
			}
		}
	}
}

func (p *renames) pairByName(prints []fingerprint) {
	group := func(kind ChangeKind) map[string][]int {
		byName := map[string][]int{}
		for _, i := range p.unpaired(kind) {
			name := path.Base(p.changes[i].Path)
			byName[name] = append(byName[name], i)
		}
		return byName
	}
	deleted := group(Deleted)
	for name, added := range group(Added) {
		if from := deleted[name]; len(from) == 1 && len(added) == 1 && prints[from[0]].similarity(prints[added[0]]) >= similarEnoughForName {
			p.pair(from[0], added[0])
		}
	}
}

func (p *renames) pairSimilar(prints []fingerprint) {
	type match struct {
		deleted, added int
		score          float64
		otherName      int
	}
	var matches []match
	index := newChunkIndex(prints, p.unpaired(Deleted))
	for _, added := range p.unpaired(Added) {
		for _, deleted := range index.candidates(prints[added]) {
			if score := prints[deleted].similarity(prints[added]); score >= similarEnough {
				order := strings.Compare(path.Base(p.changes[deleted].Path), path.Base(p.changes[added].Path))
				matches = append(matches, match{deleted, added, score, order * order})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Or(cmp.Compare(b.score, a.score), a.otherName-b.otherName) })
	for _, m := range matches {
		if p.free(m.deleted) && p.free(m.added) {
			p.pair(m.deleted, m.added)
		}
	}
}

// fingerprints has an element for each change. A file that cannot be read has
// an empty one, and so stays a deletion or an addition.
func (r *Repo) fingerprints(ctx context.Context, changes []Change, wanted []int) []fingerprint {
	var ids []ID
	for _, i := range wanted {
		ids = appendFetchable(ids, changes[i].only())
	}
	r.prefetch(ctx, ids)
	prints := make([]fingerprint, len(changes))
	budget := int64(MaxRenameBytes)
	for _, i := range wanted {
		id := changes[i].only().ID
		if budget <= 0 || !r.store.Has(string(id)) {
			continue
		}
		if blob, err := r.read(ctx, id, plumbing.BlobObject, MaxFileBytes); err == nil && !blob.Sampled() {
			prints[i], budget = newFingerprint(blob.Data), budget-blob.Size
		}
	}
	return prints
}
