package related

import (
	"context"
	"fmt"
	"strings"

	"mcp-review/internal/listing"
	"mcp-review/internal/snapshot"
	"mcp-review/internal/symbols"
	"mcp-review/servers/tool"
)

// The first few declarations come with their code, which saves the model a
// request. The others come with their signatures.
const (
	definitionsWithCode = 3
	maxDefinitionLines  = 60
	maxSignatureLines   = 5
	maxDefinitionBytes  = 4 << 10
)

func findDefinition(ctx context.Context, ws *tool.Workspace, args nameArgs) (string, error) {
	want, err := ws.Scope(args.Path)
	if err != nil {
		return "", err
	}
	results, err := ws.Symbols.Definitions(ctx, args.Name, want)
	if err != nil {
		return "", err
	}
	for range results.Matches {
		shown := 0
		return tool.Matches(ctx, results, args.Offset, "", func(match symbols.Match) string {
			shown++
			return showDefinition(match, shown <= definitionsWithCode)
		})
	}
	// A local, a name made by a macro, or one in a language with no grammar is still worth showing.
	references, err := findReferences(ctx, ws, args)
	if err != nil || strings.HasPrefix(references, "No ") {
		return references, err
	}
	return "No declaration was recognised: it may be local, generated or from a dependency. The word occurs here:\n" + references + tool.Gaps(results), nil
}

func showDefinition(match symbols.Match, withCode bool) string {
	d := match.Decl
	span, limit := d.Signature, maxSignatureLines
	if withCode {
		// A long doc comment must not crowd out the code.
		span, limit = snapshot.Span{Start: max(d.Span.Start, d.Signature.Start-maxDefinitionLines/3), End: d.Span.End}, maxDefinitionLines
	}
	span.End = min(span.End, span.Start+limit-1)
	heading := fmt.Sprintf("@@ %s %s, lines %d-%d", d.Kind, tool.DeclName(d), d.Span.Start, d.Span.End)
	if span != d.Span {
		heading += " (read_file has the rest)"
	}
	return heading + "\n" + strings.TrimSuffix(listing.Clip(listing.Lines(match.Text, span), maxDefinitionBytes), "\n") + "\n"
}
