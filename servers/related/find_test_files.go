package related

import (
	"cmp"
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

func findTestFiles(ctx context.Context, ws *tool.Workspace, args fileArgs) (string, error) {
	text, err := ws.Read(snapshot.Head, args.Path)
	if err != nil {
		return "", err
	}
	var entries []string
	seen := map[string]bool{}
	add := func(file, why string) {
		if !seen[file] {
			seen[file] = true
			entries = append(entries, listing.Path(file)+" ("+why+")")
		}
	}
	for _, d := range ws.Syntax.Parse(text).Decls {
		if d.Kind == syntax.Module && strings.HasPrefix(d.Name, "test") {
			add(text.Path, fmt.Sprintf("its own tests, lines %d-%d", d.Span.Start, d.Span.End))
		}
	}
	for _, file := range ws.Symbols.Tests(text.Path) {
		add(file, "named after it")
	}
	if syntax.FamilyOf(text.Path) == syntax.FamilyGo {
		files, _ := ws.Snapshot.Files(snapshot.Head) // the search below reports the same error
		for name, held := range symbols.Children(files, path.Dir(text.Path)) {
			if strings.HasSuffix(name, "_test.go") {
				add(held[0].Path, "same package")
			}
		}
	}
	importers, err := ws.Symbols.Importers(ctx, text.Path, syntax.IsTest)
	if err != nil {
		return "", err
	}
	count := 0
	for match := range importers.Matches {
		if count++; count > tool.MaxMatches {
			entries = append(entries, "[More tests import it: use find_importers.]")
			break
		}
		add(match.Text.Path, "imports it")
	}
	page, err := tool.Page(slices.Values(entries), args.Offset)
	if page == "" {
		page = fmt.Sprintf("No test is named after %s or imports it. find_references shows the tests that use a name.\n", listing.Path(text.Path))
	}
	return page + tool.Gaps(importers), cmp.Or(err, ctx.Err())
}
