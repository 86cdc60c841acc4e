package tool

import (
	"context"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"mcp-review/internal/listing"
	"mcp-review/internal/snapshot"
	"mcp-review/internal/symbols"
	"mcp-review/internal/syntax"
)

// The bounds of one answer. What does not fit is on the next page.
const (
	MaxResultBytes = 24 << 10
	MaxMatches     = 50
	maxMatchBytes  = 200
)

// Page joins the entries from offset on, as many as fit one answer.
func Page(entries iter.Seq[string], offset int) (string, error) {
	var b strings.Builder
	count := 0
	for entry := range entries {
		if count++; count <= offset {
			continue
		}
		if b.Len() > 0 && b.Len()+len(entry) > MaxResultBytes {
			return b.String() + more(count-1), nil
		}
		b.WriteString(listing.Clip(strings.TrimSuffix(entry, "\n"), MaxResultBytes) + "\n")
	}
	return b.String(), checkOffset(offset, count)
}

func more(next int) string { return fmt.Sprintf("[More follow: repeat with offset=%d.]\n", next) }

func checkOffset(offset, count int) error {
	if offset > 0 && offset >= count {
		return fmt.Errorf("offset %d is past the end: there are %d entries", offset, count)
	}
	return nil
}

// Matches writes one page of results under their files' names, then what was not
// searched. Without a result it writes none, which should start with "No ".
func Matches(ctx context.Context, results *symbols.Results, offset int, none string, show func(symbols.Match) string) (string, error) {
	var b strings.Builder
	count, file := 0, ""
	for match := range results.Matches {
		if count++; count <= offset {
			continue
		}
		if count > offset+MaxMatches || b.Len() > MaxResultBytes {
			b.WriteString(more(count - 1))
			break
		}
		if match.Text.Path != file {
			file = match.Text.Path
			b.WriteString("### " + listing.Path(file) + "\n")
		}
		b.WriteString(show(match))
	}
	if err := ctx.Err(); err != nil {
		return "", err // the results stopped early
	}
	if count == 0 {
		b.WriteString(none + "\n")
	}
	return b.String() + Gaps(results), checkOffset(offset, count)
}

// Gaps is a line that says what a search could not read, or "".
func Gaps(results *symbols.Results) string {
	if len(results.Gaps) == 0 {
		return ""
	}
	return "[" + listing.Clip(strings.Join(results.Gaps, " "), maxErrorBytes) + "]\n"
}

// MatchLine shows a match as one numbered line, with the declaration that it is in.
func MatchLine(match symbols.Match) string {
	line := ""
	if lines := match.Text.Slice(snapshot.Span{Start: match.Line, End: match.Line}); lines != nil {
		line = lines[0]
	}
	if start := match.Column - maxMatchBytes/2; start > 0 && len(line) > maxMatchBytes {
		line = "..." + strings.ToValidUTF8(line[start:], "")
	}
	line = strconv.Itoa(match.Line) + "  " + listing.Clip(strings.TrimSpace(line), maxMatchBytes)
	if match.Decl != nil && match.Decl.Line != match.Line {
		line += "  [in " + DeclName(match.Decl) + "]"
	}
	return line + "\n"
}

// DeclName names a declaration with its container, on one line.
func DeclName(d *syntax.Decl) string {
	const maxName = 80
	name := strings.Join(strings.Fields(d.Name), " ")
	if d.Container != "" && d.Kind != syntax.Test {
		name = d.Container + "." + name
	}
	return listing.Clip(name, maxName)
}

// Paths lists at most limit paths on one line.
func Paths(paths []string, limit int) string {
	var shown []string
	for _, file := range paths[:min(len(paths), limit)] {
		shown = append(shown, listing.Path(file))
	}
	if len(paths) > limit {
		shown = append(shown, fmt.Sprintf("and %d more", len(paths)-limit))
	}
	return strings.Join(shown, ", ")
}

// LineRange checks a range of a text and fills in its open ends.
func LineRange(text *snapshot.Text, start, end int) (snapshot.Span, error) {
	span := snapshot.Span{Start: max(start, 1), End: len(text.Lines)}
	switch {
	case end > 0 && end < span.Start:
		return span, fmt.Errorf("end_line %d is before start_line %d", end, span.Start)
	case span.Start > max(span.End, 1):
		return span, fmt.Errorf("start_line %d is past the end: %s has %d lines", start, listing.Path(text.Path), len(text.Lines))
	case end > 0:
		span.End = min(span.End, end)
	}
	return span, nil
}
