package symbols

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"

	"mcp-review/internal/snapshot"
	"mcp-review/internal/syntax"
)

// source is an unmasked file with its outline.
type source struct {
	*snapshot.Text
	*syntax.File
}

// link is a line by which one file depends on another.
type link struct {
	line   int
	target string
}

// clues narrow the files that may import a target: each holds one of the texts, or lies under the folder.
type clues struct {
	texts []string
	under string
}

// resolver knows how one family of languages names files.
type resolver struct {
	// links lists what a file depends on. Given a target, it may leave out the links to other files.
	links func(x *Index, from source, target string) []link
	clues func(x *Index, target string) clues
}

var resolvers = map[string]resolver{
	syntax.FamilyGo:         {eachImport((*Index).resolveGo), (*Index).goClues},
	syntax.FamilyPython:     {eachImport((*Index).resolvePython), (*Index).pythonClues},
	syntax.FamilyJavaScript: {eachImport((*Index).resolveJavaScript), (*Index).javaScriptClues},
	syntax.FamilyC:          {eachImport((*Index).resolveInclude), (*Index).nameClues},
	syntax.FamilyRuby:       {eachImport((*Index).resolveRequire), (*Index).nameClues},
	syntax.FamilyRust:       {(*Index).rustLinks, (*Index).rustClues},
	syntax.FamilyJava:       {(*Index).namespaceLinks, (*Index).namespaceClues},
	syntax.FamilyCSharp:     {(*Index).namespaceLinks, (*Index).namespaceClues},
	syntax.FamilyPHP:        {(*Index).phpLinks, (*Index).namespaceClues},
}

func eachImport(resolve func(x *Index, from string, imported syntax.Import) []string) func(*Index, source, string) []link {
	return func(x *Index, from source, _ string) []link {
		var links []link
		for _, imported := range from.Imports {
			for _, target := range resolve(x, from.Path, imported) {
				links = append(links, link{imported.Line, target})
			}
		}
		return links
	}
}

func (x *Index) source(file string) source {
	text := x.unmasked(file)
	return source{text, x.cache.Parse(text)}
}

// Imports returns the head files that a file imports, in the order of its imports.
func (x *Index) Imports(file string) []string {
	resolver, ok := resolvers[syntax.FamilyOf(file)]
	if !ok {
		return nil
	}
	var targets []string
	seen := map[string]bool{file: true}
	for _, l := range resolver.links(x, x.source(file), "") {
		if !seen[l.target] {
			seen[l.target] = true
			targets = append(targets, l.target)
		}
	}
	return targets
}

// LeftBehind returns the line, or 0, on which a file imports a moved or deleted one from where it no longer is.
func (x *Index) LeftBehind(file string, moved snapshot.Change) int {
	family := syntax.FamilyOf(file)
	resolver, ok := resolvers[family]
	// Go imports folders, so an import holds while the folder has any source.
	if !ok || family == syntax.FamilyGo && x.goPackage(path.Dir(moved.OldPath)) != nil {
		return 0
	}
	from := x.source(file)
	for _, l := range resolver.links(x.withRemoved(), from, moved.OldPath) {
		if l.target == moved.OldPath && !slices.Contains(resolver.links(x, from, moved.Path), link{l.line, moved.Path}) {
			return l.line
		}
	}
	return 0
}

// Importers finds one line in each file that want accepts and that imports the
// target. For a target with no grammar it finds the lines that name the file.
func (x *Index) Importers(ctx context.Context, target string, want func(file string) bool) (*Results, error) {
	family := syntax.FamilyOf(target)
	resolver, ok := resolvers[family]
	if !ok {
		return x.Search(ctx, &Pattern{literal: path.Base(target), whole: true}, func(file string) bool { return file != target && want(file) })
	}
	if x.Removed(target) {
		x = x.withRemoved()
	}
	clue := resolver.clues(x, target)
	files, results, err := x.candidates(ctx,
		func(file string) bool { return file != target && syntax.FamilyOf(file) == family && want(file) },
		func(file string, content []byte) int {
			if clue.under != "" && Within(file, clue.under) ||
				slices.ContainsFunc(clue.texts, func(text string) bool { return bytes.Contains(content, []byte(text)) }) {
				return 1
			}
			return 0
		})
	results.Matches = func(yield func(Match) bool) {
		for _, file := range files {
			if ctx.Err() != nil {
				return
			}
			from := x.source(file.path)
			if !from.Parsed {
				results.Gaps = append(results.Gaps, fmt.Sprintf("%q may import it, but is too large to parse.", file.path))
			}
			links := resolver.links(x, from, target)
			i := slices.IndexFunc(links, func(l link) bool { return l.target == target })
			if i < 0 {
				continue
			}
			if text, err := x.snap.Text(snapshot.Head, file.path); err == nil && !yield(Match{Text: text, Line: links[i].line}) {
				return
			}
		}
	}
	return results, err
}
