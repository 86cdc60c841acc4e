package related

import (
	"context"
	"fmt"

	"mcp-review/servers/tool"
)

func findReferences(ctx context.Context, ws *tool.Workspace, args nameArgs) (string, error) {
	want, err := ws.Scope(args.Path)
	if err != nil {
		return "", err
	}
	results, err := ws.Symbols.References(ctx, args.Name, want)
	if err != nil {
		return "", err
	}
	return tool.Matches(ctx, results, args.Offset, fmt.Sprintf("No line holds the word %q%s.", args.Name, tool.InScope(args.Path)), tool.MatchLine)
}
