package snapshot_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"testing"

	"mcp-review/internal/snapshot"
)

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
