package gitdiff

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"mcp-review/internal/listing"
	"mcp-review/internal/snapshot"
	"mcp-review/internal/symbols"
	"mcp-review/servers/tool"
)

const contextLines = 3

type getDiffArgs struct {
	Path   string `json:"path,omitempty"`
	Offset int    `json:"offset,omitempty"`
}

func getDiff(_ context.Context, ws *tool.Workspace, args getDiffArgs) (string, error) {
	scope, err := tool.CleanPath(args.Path)
	if err != nil {
		return "", err
	}
	changes := slices.DeleteFunc(slices.Clone(ws.Snapshot.Changes()), func(change snapshot.Change) bool {
		return !symbols.Within(change.Path, scope) && change.OldPath != scope
	})
	if len(changes) == 0 {
		return fmt.Sprintf("No change touches %s. get_diff_stats lists the changed files.", listing.Path(scope)), nil
	}
	return tool.Page(func(yield func(string) bool) {
		for _, change := range changes {
			for line := range strings.Lines("### " + describeChange(change) + "\n" + diffOf(ws, change)) {
				if !yield(line) {
					return
				}
			}
		}
	}, args.Offset)
}

func diffOf(ws *tool.Workspace, change snapshot.Change) string {
	patch, err := ws.Snapshot.Patch(change.Path)
	if err != nil {
		return fmt.Sprintf("[Not shown: %q]\n", err)
	}
	diff := listing.Diff(patch, contextLines)
	if len(patch.Notes) > 0 {
		return "[" + strings.Join(patch.Notes, "; ") + "]\n" + diff
	}
	return diff
}
