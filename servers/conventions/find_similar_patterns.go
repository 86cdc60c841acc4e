package conventions

import (
	"context"
	"fmt"
	"strings"

	"mcp-review/internal/symbols"
	"mcp-review/servers/tool"
)

type findSimilarPatternsArgs struct {
	Pattern string `json:"pattern"`
	Regex   bool   `json:"regex,omitempty"`
	Path    string `json:"path,omitempty" help:"only this folder or glob"`
	Offset  int    `json:"offset,omitempty"`
}

func findSimilarPatterns(ctx context.Context, ws *tool.Workspace, args findSimilarPatternsArgs) (string, error) {
	compile := symbols.Literal
	none := fmt.Sprintf("No line matches %q%s.", args.Pattern, tool.InScope(args.Path))
	if args.Regex {
		compile = symbols.Regex
	} else if strings.ContainsAny(args.Pattern, `|\*+^$`) {
		none += " It was taken literally: set regex to true for a regular expression."
	}
	pattern, err := compile(args.Pattern)
	if err != nil {
		return "", err
	}
	want, err := ws.Scope(args.Path)
	if err != nil {
		return "", err
	}
	results, err := ws.Symbols.Search(ctx, pattern, want)
	if err != nil {
		return "", err
	}
	return tool.Matches(ctx, results, args.Offset, none, tool.MatchLine)
}
