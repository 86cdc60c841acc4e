package ci

import (
	"context"
	"errors"
	"fmt"

	"mcp-review/internal/snapshot"
)

// history answers questions about the commits around an event. It keeps the first
// error and then answers with zero values, so that the range rules read as a table.
type history struct {
	*Event
	ctx  context.Context
	repo *snapshot.Repo
	head snapshot.Commit
	err  error
}

func (e *Event) history(ctx context.Context, repo *snapshot.Repo) *history {
	h := &history{Event: e, ctx: ctx, repo: repo}
	h.head = h.commit(e.Head)
	return h
}

func (h *history) commit(id snapshot.ID) (c snapshot.Commit) {
	if h.err == nil {
		c, h.err = h.repo.Commit(h.ctx, id)
	}
	return c
}

// exists is false only when the server says that the commit is gone. A server that
// cannot be asked is an error: it is no reason to review less.
func (h *history) exists(id snapshot.ID) bool {
	if id == "" || h.err != nil {
		return false
	}
	_, err := h.repo.Commit(h.ctx, id)
	if !errors.Is(err, snapshot.ErrGone) {
		h.err = err
	}
	return err == nil
}

// reaches reports whether ancestor is commit or lies in its history.
func (h *history) reaches(commit, ancestor snapshot.ID) (found bool) {
	if h.err == nil {
		found, h.err = h.repo.IsAncestor(h.ctx, ancestor, commit)
	}
	return found
}

// mergeBase with the head is empty, the empty tree, when the two share no history.
func (h *history) mergeBase(other snapshot.ID) (base snapshot.ID) {
	if h.err == nil && other != "" {
		base, h.err = h.repo.MergeBase(h.ctx, other, h.head.ID)
	}
	return base
}

// tip is empty when the server has no such branch.
func (h *history) tip(branch string) snapshot.ID {
	if h.err != nil {
		return ""
	}
	if branch == "" {
		h.err = errors.New("the event names no default branch")
		return ""
	}
	id, err := h.repo.RemoteRef(h.ctx, "refs/heads/"+branch)
	if err == nil || (errors.Is(err, snapshot.ErrNotFound) && h.Remote.URL != "") {
		return id
	}
	// A full clone needs no server.
	id, localErr := h.repo.Resolve(h.ctx, "refs/remotes/origin/"+branch)
	if localErr != nil {
		h.err = fmt.Errorf("branch %s: %w", branch, err)
	}
	return id
}

func (h *history) targetTip() snapshot.ID {
	if tip := h.tip(h.Target); tip != "" {
		return tip
	}
	if h.err == nil && h.TargetCommit == "" {
		h.err = fmt.Errorf("the target branch %s no longer exists", h.Target)
	}
	return h.TargetCommit
}

// beforeListedCommits is where the event's own list of commits starts. With no list, that is the last commit.
func (h *history) beforeListedCommits() snapshot.ID {
	if h.OldestPushed == "" {
		return firstParent(h.head)
	}
	return firstParent(h.commit(h.OldestPushed))
}

func firstParent(c snapshot.Commit) snapshot.ID {
	if len(c.Parents) == 0 {
		return ""
	}
	return c.Parents[0]
}
