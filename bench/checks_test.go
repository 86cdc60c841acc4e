package bench

import (
	"os"
	"path/filepath"
	"testing"

	"mcp-review/internal/checks"
	"mcp-review/internal/secrets"
	"mcp-review/internal/snapshot"
	"mcp-review/report"
)

// TestChecksOnRealHistory takes each commit on the main line of some clones as a
// push, and counts the commits that the checks would fail. It cannot tell a true
// alarm from a false one, so it counts all of them, and logs each.
func TestChecksOnRealHistory(t *testing.T) {
	const wantCommits, wantClones, allowedPer2000 = 2000, 4, 2
	clones := filepath.SplitList(os.Getenv("MCP_REVIEW_BENCH_CLONES"))
	if len(clones) < wantClones {
		t.Skipf("set MCP_REVIEW_BENCH_CLONES to at least %d clones, separated by colons", wantClones)
	}
	var total tally
	for _, clone := range clones {
		total.addHistory(t, clone, 600)
	}
	t.Logf("%d commits: %d with a critical finding, %d with a warning, %d with a fault", total.commits, total.critical, total.warned, total.faulted)
	if total.commits < wantCommits || total.critical*wantCommits > allowedPer2000*total.commits {
		t.Errorf("want at least %d commits, and a critical finding in at most %d of every %[1]d", wantCommits, allowedPer2000)
	}
}

type tally struct{ commits, critical, warned, faulted int }

func (n *tally) addHistory(t *testing.T, clone string, limit int) {
	repo, err := snapshot.Open(clone)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = repo.Close() }()
	scanner := secrets.New()
	next := "HEAD"
	for range limit {
		pushed, err := repo.ParseRange(t.Context(), next)
		if err != nil {
			t.Fatal(err)
		}
		snap, err := repo.Snapshot(t.Context(), pushed, scanner.Mask)
		if err != nil {
			t.Fatal(err)
		}
		findings, faults := checks.Run(t.Context(), snap, scanner, func(string) bool { return false })
		severities := map[report.Severity]int{}
		for _, f := range findings {
			severities[f.Severity] = 1
			t.Logf("%s %s %s %s:%d", f.Severity, pushed.Head.Short(), f.Rule, f.Path, f.Line)
		}
		for _, fault := range faults {
			t.Logf("fault %s %s", pushed.Head.Short(), fault.Message)
		}
		n.commits++
		n.critical += severities[report.Critical]
		n.warned += severities[report.Warning]
		n.faulted += min(len(faults), 1)
		if next = string(pushed.Base); next == "" {
			return
		}
	}
}
