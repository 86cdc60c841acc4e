package ci

import (
	"context"
	"fmt"

	"mcp-review/internal/snapshot"
)

// Choice is the range for an event. Base equals Head when there is nothing to review.
type Choice struct {
	Range snapshot.Range
	// Rewritten marks a force push or a rewind, by this event or by one whose run never happened.
	Rewritten bool
	// Incomplete says why the range may be short, and is empty when it is whole.
	Incomplete string
}

// Choose picks the range to review. checkpoint is the last reviewed commit of the
// branch, or empty. History that cannot be had is an error, never a smaller range.
func (e *Event) Choose(ctx context.Context, repo *snapshot.Repo, checkpoint snapshot.ID) (Choice, error) {
	if e.Kind == Other {
		return Choice{}, fmt.Errorf("a %s event implies no range of commits: give one with the range option", e.Name)
	}
	h := e.history(ctx, repo)
	choice := h.choose(checkpoint)
	choice.Range.Head, choice.Range.Rules = h.head.ID, h.rules()
	if h.err != nil {
		return Choice{}, e.lacksHistory(h.err)
	}
	return choice, nil
}

func from(base snapshot.ID, reason string) Choice {
	return Choice{Range: snapshot.Range{Base: base, Reason: reason}}
}

func (c Choice) rewritten() Choice {
	c.Rewritten = true
	return c
}

func (h *history) choose(checkpoint snapshot.ID) Choice {
	switch {
	case h.Deleted:
		return from(h.head.ID, "deletion of a branch or tag")
	case h.Kind == PullRequest:
		return h.pullRequest()
	case h.Kind == MergeQueue:
		return from(h.mergeBase(h.TargetCommit), "merge queue, from the merge base with "+h.Target)
	case h.Kind == Manual:
		return h.manual(checkpoint)
	case h.Branch == "":
		return h.fromDefaultBranch("tag")
	case h.Before == "" && h.onDefaultBranch():
		return firstPush()
	case h.Before == "":
		return h.fromDefaultBranch("new branch")
	case h.hasBefore() && h.reaches(h.head.ID, h.Before):
		return h.fastForward(checkpoint)
	case h.onDefaultBranch():
		return h.forcedDefaultBranch(checkpoint).rewritten()
	}
	return h.fromDefaultBranch("force push").rewritten()
}

func firstPush() Choice { return from("", "first push, from the empty tree") }

func (h *history) fromDefaultBranch(what string) Choice {
	tip := h.tip(h.DefaultBranch)
	if tip == "" {
		return firstPush()
	}
	switch base := h.mergeBase(tip); base {
	case "":
		return from("", what+" that shares no history with "+h.DefaultBranch+", from the empty tree")
	case h.head.ID:
		return from(base, what+" on a commit that is already on "+h.DefaultBranch)
	default:
		return from(base, what+", from the merge base with "+h.DefaultBranch)
	}
}

func (h *history) pullRequest() Choice {
	base := h.mergeBase(h.targetTip())
	if base == h.head.ID && h.TargetCommit != "" {
		// The request has been merged since, and a rerun must not come out empty.
		base = h.mergeBase(h.TargetCommit)
	}
	return from(base, "pull or merge request, from the merge base with "+h.Target)
}

func (h *history) fastForward(checkpoint snapshot.ID) Choice {
	push := from(h.Before, "push")
	switch {
	case checkpoint == "" || checkpoint == h.Before || checkpoint == h.head.ID:
	case !h.exists(checkpoint):
		return h.lostCheckpoint(push, checkpoint)
	case h.reaches(h.Before, checkpoint):
		push = from(checkpoint, "push, widened back to the last reviewed commit")
	case h.reaches(checkpoint, h.head.ID):
		// A later push overtook this one.
	case !h.reaches(checkpoint, h.Before) || !h.reaches(h.head.ID, checkpoint):
		return h.missedForcePush(checkpoint)
	}
	return h.withoutDefaultBranchWork(push, "push")
}

// withoutDefaultBranchWork keeps a branch from being charged with commits that it merged in.
func (h *history) withoutDefaultBranchWork(choice Choice, what string) Choice {
	if h.onDefaultBranch() {
		return choice
	}
	if base := h.mergeBase(h.tip(h.DefaultBranch)); base != "" && !h.reaches(choice.Range.Base, base) {
		choice.Range = from(base, what+" that brings in "+h.DefaultBranch+", from the merge base with it").Range
	}
	return choice
}

func (h *history) forcedDefaultBranch(checkpoint snapshot.ID) Choice {
	hasBefore := h.hasBefore()
	// The checkpoint stands in for an old tip that is gone, or that was never reviewed itself.
	if checkpoint != h.Before && h.exists(checkpoint) && (!hasBefore || !h.reaches(checkpoint, h.head.ID)) {
		return from(checkpoint, "force push, the last reviewed tree against the new tip's")
	}
	if hasBefore {
		return from(h.Before, "force push, the old tip's tree against the new one's")
	}
	choice := from(h.beforeListedCommits(), "force push, the commits that the event names")
	choice.Incomplete = fmt.Sprintf("the tip before this force push, %s, is gone from the server, "+
		"so the push may have changed more than was reviewed: review a wider range by hand", h.Before.Short())
	return choice
}

func (h *history) manual(checkpoint snapshot.ID) Choice {
	const what = "manual or scheduled run"
	last := from(firstParent(h.head), what+", the last commit")
	switch {
	case checkpoint == "":
		return last
	case !h.exists(checkpoint):
		return h.lostCheckpoint(last, checkpoint)
	case h.reaches(h.head.ID, checkpoint):
		return h.withoutDefaultBranchWork(from(checkpoint, what+", from the last reviewed commit"), what)
	case h.reaches(checkpoint, h.head.ID):
		return last
	}
	return h.missedForcePush(checkpoint)
}

// missedForcePush catches up with a force push whose own run never happened.
func (h *history) missedForcePush(checkpoint snapshot.ID) Choice {
	const what = "history rewritten since the last review"
	if h.onDefaultBranch() {
		return from(checkpoint, what+", the last reviewed tree against the new tip's").rewritten()
	}
	return h.fromDefaultBranch(what).rewritten()
}

func (h *history) lostCheckpoint(fallback Choice, checkpoint snapshot.ID) Choice {
	if !h.onDefaultBranch() {
		return h.missedForcePush(checkpoint)
	}
	fallback.Incomplete = fmt.Sprintf("the last reviewed commit, %s, is gone from the server, "+
		"so a force push may have gone unreviewed: review a wider range by hand", checkpoint.Short())
	return fallback.rewritten()
}
