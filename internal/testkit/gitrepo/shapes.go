package gitrepo

import (
	"fmt"
	"strings"
	"testing"
)

// sourceFile is a Go file of 50 lines that calls into its neighbour.
func sourceFile(n int) string {
	var text strings.Builder
	text.WriteString("package made\n\n")
	for i := range 12 {
		fmt.Fprintf(&text, "func Step%dOf%d(total int) int {\n\treturn Step%[1]dOf%[3]d(total) + %[2]d\n}\n\n", i, n, n+1)
	}
	return text.String()
}

// MovedAndEdited changes every file's folder, name and content in one commit.
func MovedAndEdited(t testing.TB, count int) *Repo {
	before, after := map[string]string{}, map[string]string{}
	for n := range count {
		before[fmt.Sprint("old/file", n)], after[fmt.Sprint("old/file", n)] = sourceFile(n), ""
		after[fmt.Sprint("new/renamed", n)] = sourceFile(n) + "// Edited.\n"
	}
	var h History
	h.Next(before)
	h.Next(after)
	return h.Build(t)
}

// EditedTree is a tree of that many files, tagged c1, and then commits that each edit some of them.
func EditedTree(t testing.TB, size, commits, editsEach int) *Repo {
	path := func(n int) string { return fmt.Sprintf("d%d/e%d/f%d.go", n/1000, n/50, n) }
	var h History
	tree := map[string]string{}
	for n := range size {
		tree[path(n)] = sourceFile(n)
	}
	h.Next(tree)
	for c := range commits {
		edits := map[string]string{}
		for e := range editsEach {
			n := (c*editsEach + e) % size
			tree[path(n)] = strings.Replace(tree[path(n)], "(total) +", fmt.Sprintf("(total * %d) +", c), 1)
			edits[path(n)] = tree[path(n)]
		}
		h.Next(edits)
	}
	return h.Build(t)
}
