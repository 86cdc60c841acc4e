package filecontext

import (
	"context"
	"fmt"

	"mcp-review/internal/listing"
	"mcp-review/internal/snapshot"
	"mcp-review/internal/symbols"
	"mcp-review/servers/tool"
)

type listDirectoryArgs struct {
	Path   string `json:"path,omitempty"`
	Offset int    `json:"offset,omitempty"`
}

func listDirectory(_ context.Context, ws *tool.Workspace, args listDirectoryArgs) (string, error) {
	dir, err := tool.CleanPath(args.Path)
	if err != nil {
		return "", err
	}
	files, err := ws.Snapshot.Files(snapshot.Head)
	if err != nil {
		return "", err
	}
	if len(symbols.Under(files, dir)) == 0 {
		if dir == "." {
			return "No files.", nil
		}
		if entry, err := ws.Snapshot.Entry(snapshot.Head, dir); err == nil {
			return "", fmt.Errorf("%s is not a directory (%s): use read_file", listing.Path(dir), entry.Mode)
		}
		return "", ws.NotFound(snapshot.Head, dir)
	}
	return tool.Page(func(yield func(string) bool) {
		for name, held := range symbols.Children(files, dir) {
			entry := listing.Path(name)
			if name[len(name)-1] == '/' {
				entry += fmt.Sprintf(" (%d)", len(held))
			} else if !held[0].Mode.IsFile() {
				entry += fmt.Sprintf(" (%s)", held[0].Mode)
			}
			if !yield(entry) {
				return
			}
		}
	}, args.Offset)
}
