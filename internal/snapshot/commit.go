package snapshot

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
)

// commit is the part of a commit that walks need, and that is worth caching.
type commit struct {
	id, tree ID
	parents  []ID
	time     int64
}

// Commit reads a commit, or the commit behind an annotated tag.
func (r *Repo) Commit(ctx context.Context, id ID) (Commit, error) {
	c, _, err := r.parseCommit(ctx, id)
	return c, err
}

func (r *Repo) commit(ctx context.Context, id ID) (*commit, error) {
	if known, ok := r.commits.Load(id); ok {
		return known.(*commit), nil
	}
	full, tree, err := r.parseCommit(ctx, id)
	if err != nil {
		return nil, err
	}
	c := &commit{id: full.ID, tree: tree, parents: full.Parents, time: full.Time.Unix()}
	r.commits.Store(id, c)
	return c, nil
}

// parseCommit takes the parents from the object itself, so the edge of a
// shallow clone is never mistaken for a root. go-git's parser would cut SHA-256 ids short.
func (r *Repo) parseCommit(ctx context.Context, id ID) (c Commit, tree ID, err error) {
	if !r.isID(string(id)) {
		return c, "", fmt.Errorf("%q is not a full commit id", id)
	}
	object, err := r.readWhole(ctx, id, plumbing.CommitObject)
	if err != nil {
		return c, "", err
	}
	header, message, _ := strings.Cut(string(object.Data), "\n\n")
	c = Commit{ID: id, Message: strings.ToValidUTF8(message, "\uFFFD")}
	for line := range strings.SplitSeq(header, "\n") {
		switch key, value, _ := strings.Cut(line, " "); {
		case key == "object" && object.Type == plumbing.TagObject:
			return r.parseCommit(ctx, ID(value))
		case key == "tree" && tree == "":
			tree = ID(strings.Clone(value))
		case key == "parent" && c.Author == "":
			c.Parents = append(c.Parents, ID(strings.Clone(value)))
		case key == "author":
			name, _, _ := strings.Cut(value, "<")
			c.Author = strings.ToValidUTF8(strings.TrimSpace(name), "\uFFFD")
		case key == "committer":
			c.Time = signatureTime(value)
		}
	}
	if !r.isID(string(tree)) {
		return c, "", fmt.Errorf("commit %s is damaged: run git fsck", id.Short())
	}
	return c, tree, nil
}

func signatureTime(signature string) time.Time {
	stamp, _, _ := strings.Cut(strings.TrimSpace(signature[strings.LastIndexByte(signature, '>')+1:]), " ")
	seconds, _ := strconv.ParseInt(stamp, 10, 64) // git also takes a broken date as zero
	return time.Unix(seconds, 0).UTC()
}

func (r *Repo) isID(text string) bool { return len(text) == 2*r.dir.IDBytes && isHex(text) }

func isHex(text string) bool { return strings.Trim(text, "0123456789abcdef") == "" }

// ancestor reads a commit that a walk has come to. If it must be fetched, so
// are the commits behind it, to the given depth.
func (r *Repo) ancestor(ctx context.Context, id ID, depth int) (*commit, error) {
	if !r.hasCommit(id) {
		if err := r.fetchHistory(ctx, []ID{id}, depth); err != nil {
			return nil, r.missing(plumbing.CommitObject, id, err)
		}
	}
	return r.commit(ctx, id)
}

func (r *Repo) hasCommit(id ID) bool {
	_, known := r.commits.Load(id)
	return known || r.store.Has(string(id)) || r.store.Refresh() == nil && r.store.Has(string(id))
}

// treeOf returns a commit's tree; "" stands for no commit and for the empty tree.
func (r *Repo) treeOf(ctx context.Context, id ID) (ID, error) {
	if id == "" {
		return "", nil
	}
	c, err := r.commit(ctx, id)
	if err != nil {
		return "", err
	}
	return c.tree, nil
}

// newestFirst is a heap of commits. Among equal times, the first in is the first out.
type newestFirst struct {
	items []queued
	added int
}

type queued struct {
	*commit
	order int
}

func (q *newestFirst) Len() int      { return len(q.items) }
func (q *newestFirst) Swap(i, j int) { q.items[i], q.items[j] = q.items[j], q.items[i] }

func (q *newestFirst) Less(i, j int) bool {
	a, b := q.items[i], q.items[j]
	return a.time > b.time || a.time == b.time && a.order < b.order
}

func (q *newestFirst) Push(c any) {
	q.added++
	q.items = append(q.items, queued{c.(*commit), q.added})
}

func (q *newestFirst) Pop() any {
	last := q.items[len(q.items)-1]
	q.items = q.items[:len(q.items)-1]
	return last.commit
}
