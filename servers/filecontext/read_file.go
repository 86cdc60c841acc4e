package filecontext

import (
	"context"
	"fmt"
	"strings"

	"mcp-review/internal/listing"
	"mcp-review/internal/snapshot"
	"mcp-review/servers/tool"
)

type readFileArgs struct {
	Path      string `json:"path"`
	StartLine int    `json:"start_line,omitempty"`
	EndLine   int    `json:"end_line,omitempty"`
	Side      string `json:"side,omitempty" enum:"head base" help:"base: before the change"`
}

func readFile(_ context.Context, ws *tool.Workspace, args readFileArgs) (string, error) {
	side := snapshot.Head
	if args.Side == "base" {
		side = snapshot.Base
	}
	text, err := ws.Read(side, args.Path)
	if err != nil {
		return "", err
	}
	span, err := tool.LineRange(text, args.StartLine, args.EndLine)
	if err != nil {
		return "", err
	}
	lines := numbered(text, span, tool.MaxResultBytes)
	if entry, err := ws.Snapshot.Entry(side, text.Path); err == nil && !entry.Mode.IsFile() {
		lines += fmt.Sprintf("[This is a %s. What it points to is not read.]\n", entry.Mode)
	}
	return lines, nil
}

// numbered shows as much of a span as fits. A long line is cut short, unless it is asked for alone.
func numbered(text *snapshot.Text, span snapshot.Span, budget int) string {
	var b strings.Builder
	fmt.Fprintf(&b, "### %s (%d lines)\n", listing.Path(text.Path), len(text.Lines))
	if span.Len() == 1 {
		return b.String() + fmt.Sprintf("%d  %s\n", span.Start, listing.Clip(text.Lines[span.Start-1], budget))
	}
	clipped := false
	for n := span.Start; n <= span.End; n++ {
		line := listing.Lines(text, snapshot.Span{Start: n, End: n})
		if b.Len()+len(line) > budget {
			fmt.Fprintf(&b, "[More follow: use read_file with start_line=%d.]\n", n)
			break
		}
		clipped = clipped || !strings.HasSuffix(line, text.Lines[n-1]+"\n")
		b.WriteString(line)
	}
	if clipped {
		b.WriteString("[To see more of a line that was cut, read that line alone.]\n")
	}
	return b.String()
}
