package filecontext

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"mcp-review/internal/snapshot"
	"mcp-review/internal/syntax"
	"mcp-review/servers/tool"
)

const (
	maxRelatedFiles = 15
	maxExports      = 40
	maxFileBytes    = 8 << 10
)

type getFileContextArgs struct {
	Path string `json:"path"`
}

func getFileContext(ctx context.Context, ws *tool.Workspace, args getFileContextArgs) (string, error) {
	text, err := ws.Read(snapshot.Head, args.Path)
	if err != nil {
		return "", err
	}
	importers, err := describeImporters(ctx, ws, text.Path)
	if err != nil {
		return "", err
	}
	var b strings.Builder
	b.WriteString("Imported by: " + importers)
	b.WriteString("Tests named after it: " + pathsOrNone(ws.Symbols.Tests(text.Path)) + "\n")
	if exports, parsed := ws.Exports(text); parsed {
		b.WriteString("Imports from this repository: " + pathsOrNone(importsOf(ws, text.Path)) + "\n")
		if len(exports) > maxExports {
			exports = append(exports[:maxExports], fmt.Sprintf("[%d more: use find_exports with offset=%d.]", len(exports)-maxExports, maxExports))
		}
		if len(exports) == 0 {
			exports = []string{"none"}
		}
		b.WriteString("Exports:\n" + strings.Join(exports, "\n") + "\n")
	}
	return b.String() + numbered(text, snapshot.Span{Start: 1, End: len(text.Lines)}, maxFileBytes), nil
}

func describeImporters(ctx context.Context, ws *tool.Workspace, file string) (string, error) {
	results, err := ws.Symbols.Importers(ctx, file, func(string) bool { return true })
	if err != nil {
		return "", err
	}
	var importers []string
	more := ""
	for match := range results.Matches {
		if len(importers) == maxRelatedFiles {
			more = " [More: use find_importers.]"
			break
		}
		importers = slices.Compact(append(importers, match.Text.Path))
	}
	return pathsOrNone(importers) + more + "\n" + tool.Gaps(results), ctx.Err()
}

// importsOf names a Go package once, by its folder.
func importsOf(ws *tool.Workspace, file string) []string {
	imports := ws.Symbols.Imports(file)
	if syntax.FamilyOf(file) == syntax.FamilyGo {
		for i := range imports {
			imports[i] = path.Dir(imports[i]) + "/"
		}
	}
	return slices.Compact(imports)
}

func pathsOrNone(paths []string) string {
	if len(paths) == 0 {
		return "none"
	}
	return tool.Paths(paths, maxRelatedFiles)
}
