package snapshot

import (
	"container/heap"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
)

const (
	firstDepth  = 8 // of history fetched for a walk
	depthGrowth = 4
	maxDepth    = 1 << 14
	// clockSlop is how many commits a walk goes on for, in case their dates lie.
	clockSlop = 8
)

// MergeBase returns the best common ancestor, or "" if there is none.
func (r *Repo) MergeBase(ctx context.Context, a, b ID) (ID, error) {
	w, err := r.meet(ctx, b, false, a)
	if err != nil {
		return "", err
	}
	bases := w.mergeBases()
	if len(bases) == 0 {
		return "", nil
	}
	// Where dates lie, a candidate can be the ancestor of a later one.
	best := bases[0]
	for _, other := range bases[1:] {
		if behind, err := r.IsAncestor(ctx, best, other); err != nil {
			return "", err
		} else if behind {
			best = other
		}
	}
	return best, nil
}

// IsAncestor reports whether a is b or one of its ancestors.
func (r *Repo) IsAncestor(ctx context.Context, a, b ID) (bool, error) {
	w, err := r.meet(ctx, b, false, a)
	return err == nil && w.marks[w.base]&fromHead != 0, err
}

// NewCommits lists the commits that head has and none of known has, parents
// first. What in known is not a commit of this clone, or its tag, is ignored.
func (r *Repo) NewCommits(ctx context.Context, head ID, known []ID) ([]Commit, error) {
	return r.between(ctx, head, slices.DeleteFunc(slices.Clone(known), func(id ID) bool {
		_, err := r.commit(withFetchLimit(ctx, 0), id)
		return err != nil
	})...)
}

func (r *Repo) between(ctx context.Context, head ID, bases ...ID) ([]Commit, error) {
	w, err := r.meet(ctx, head, true, bases...)
	if err != nil {
		return nil, err
	}
	var ordered []Commit
	entered := map[ID]bool{}
	for stack := []ID{w.head}; len(stack) > 0 && w.marks[w.head] == fromHead; {
		id := stack[len(stack)-1]
		entered[id] = true
		c, err := r.commit(ctx, id)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(c.parents, func(p ID) bool { return w.marks[p] == fromHead && !entered[p] }); i >= 0 {
			stack = append(stack, c.parents[i])
			continue
		}
		full, err := r.Commit(ctx, id)
		if err != nil {
			return nil, err
		}
		stack, ordered = stack[:len(stack)-1], append(ordered, full)
	}
	return ordered, nil
}

type mark uint8

const (
	fromBase mark = 1 << iota
	fromHead
	behindBoth // an ancestor of a common ancestor
)

// walk marks the ancestors of two commits, newest first, until their lines meet.
type walk struct {
	repo       *Repo
	base, head ID   // the last base, if there are several
	listing    bool // the head's own commits are wanted, not only the meeting point
	marks      map[ID]mark
	queue      newestFirst
	waiting    map[ID]bool // in the queue
	open       int         // how many of those the answer depends on
	common     []ID
	holes      []ID // parents that this clone lacks
	roots      []ID
}

// meet walks, fetching deeper history until the answer cannot depend on more.
func (r *Repo) meet(ctx context.Context, head ID, listing bool, bases ...ID) (*walk, error) {
	for depth := firstDepth; ; depth = min(depth*depthGrowth, maxDepth) {
		w := &walk{repo: r, listing: listing, marks: map[ID]mark{}, waiting: map[ID]bool{}}
		if err := w.run(ctx, head, bases); err != nil {
			return nil, err
		}
		if w.settled() {
			return w, nil
		}
		wanted := w.holes
		if own := w.marked(w.holes, fromHead); depth == firstDepth && len(own) > 0 {
			wanted = own // most often the base is a few commits behind the head
		}
		if err := r.fetchHistory(ctx, wanted, depth); err != nil {
			return nil, r.missing(plumbing.CommitObject, wanted[0], err)
		}
	}
}

func (w *walk) marked(ids []ID, m mark) []ID {
	return slices.DeleteFunc(slices.Clone(ids), func(id ID) bool { return w.marks[id] != m })
}

// settled reports whether the holes leave the answer alone.
func (w *walk) settled() bool {
	switch {
	case len(w.holes) == 0 || w.marks[w.head]&fromBase != 0:
		return true
	case !w.listing && w.marks[w.base]&fromHead != 0:
		return true
	case len(w.marked(w.holes, fromHead)) > 0:
		return false
	case w.listing && !w.repo.canFetchHistory():
		return true // at worst, the list has commits that the base has too
	}
	return len(w.marked(w.roots, fromHead)) == 0 && len(w.marked(w.holes, fromBase)) == 0
}

func (w *walk) mergeBases() []ID {
	for _, end := range []ID{w.base, w.head} {
		if w.marks[end]&(fromBase|fromHead) == fromBase|fromHead {
			return []ID{end}
		}
	}
	return w.marked(w.common, fromBase|fromHead)
}

// weight is 1 for the marks that keep the walk going.
func (w *walk) weight(m mark) int {
	if m == fromHead || !w.listing && m&behindBoth == 0 {
		return 1
	}
	return 0
}

func (w *walk) run(ctx context.Context, head ID, bases []ID) (err error) {
	if w.head, err = w.start(ctx, head, fromHead); err != nil {
		return err
	}
	for _, base := range bases {
		if base == "" {
			continue // the empty tree
		}
		if w.base, err = w.start(ctx, base, fromBase); err != nil {
			return err
		}
	}
	oldestOwn, own := int64(math.MaxInt64), 0
	for slop := clockSlop; w.queue.Len() > 0; {
		if w.open == 0 && w.queue.items[0].time < oldestOwn {
			if slop--; slop < 0 || !w.listing {
				break
			}
		}
		c := heap.Pop(&w.queue).(*commit)
		if w.listing && w.marks[c.id] == fromHead {
			if oldestOwn, own = min(oldestOwn, c.time), own+1; own > MaxCommits {
				return fmt.Errorf("the range is %w: it has over %d commits, so review a shorter one", ErrTooLarge, MaxCommits)
			}
		}
		if err := w.visit(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

func (w *walk) start(ctx context.Context, id ID, m mark) (ID, error) {
	if id == "" {
		return "", errors.New("no commit was named")
	}
	c, err := w.repo.commit(ctx, id)
	if err != nil {
		return "", err
	}
	return c.id, w.mark(ctx, c.id, m)
}

func (w *walk) visit(ctx context.Context, c *commit) error {
	delete(w.waiting, c.id)
	m := w.marks[c.id]
	w.open -= w.weight(m)
	if m == fromBase|fromHead {
		w.common = append(w.common, c.id)
		m |= behindBoth
	}
	if len(c.parents) == 0 {
		w.roots = append(w.roots, c.id)
	}
	for _, parent := range c.parents {
		if err := w.mark(ctx, parent, m); err != nil {
			return err
		}
	}
	return nil
}

func (w *walk) mark(ctx context.Context, id ID, m mark) error {
	old := w.marks[id]
	w.marks[id] |= m
	switch {
	case old|m == old:
	case w.waiting[id]:
		w.open += w.weight(old|m) - w.weight(old)
	case !w.repo.hasCommit(id):
		if old == 0 {
			w.holes = append(w.holes, id)
		}
	default:
		c, err := w.repo.commit(ctx, id)
		if err != nil {
			return err
		}
		heap.Push(&w.queue, c)
		w.waiting[id] = true
		w.open += w.weight(old | m)
	}
	return nil
}
