package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

const minShortID = 4

// unknownRevision is an ErrNotFound in words of its own.
type unknownRevision string

func (e unknownRevision) Error() string { return string(e) }
func (unknownRevision) Unwrap() error   { return ErrNotFound }

// Resolve returns the commit that a revision names, in git's spelling. Rare
// forms, such as the reflog's HEAD@{1}, are left to the git binary.
func (r *Repo) Resolve(ctx context.Context, revision string) (ID, error) {
	name, steps := revision, ""
	if i := strings.IndexAny(revision, "~^"); i >= 0 {
		name, steps = revision[:i], revision[i:]
	}
	for _, peel := range []string{"^{commit}", "^{}"} {
		steps = strings.ReplaceAll(steps, peel, "^0")
	}
	if strings.HasPrefix(revision, ":/") || strings.Contains(steps, "^{/") {
		name, steps = revision, ""
	}
	id, err := r.resolveName(ctx, name)
	if err != nil {
		return "", err
	}
	if id == "" || strings.Trim(steps, "~^0123456789") != "" {
		return "", r.unknown(revision, name)
	}
	c, err := r.commit(ctx, id)
	for err == nil && steps != "" {
		rest := strings.TrimLeft(steps[1:], "0123456789")
		count, badNumber := strconv.Atoi(cmp.Or(steps[1:len(steps)-len(rest)], "1"))
		if badNumber != nil {
			return "", r.unknown(revision, name)
		}
		if c, err = r.step(ctx, c, steps[0], count); c == nil && err == nil {
			return "", unknownRevision(fmt.Sprintf(
				"unknown revision %q: there is no such ancestor; git log --graph shows the history, and --last N stops at its start", revision))
		}
		steps = rest
	}
	if err != nil {
		return "", err
	}
	return c.id, nil
}

func (r *Repo) unknown(revision, name string) error {
	if head, _ := r.dir.Ref("HEAD"); head == "" && (name == "HEAD" || name == "@") {
		return unknownRevision("the current branch has no commits yet: commit first, or review the index with --staged")
	}
	return unknownRevision(fmt.Sprintf("unknown revision %q: check its spelling with git log, or run git fetch", revision))
}

// step takes ~count or ^count. It returns nil where history has no such commit.
func (r *Repo) step(ctx context.Context, c *commit, operator byte, count int) (_ *commit, err error) {
	parent, generations := 0, count
	if operator == '^' {
		parent, generations = count-1, min(count, 1)
	}
	for ; generations > 0 && err == nil; generations-- {
		if parent >= len(c.parents) {
			return nil, nil
		}
		c, err = r.ancestor(ctx, c.parents[parent], min(generations, maxDepth))
	}
	return c, err
}

// resolveName returns "" for a name that means nothing.
func (r *Repo) resolveName(ctx context.Context, name string) (ID, error) {
	lower := strings.ToLower(name)
	branch, selector, hasSelector := strings.Cut(name, "@{")
	switch {
	case name == "":
		return "", nil
	case name == "@":
		name = "HEAD"
	case r.isID(lower):
		if !r.canFetchHistory() && !r.dir.Shallow() && !r.hasCommit(ID(lower)) {
			return "", nil
		}
		return ID(lower), nil
	case strings.EqualFold(selector, "u}") || strings.EqualFold(selector, "upstream}"):
		return r.upstream(branch)
	case hasSelector || strings.HasPrefix(name, ":/") || strings.Contains(name, "^{/"):
		id, err := r.dir.RevParse(fmt.Sprintf("the revision %q", name), name)
		return ID(id), err
	}
	for _, rule := range plumbing.RefRevParseRules {
		if id, err := r.dir.Ref(fmt.Sprintf(rule, name)); id != "" || err != nil {
			return ID(id), err
		}
	}
	if i := strings.LastIndex(lower, "-g"); i > 0 { // as git describe prints it
		lower = lower[i+len("-g"):]
	}
	return r.expand(ctx, lower)
}

func (r *Repo) upstream(branch string) (ID, error) {
	if branch == "" || branch == "HEAD" || branch == "@" {
		branch = r.Branch()
	}
	ref := r.dir.Upstream(branch)
	if ref == "" {
		return "", unknownRevision(fmt.Sprintf("%q has no upstream branch: set one with git branch --set-upstream-to, or name the base",
			cmp.Or(branch, "HEAD")))
	}
	id, err := r.dir.Ref(ref)
	return ID(id), err
}

// expand finds the one commit that a short id can mean.
func (r *Repo) expand(ctx context.Context, prefix string) (ID, error) {
	if len(prefix) < minShortID || !isHex(prefix) {
		return "", nil
	}
	var found ID
	for _, id := range r.store.WithPrefix(prefix) {
		c, err := r.commit(ctx, ID(id))
		if err != nil {
			continue // a tree or a blob
		}
		if found != "" && found != c.id {
			return "", fmt.Errorf("the short id %s fits more than one commit: give more digits", prefix)
		}
		found = c.id
	}
	return found, ctx.Err()
}
