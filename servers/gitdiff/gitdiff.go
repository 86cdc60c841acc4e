// Package gitdiff is the git-diff server: what the range changed, and who wrote a line.
package gitdiff

import (
	"mcp-review/internal/listing"
	"mcp-review/internal/snapshot"
	"mcp-review/servers/tool"
)

// Tools returns the server's tools.
func Tools() []tool.Tool {
	return []tool.Tool{
		tool.New("get_diff", "Numbered diff of a changed file or folder (default: all).", getDiff),
		tool.New("get_diff_stats", "Changed files, with lines added and removed.", getDiffStats),
		tool.New("get_commit_messages", "Messages of the commits under review.", getCommitMessages),
		tool.New("get_blame", "The commits that last wrote these lines.", getBlame),
	}
}

type pageArgs struct {
	Offset int `json:"offset,omitempty"`
}

func describeChange(change snapshot.Change) string {
	kind := string(change.Kind)
	if change.Kind == snapshot.Renamed {
		kind += " from " + listing.Path(change.OldPath)
	}
	return listing.Path(change.Path) + " (" + kind + ")"
}

func describeCommit(commit snapshot.Commit) string {
	const maxAuthor = 100
	return commit.ID.Short() + " " + commit.Time.UTC().Format("2006-01-02") + " " + listing.Clip(commit.Author, maxAuthor)
}
