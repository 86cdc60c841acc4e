package related

import (
	"context"
	"errors"
	"fmt"

	"mcp-review/internal/listing"
	"mcp-review/internal/snapshot"
	"mcp-review/internal/symbols"
	"mcp-review/servers/tool"
)

// changeContextArgs offers a model the paths alone; the engine also names pieces and a budget.
type changeContextArgs struct {
	Paths []string `json:"paths,omitempty" help:"changed files; default all"`
	listing.ContextRequest
}

func getChangeContext(ctx context.Context, ws *tool.Workspace, args changeContextArgs) (listing.Context, string, error) {
	request, err := args.request(ws.Snapshot)
	if err != nil {
		return listing.Context{}, "", err
	}
	found, err := ws.Evidence.For(ctx, request)
	if err != nil {
		return listing.Context{}, "", err
	}
	text := listing.Excerpts(func(path string) (*snapshot.Text, error) { return ws.Snapshot.Text(snapshot.Head, path) }, found.Excerpts)
	if text == "" {
		text = "No unchanged code was found to bear on the change.\n"
	}
	for _, note := range found.LeftOut {
		text += "[" + note + "]\n"
	}
	return found, text, nil
}

func (args changeContextArgs) request(snap *snapshot.Snapshot) (listing.ContextRequest, error) {
	request, paths := args.ContextRequest, args.Paths
	if request.Budget < 0 || request.ContextLines < 0 {
		return request, errors.New("budget and context_lines cannot be negative")
	}
	whole := len(paths) == 0 && len(request.Pieces) == 0
	if whole {
		paths = []string{"."}
	}
	for _, argument := range paths {
		scope, err := tool.CleanPath(argument)
		if err != nil {
			return request, err
		}
		before := len(request.Pieces)
		for _, change := range snap.Changes() {
			if scope == "." || symbols.Within(change.Path, scope) || change.OldPath == scope {
				request.Pieces = append(request.Pieces, listing.Piece{Path: change.Path})
			}
		}
		if len(request.Pieces) == before && !whole {
			return request, fmt.Errorf("%s is not part of the change: get_diff_stats lists the changed files", listing.Path(argument))
		}
	}
	return request, nil
}
