package review

import (
	"fmt"
	"slices"
	"strings"

	"mcp-review/internal/listing"
	"mcp-review/internal/snapshot"
)

const (
	maxIntentBytes  = 4000
	minMessageBytes = 120
)

// intent gives the commit messages; with narrow set, only of commits that touch paths.
// It names no commit id, so that a rebase does not change the question.
func (e *Engine) intent(paths []string, narrow bool) string {
	commits := e.source.Snapshot.Commits()
	if narrow && len(commits) > 1 {
		commits = slices.DeleteFunc(slices.Clone(commits), func(c snapshot.Commit) bool { return !e.touches(c, paths) })
	}
	if len(commits) == 0 {
		return ""
	}
	var messages []string
	if extra := len(commits) - maxIntentBytes/minMessageBytes; extra > 0 {
		commits = commits[extra:]
		messages = append(messages, fmt.Sprintf("[%d earlier commits: see get_commit_messages]", extra))
	}
	room := maxIntentBytes
	for i, c := range commits {
		message := listing.Clip(strings.TrimSpace(c.Message), max(room/(len(commits)-i), minMessageBytes))
		messages, room = append(messages, message), room-len(message)
	}
	var b strings.Builder
	section(&b, "Commit messages, oldest first", listing.Fence(strings.Join(messages, "\n---\n")))
	return b.String()
}

func (e *Engine) touches(c snapshot.Commit, paths []string) bool {
	changes, err := e.source.Snapshot.CommitChanges(c)
	return err != nil || slices.ContainsFunc(changes, func(change snapshot.Change) bool { return slices.Contains(paths, change.Path) })
}
