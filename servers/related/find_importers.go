package related

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"mcp-review/internal/listing"
	"mcp-review/internal/snapshot"
	"mcp-review/internal/symbols"
	"mcp-review/internal/syntax"
	"mcp-review/servers/tool"
)

// usedWithoutImport says how a file can be in use although nothing imports it.
var usedWithoutImport = map[string]string{
	syntax.FamilyGo:   "Files of the same package need no import: use find_references.",
	syntax.FamilyC:    "Code is linked without an include: use find_references.",
	syntax.FamilyRuby: "An autoloaded constant needs no require: use find_references.",
	syntax.FamilyRust: "A re-exported item is imported from the module that re-exports it: use find_references.",
}

func findImporters(ctx context.Context, ws *tool.Workspace, args fileArgs) (string, error) {
	target, err := importTarget(ws, args.Path)
	if err != nil {
		return "", err
	}
	results, err := ws.Symbols.Importers(ctx, target, func(string) bool { return true })
	if err != nil {
		return "", err
	}
	page, err := tool.Matches(ctx, results, args.Offset, fmt.Sprintf("No file imports %s.", listing.Path(args.Path)), tool.MatchLine)
	if note, ok := usedWithoutImport[syntax.FamilyOf(target)]; ok {
		page += "[" + note + "]\n"
	}
	return page, err
}

// importTarget returns the file that an argument names, or the one that stands for a package's folder.
func importTarget(ws *tool.Workspace, argument string) (string, error) {
	file, err := tool.CleanPath(argument)
	if err != nil {
		return "", err
	}
	files, err := ws.Snapshot.Files(snapshot.Head)
	if err != nil {
		return "", err
	}
	if len(symbols.Under(files, file)) == 0 {
		if _, err := ws.Snapshot.Entry(snapshot.Head, file); err != nil && !ws.Symbols.Removed(file) {
			return "", ws.NotFound(snapshot.Head, file)
		}
		return file, nil
	}
	for name, entries := range symbols.Children(files, file) {
		isEntry := slices.Contains([]string{"index", "__init__", "mod", "lib"}, strings.TrimSuffix(name, path.Ext(name)))
		if family := syntax.FamilyOf(name); isEntry && family != "" || family == syntax.FamilyGo && !strings.HasSuffix(name, "_test.go") {
			return entries[0].Path, nil
		}
	}
	return "", fmt.Errorf("%s is not a package with an entry file: name one of its files", listing.Path(file))
}
