package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"
)

// ParseRange reads REV, A..B or A...B. Both dotted forms start at the merge
// base, and a missing end is HEAD. The empty spec is the last commit. A may be
// the empty tree, by which scripts name the start of history.
func (r *Repo) ParseRange(ctx context.Context, spec string) (Range, error) {
	if spec == "" {
		return r.Last(ctx, 1)
	}
	from, to, dotted := strings.Cut(spec, "..")
	if !dotted {
		id, err := r.Resolve(ctx, strings.TrimSuffix(spec, "^!"))
		if err != nil {
			return Range{}, err
		}
		return r.lastOf(ctx, id, 1, "the commit "+spec)
	}
	from, to = cmp.Or(from, "HEAD"), cmp.Or(strings.TrimPrefix(to, "."), "HEAD")
	head, err := r.Resolve(ctx, to)
	if err != nil {
		return Range{}, err
	}
	if ID(from) == emptyTreeSHA1 || ID(from) == emptyTreeSHA256 {
		return Range{Head: head, Reason: "all history up to " + to}, nil
	}
	start, err := r.Resolve(ctx, from)
	if err != nil {
		return Range{}, err
	}
	base, err := r.MergeBase(ctx, start, head)
	switch {
	case err != nil:
		return Range{}, err
	case base == "":
		return Range{}, fmt.Errorf("%q and %q have no history in common: name two related commits, or use --last N", from, to)
	case base == head && base != start:
		return Range{}, fmt.Errorf("the range %q is reversed, since %s is behind %s: did you mean %[2]s..%[3]s?", spec, to, from)
	case base != start:
		return Range{Base: base, Head: head, Reason: "the range " + spec + ", from its merge base"}, nil
	}
	return Range{Base: base, Head: head, Reason: "the range " + spec}, nil
}

// Last is the last n commits along first parents, or all if there are fewer.
func (r *Repo) Last(ctx context.Context, n int) (Range, error) {
	if n < 1 {
		return Range{}, fmt.Errorf("cannot review the last %d commits: give 1 or more", n)
	}
	head, err := r.Resolve(ctx, "HEAD")
	if err != nil {
		return Range{}, err
	}
	if n == 1 {
		return r.lastOf(ctx, head, n, "the last commit")
	}
	return r.lastOf(ctx, head, n, fmt.Sprintf("the last %d commits", n))
}

func (r *Repo) lastOf(ctx context.Context, head ID, n int, reason string) (Range, error) {
	c, err := r.commit(ctx, head)
	if err == nil {
		c, err = r.step(ctx, c, '~', n)
	}
	if err != nil {
		return Range{}, err
	}
	if c == nil {
		return Range{Head: head, Reason: reason + ", from the empty tree"}, nil
	}
	return Range{Base: c.id, Head: head, Reason: reason}, nil
}

// Since is what reached the current branch at or after the time: it starts at
// the first older commit along first parents.
func (r *Repo) Since(ctx context.Context, since time.Time) (Range, error) {
	head, err := r.Resolve(ctx, "HEAD")
	if err != nil {
		return Range{}, err
	}
	result := Range{Head: head, Reason: "commits since " + since.Format("2006-01-02 15:04 MST")}
	c, err := r.commit(ctx, head)
	for walked := 0; err == nil; walked++ {
		if c.time < since.Unix() {
			result.Base = c.id
			return result, nil
		}
		if len(c.parents) == 0 {
			return result, nil
		}
		c, err = r.ancestor(ctx, c.parents[0], min(max(walked*depthGrowth, firstDepth), maxDepth))
	}
	return Range{}, err
}
