package symbols

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"mcp-review/internal/snapshot"
	"mcp-review/internal/syntax"
)

// MaxDefinitionBytes is how much source one look-up parses. Only a very common name reaches it.
const MaxDefinitionBytes = 4 << 20

// Definitions finds the declarations of a name, those with a body first. For
// `Cart.add` it keeps the members of Cart, if there are any.
func (x *Index) Definitions(ctx context.Context, name string, want func(file string) bool) (*Results, error) {
	qualifier, pattern, err := wordPattern(name)
	if err != nil {
		return nil, err
	}
	name = pattern.literal
	files, results, err := x.candidates(ctx,
		func(file string) bool { return syntax.LanguageOf(file) != nil && want(file) },
		func(_ string, content []byte) int { return declarationOdds(content, name) })
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(files, func(a, b candidate) int { return cmp.Compare(b.promise, a.promise) })
	var matches []Match
	parsed := 0
	for _, file := range files {
		if parsed > MaxDefinitionBytes || ctx.Err() != nil {
			results.Gaps = append(results.Gaps, "The name is common, so only the likeliest files were parsed: narrow the search with path.")
			break
		}
		raw := x.unmasked(file.path)
		parsed += min(len(raw.Content), syntax.MaxBytes)
		if len(declarationsOf(name, x.cache.Parse(raw))) == 0 {
			continue
		}
		if text, err := x.snap.Text(snapshot.Head, file.path); err == nil {
			for _, d := range declarationsOf(name, x.cache.Parse(text)) {
				matches = append(matches, Match{Text: text, Line: d.Line, Decl: d})
			}
		}
	}
	results.Matches = slices.Values(x.rankDefinitions(matches, qualifier))
	return results, nil
}

// sigils mark a variable in PHP and Ruby, and a private member in JavaScript.
const sigils = "$@#"

func declarationsOf(name string, outline *syntax.File) []*syntax.Decl {
	var found []*syntax.Decl
	for i := range outline.Decls {
		if d := &outline.Decls[i]; d.Kind != syntax.Test && (d.Name == name || strings.TrimLeft(d.Name, sigils) == name) {
			found = append(found, d)
		}
	}
	return found
}

func (x *Index) rankDefinitions(matches []Match, qualifier string) []Match {
	elsewhere := func(m Match) bool {
		return m.Decl.Container != qualifier && stem(m.Text.Path) != qualifier && !strings.Contains("/"+m.Text.Path, "/"+qualifier+"/")
	}
	if qualifier != "" {
		if inside := slices.DeleteFunc(slices.Clone(matches), elsewhere); len(inside) > 0 {
			matches = inside
		}
	}
	order := func(m Match) int {
		if m.Decl.Prototype || m.Decl.Kind == syntax.Impl {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(matches, func(a, b Match) int {
		return cmp.Or(cmp.Compare(classOf(a.Text.Path), classOf(b.Text.Path)), cmp.Compare(order(a), order(b)),
			cmp.Compare(x.nearness(b.Text.Path), x.nearness(a.Text.Path)), strings.Compare(a.Text.Path, b.Text.Path))
	})
	return matches
}

// declarationOdds guesses from the text around a name whether a file declares
// it. The guess only orders the parsing; it is 0 when the name is absent.
func declarationOdds(content []byte, name string) int {
	const lookBack, afterKeyword, bare, member = 80, 3, 2, 1
	odds := 0
	for at := indexWord(content, name, 0); at >= 0; at = indexWord(content, name, at+1) {
		before := content[max(at-lookBack, 0):at]
		before = before[bytes.LastIndexByte(before, '\n')+1:]
		words := bytes.Fields(before)
		switch {
		case bytes.HasSuffix(before, []byte(".")) || bytes.HasSuffix(before, []byte("->")):
			odds = max(odds, member)
		case len(before) == 0, len(words) > 0 && isDeclaringWord(words[len(words)-1]),
			len(words) > 0 && isDeclaringWord(words[0]) && bytes.HasPrefix(content[at+len(name):], []byte("(")):
			return afterKeyword
		default:
			odds = bare
		}
	}
	return odds
}

func isDeclaringWord(word []byte) bool {
	switch string(word) {
	case "func", "def", "fn", "function", "class", "struct", "interface", "trait", "enum", "record", "type", "module",
		"const", "var", "let", "#define", "public", "protected", "private", "static":
		return true
	}
	return false
}
