package related

import (
	"context"
	"fmt"
	"slices"

	"mcp-review/internal/listing"
	"mcp-review/internal/snapshot"
	"mcp-review/servers/tool"
)

func findExports(_ context.Context, ws *tool.Workspace, args fileArgs) (string, error) {
	text, err := ws.Read(snapshot.Head, args.Path)
	if err != nil {
		return "", err
	}
	exports, parsed := ws.Exports(text)
	if !parsed {
		return "", fmt.Errorf("%s has no grammar, or is too large to parse: use read_file", listing.Path(text.Path))
	}
	if len(exports) == 0 {
		return fmt.Sprintf("No exports in %s.", listing.Path(text.Path)), nil
	}
	return tool.Page(slices.Values(exports), args.Offset)
}
