package gitdiff

import (
	"context"
	"fmt"
	"strings"

	"mcp-review/internal/listing"
	"mcp-review/internal/snapshot"
	"mcp-review/servers/tool"
)

const (
	maxBlameLines   = 100
	maxBlameCommits = 5000
	maxSubject      = 120
)

type getBlameArgs struct {
	Path      string `json:"path"`
	StartLine int    `json:"start_line,omitempty"`
	EndLine   int    `json:"end_line,omitempty"`
}

func getBlame(ctx context.Context, ws *tool.Workspace, args getBlameArgs) (string, error) {
	text, err := ws.Read(snapshot.Head, args.Path)
	if err != nil {
		return "", err
	}
	asked, err := tool.LineRange(text, args.StartLine, args.EndLine)
	if err != nil || asked.Len() == 0 {
		return "No lines: the file is empty.", err
	}
	lines := snapshot.Span{Start: asked.Start, End: min(asked.End, asked.Start+maxBlameLines-1)}
	spans, err := ws.Snapshot.Blame(ctx, text.Path, lines, maxBlameCommits)
	if err != nil {
		return "", err
	}
	var b strings.Builder
	for _, span := range spans {
		origin := fmt.Sprintf("unknown: not committed, or older than the history at hand (at most %d commits are searched)", maxBlameCommits)
		if span.Known {
			origin = describeCommit(span.Commit) + ": " + listing.Clip(span.Commit.Subject(), maxSubject)
		}
		fmt.Fprintf(&b, "%d-%d  %s\n", span.Lines.Start, span.Lines.End, origin)
	}
	if lines.End < asked.End {
		fmt.Fprintf(&b, "[More follow: repeat with start_line=%d.]\n", lines.End+1)
	}
	return b.String(), nil
}
