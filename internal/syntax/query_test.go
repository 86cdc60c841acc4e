package syntax

import (
	"testing"

	sitter "github.com/tree-sitter/go-tree-sitter"
)

// tree-sitter's own compiler rejects a pattern that its grammar can never produce.
func TestQueriesAreValidTreeSitterQueries(t *testing.T) {
	useCAllocator()
	for _, language := range languages {
		t.Run(language.Name, func(t *testing.T) {
			t.Parallel()
			q, err := sitter.NewQuery(sitter.NewLanguage(language.grammar()), language.querySource())
			if err != nil {
				t.Fatal(err)
			}
			q.Close()
			if len(language.query().bySymbol[0]) > 0 {
				t.Error("a rule has a wildcard at its root, so it would never run")
			}
		})
	}
}

func BenchmarkCompileQuery(b *testing.B) {
	useCAllocator()
	for _, language := range languages {
		grammar, source := sitter.NewLanguage(language.grammar()), language.querySource()
		b.Run(language.Name+"/ours", func(b *testing.B) {
			for b.Loop() {
				compileQuery(grammar, source)
			}
		})
		b.Run(language.Name+"/tree-sitter", func(b *testing.B) {
			for b.Loop() {
				q, _ := sitter.NewQuery(grammar, source)
				q.Close()
			}
		})
	}
}
