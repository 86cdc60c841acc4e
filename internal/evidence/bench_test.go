package evidence_test

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"mcp-review/internal/evidence"
	"mcp-review/internal/listing"
	"mcp-review/internal/secrets"
	"mcp-review/internal/snapshot"
	"mcp-review/internal/symbols"
	"mcp-review/internal/syntax"
)

// filesPerJob is about what a job of the default size holds.
const filesPerJob = 16

// BenchmarkContext times the context of every job of a range, from opening the
// repository on. MCP_REVIEW_BENCH_CLONES lists clones, as PATH lists folders.
func BenchmarkContext(b *testing.B) {
	for _, c := range []struct{ name, repo, commits string }{
		{"small", "cli/cli", "fafda489..e7446676"},
		{"small-in-10000-files", "spring-projects/spring-framework", "6ee3ef6af5e"},
		{"249-files", "cli/cli", "30f3a389..44ee1776"},
		{"499-files", "vitejs/vite", "f6547698..a98c8d95"},
	} {
		b.Run(c.name, func(b *testing.B) {
			clones := filepath.SplitList(os.Getenv("MCP_REVIEW_BENCH_CLONES"))
			i := slices.IndexFunc(clones, func(clone string) bool { return holds(b, clone, c.commits) })
			if i < 0 {
				b.Skipf("MCP_REVIEW_BENCH_CLONES lists no clone of %s", c.repo)
			}
			b.ReportAllocs()
			start := cpuTime(b)
			for b.Loop() {
				snap, cache := open(b, clones[i], c.commits, secrets.New().Mask), syntax.NewCache()
				finder, pieces := evidence.New(snap, cache, symbols.New(snap, cache)), wholeChange(snap, 0).Pieces
				if len(pieces) > filesPerJob {
					var paths []string
					for _, piece := range pieces {
						paths = append(paths, piece.Path)
					}
					evidence.Links(snap, cache, paths)
				}
				for job := range slices.Chunk(pieces, filesPerJob) {
					ask(b, finder, listing.ContextRequest{Pieces: job, ContextLines: contextLines})
				}
			}
			b.ReportMetric((cpuTime(b)-start).Seconds()/float64(b.N), "cpu-s/op")
		})
	}
}

func holds(b *testing.B, clone, commits string) bool {
	b.Helper()
	repo, err := snapshot.Open(clone)
	if err != nil {
		b.Fatal(err)
	}
	defer repo.Close()
	_, err = repo.ParseRange(b.Context(), commits)
	return err == nil
}

func cpuTime(b *testing.B) time.Duration {
	b.Helper()
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
