package ci

import (
	"context"

	"mcp-review/internal/snapshot"
)

// Rules returns the commit whose configuration and instructions govern the review:
// one that the change under review did not write. It is empty in a first push.
func (e *Event) Rules(ctx context.Context, repo *snapshot.Repo) (snapshot.ID, error) {
	h := e.history(ctx, repo)
	rules := h.rules()
	if h.err != nil {
		return "", e.lacksHistory(h.err)
	}
	return rules, nil
}

func (h *history) rules() snapshot.ID {
	switch {
	case h.Deleted:
		return h.head.ID
	case h.Kind == PullRequest || h.Kind == MergeQueue:
		return h.targetTip()
	case !h.onDefaultBranch():
		return h.tip(h.DefaultBranch)
	case h.Kind != Push:
		// The branch's tip is itself under review.
		return firstParent(h.head)
	case h.Before == "" || h.hasBefore():
		return h.Before
	}
	return h.beforeListedCommits()
}

// hasBefore is false only after a force push: any other push keeps the old tip in its history.
func (h *history) hasBefore() bool {
	if h.FastForward {
		h.commit(h.Before)
		return h.err == nil
	}
	return h.exists(h.Before)
}
