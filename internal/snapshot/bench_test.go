package snapshot_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"testing"

	"mcp-review/internal/snapshot"
	"mcp-review/internal/testkit/gitrepo"
)

func sourceFile(n int) string { return numbered("shared", 10) + numbered(fmt.Sprint("file", n), 40) }

// movedAndEdited changes every file's folder, name and content in one commit.
func movedAndEdited(t testing.TB, count int) *gitrepo.Repo {
	before, after := files{}, files{}
	for n := range count {
		before[fmt.Sprint("old/file", n)], after[fmt.Sprint("old/file", n)] = sourceFile(n), ""
		after[fmt.Sprint("new/renamed", n)] = sourceFile(n) + "edited\n"
	}
	var h history
	h.next(before)
	h.next(after)
	return h.build(t)
}

// editedTree is a tree, then commits that each edit some of its files.
func editedTree(t testing.TB, size, commits, editsEach int) *gitrepo.Repo {
	path := func(n int) string { return fmt.Sprintf("d%d/e%d/f%d.go", n/1000, n/50, n) }
	var h history
	tree := files{}
	for n := range size {
		tree[path(n)] = sourceFile(n)
	}
	h.next(tree)
	for c := range commits {
		edits := files{}
		for e := range editsEach {
			n := (c*editsEach + e) % size
			tree[path(n)] += fmt.Sprintln("edit", c)
			edits[path(n)] = tree[path(n)]
		}
		h.next(edits)
	}
	return h.build(t)
}

// benchmarkReview reads what a review does, from cold: patches, each commit's
// changes, and the whole tree once.
func benchmarkReview(b *testing.B, dir, spec string) {
	b.ReportAllocs()
	for b.Loop() {
		repo := must(snapshot.Open(dir))
		snap := take(b, repo, spec)
		for _, change := range snap.Changes() {
			must(snap.Patch(change.Path))
		}
		for _, c := range snap.Commits() {
			must(snap.CommitChanges(c))
		}
		must(snap.Scan(b.Context(), nil, func(snapshot.Entry, []byte) {}))
		must(0, repo.Close())
	}
}

// Each shape runs at half and full size, to show how the time grows.
func BenchmarkShapes(b *testing.B) {
	for _, shape := range []struct {
		name  string
		size  int
		build func(b *testing.B, size int) *gitrepo.Repo
	}{
		{"changed-files", 5000, func(b *testing.B, n int) *gitrepo.Repo { return editedTree(b, n, 1, n) }},
		{"renames", 1500, func(b *testing.B, n int) *gitrepo.Repo { return movedAndEdited(b, n) }},
		{"commits", 2000, func(b *testing.B, n int) *gitrepo.Repo { return editedTree(b, 1000, n, 2) }},
		{"tree-files", 100_000, func(b *testing.B, n int) *gitrepo.Repo { return editedTree(b, n, 1, 2) }},
	} {
		for _, size := range []int{shape.size / 2, shape.size} {
			b.Run(fmt.Sprint(shape.name, "/", size), func(b *testing.B) { benchmarkReview(b, shape.build(b, size).Dir, "c1..") })
		}
	}
}

// BenchmarkClone reads the last commit of the clone in MCP_REVIEW_BENCH_CLONE.
func BenchmarkClone(b *testing.B) {
	dir := os.Getenv("MCP_REVIEW_BENCH_CLONE")
	if dir == "" {
		b.Skip("set MCP_REVIEW_BENCH_CLONE to a clone")
	}
	benchmarkReview(b, dir, "")
}

// Random lines from a tiny alphabet are the worst case for a diff.
func BenchmarkWorstDiff(b *testing.B) {
	for _, count := range []int{snapshot.MaxFineDiffLines / 2, snapshot.MaxFileLines} {
		random := rand.New(rand.NewPCG(1, 1))
		lines := make([]string, 2*count)
		for i := range lines {
			lines[i] = string(rune('a' + random.IntN(26)))
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				snapshot.Diff(lines[:count], lines[count:])
			}
		})
	}
}
