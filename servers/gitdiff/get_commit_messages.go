package gitdiff

import (
	"context"
	"strings"

	"mcp-review/servers/tool"
)

func getCommitMessages(_ context.Context, ws *tool.Workspace, args pageArgs) (string, error) {
	commits := ws.Snapshot.Commits()
	if len(commits) == 0 {
		return "No commits: the change is staged, or the range is empty.", nil
	}
	return tool.Page(func(yield func(string) bool) {
		for _, commit := range commits {
			// Indented, a message cannot pass for the heading of another commit.
			message := "  " + strings.ReplaceAll(strings.TrimSpace(commit.Message), "\n", "\n  ")
			if !yield(describeCommit(commit) + "\n" + message) {
				return
			}
		}
	}, args.Offset)
}
