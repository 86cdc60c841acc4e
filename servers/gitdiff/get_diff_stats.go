package gitdiff

import (
	"context"
	"fmt"

	"mcp-review/internal/snapshot"
	"mcp-review/servers/tool"
)

func getDiffStats(_ context.Context, ws *tool.Workspace, args pageArgs) (string, error) {
	changes := ws.Snapshot.Changes()
	if len(changes) == 0 {
		return "No file changed.", nil
	}
	page, err := tool.Page(func(yield func(string) bool) {
		for _, change := range changes {
			if !yield(describeChange(change) + " " + lineCounts(ws, change)) {
				return
			}
		}
	}, args.Offset)
	return fmt.Sprintf("Changed files: %d\n%s", len(changes), page), err
}

func lineCounts(ws *tool.Workspace, change snapshot.Change) string {
	patch, err := ws.Snapshot.Patch(change.Path)
	if err != nil {
		return fmt.Sprintf("not counted: %q", err)
	}
	added, removed := 0, 0
	for _, hunk := range patch.Hunks {
		added += hunk.New.Len()
		removed += hunk.Old.Len()
	}
	return fmt.Sprintf("+%d -%d", added, removed)
}
