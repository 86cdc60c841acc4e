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
	w, err := r.meet(ctx, a, b, false)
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
	w, err := r.meet(ctx, a, b, false)
	return err == nil && w.marks[w.base]&fromHead != 0, err
}

// between lists the commits of base..head, parents before their children.
func (r *Repo) between(ctx context.Context, base, head ID) ([]ID, error) {
	w, err := r.meet(ctx, base, head, true)
	if err != nil {
		return nil, err
	}
	var ordered []ID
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
		} else {
			stack, ordered = stack[:len(stack)-1], append(ordered, id)
		}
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
	base, head ID
	listing    bool // the head's own commits are wanted, not only the meeting point
	marks      map[ID]mark
	queue      newestFirst
	waiting    map[ID]bool // in the queue
	open       int         // how many of those are not behindBoth
	common     []ID
	holes      []ID // parents that this clone lacks
	roots      []ID
}

// meet walks, fetching deeper history until the answer cannot depend on more.
func (r *Repo) meet(ctx context.Context, base, head ID, listing bool) (*walk, error) {
	for depth := firstDepth; ; depth = min(depth*depthGrowth, maxDepth) {
		w := &walk{repo: r, listing: listing, marks: map[ID]mark{}, waiting: map[ID]bool{}}
		if err := w.run(ctx, base, head); err != nil {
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
	case len(w.marked(w.holes, fromHead)) > 0 || len(w.marked(w.roots, fromHead)) > 0:
		return false // a line of the head's has not met the base's
	}
	return len(w.marked(w.holes, fromBase)) == 0
}

func (w *walk) mergeBases() []ID {
	for _, end := range []ID{w.base, w.head} {
		if w.marks[end]&(fromBase|fromHead) == fromBase|fromHead {
			return []ID{end}
		}
	}
	return w.marked(w.common, fromBase|fromHead)
}

func (w *walk) run(ctx context.Context, base, head ID) (err error) {
	if w.head, err = w.start(ctx, head, fromHead); err != nil {
		return err
	}
	if base != "" {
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
	if m&behindBoth == 0 {
		w.open--
	}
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
		if old&behindBoth == 0 && m&behindBoth != 0 {
			w.open--
		}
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
		if (old|m)&behindBoth == 0 {
			w.open++
		}
	}
	return nil
}
