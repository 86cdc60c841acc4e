package tool

import (
	"fmt"
	"strings"

	"mcp-review/internal/listing"
	"mcp-review/internal/snapshot"
)

// Exports lists what a file offers to others, one entry each: its lines, and its signature.
func (ws *Workspace) Exports(text *snapshot.Text) (entries []string, parsed bool) {
	outline := ws.Syntax.Parse(text)
	var last snapshot.Span
	add := func(span, signature snapshot.Span) {
		if signature == last { // several names on one line
			return
		}
		last = signature
		code := strings.Join(strings.Fields(strings.Join(text.Slice(signature), " ")), " ")
		lines := fmt.Sprint(span.Start)
		if span.Len() > 1 {
			lines += fmt.Sprint("-", span.End)
		}
		entries = append(entries, lines+"  "+listing.Clip(strings.TrimSuffix(code, " {"), 2*maxMatchBytes))
	}
	for _, d := range outline.Decls {
		if d.Exported {
			add(d.Span, d.Signature)
		}
	}
	for _, span := range outline.ExportLines {
		add(span, span)
	}
	return entries, outline.Parsed
}
