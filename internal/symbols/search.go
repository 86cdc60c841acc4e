package symbols

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"mcp-review/internal/snapshot"
	"mcp-review/internal/syntax"
)

// Match is a line that was found. It is safe to show.
type Match struct {
	Text   *snapshot.Text // masked
	Line   int
	Column int          // in bytes
	Decl   *syntax.Decl // the declaration at or around the line, or nil
	// Comment is true when the whole line is a comment.
	Comment bool
}

// Results yields matches best first, and reads a file only when its turn comes.
// There is no total: a count that included unread files would tell whether a
// guess at a masked secret was right.
type Results struct {
	Matches iter.Seq[Match]
	// Gaps says what was not searched. It is complete once Matches has been read.
	Gaps []string
}

// Search finds the lines that fit the pattern, in the files that want accepts.
func (x *Index) Search(ctx context.Context, pattern *Pattern, want func(file string) bool) (*Results, error) {
	return x.search(ctx, pattern, "", want)
}

// References finds every line that holds the name as a whole word. For
// `Cart.add` it finds `add`, first in the files that mention `Cart`.
func (x *Index) References(ctx context.Context, name string, want func(file string) bool) (*Results, error) {
	qualifier, pattern, err := wordPattern(name)
	if err != nil {
		return nil, err
	}
	return x.search(ctx, pattern, qualifier, want)
}

// wordPattern splits a name as people write it: `add`, `add()`, `Cart.add`, `(*Cart).add`, `Cart::add`, `Cart#add`.
func wordPattern(name string) (qualifier string, pattern *Pattern, err error) {
	name = strings.TrimSuffix(strings.TrimSpace(name), "()")
	parts := strings.FieldsFunc(strings.ReplaceAll(name, "->", "."), func(r rune) bool { return strings.ContainsRune(`.:#\`, r) })
	if len(parts) > 1 {
		qualifier, name = strings.Trim(parts[len(parts)-2], "(*&$)"), parts[len(parts)-1]
	}
	if pattern, err = Literal(cmp.Or(strings.TrimLeft(name, sigils), name)); err == nil {
		pattern.whole = true
	}
	return qualifier, pattern, err
}

func (x *Index) search(ctx context.Context, pattern *Pattern, qualifier string, want func(string) bool) (*Results, error) {
	files, results, err := x.candidates(ctx, want, func(_ string, content []byte) int {
		switch {
		case !pattern.inFile(ctx, content):
			return 0
		case qualifier != "" && indexWord(content, qualifier, 0) >= 0:
			return mentionsQualifier
		}
		return 1
	})
	results.Matches = func(yield func(Match) bool) {
		var comments, rest []Match
		for file := range x.qualifiedFirst(files, qualifier) {
			for _, match := range x.matchesIn(ctx, file, pattern) {
				switch {
				case match.Comment:
					comments = append(comments, match)
				case isProse(file):
					rest = append(rest, match)
				case !yield(match):
					return
				}
			}
		}
		slices.Values(append(comments, rest...))(yield)
	}
	return results, err
}

const mentionsQualifier = 2

// qualifiedFirst puts first the files whose masked text has the qualifier, so that not even the order depends on a secret.
func (x *Index) qualifiedFirst(files []candidate, qualifier string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var others []string
		for _, file := range files {
			if file.promise != mentionsQualifier {
				others = append(others, file.path)
			} else if text, err := x.snap.Text(snapshot.Head, file.path); err != nil || indexWord([]byte(text.Content), qualifier, 0) < 0 {
				others = append(others, file.path)
			} else if !yield(file.path) {
				return
			}
		}
		slices.Values(others)(yield)
	}
}

func isProse(file string) bool {
	return slices.ContainsFunc([]string{".md", ".mdx", ".rst", ".adoc"}, func(extension string) bool { return strings.HasSuffix(file, extension) })
}

func (x *Index) matchesIn(ctx context.Context, file string, pattern *Pattern) []Match {
	if ctx.Err() != nil {
		return nil
	}
	text, err := x.snap.Text(snapshot.Head, file)
	if err != nil {
		return nil
	}
	raw, outline := x.unmasked(file), x.cache.Parse(text)
	var matches []Match
	for i, line := range text.Lines[:min(len(text.Lines), len(raw.Lines))] {
		if at := pattern.indexOutsideSecrets(ctx, line, raw.Lines[i]); at != nil {
			matches = append(matches, Match{Text: text, Line: i + 1, Column: at[0], Decl: outline.Enclosing(i + 1), Comment: outline.InComment(i + 1)})
		}
	}
	return matches
}
