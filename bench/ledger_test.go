package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"mcp-review/internal/testkit"
	"mcp-review/internal/testkit/gitrepo"
	"mcp-review/internal/testkit/modelstub"
	"mcp-review/report"
)

const (
	openFindings = 1000
	// carryLimit is the most that carrying them may add to a run.
	carryLimit = 500 * time.Millisecond
)

var faultyFile = regexp.MustCompile(`(?m)^### (\S+/faulty\d+\.py) `)

// findEveryFault reports one finding in each faulty file of a job.
func findEveryFault(r modelstub.Request) modelstub.Reply {
	if r.Schema == modelstub.VerdictsSchema {
		return modelstub.Verdicts(r, "confirmed")
	}
	var findings []modelstub.Finding
	for _, file := range faultyFile.FindAllStringSubmatch(r.User, -1) {
		findings = append(findings, modelstub.Finding{Path: file[1], Line: 2, Quote: "return total / 0", Message: strings.Repeat("This divides by zero. ", 15)})
	}
	return modelstub.Findings(findings...)
}

// BenchmarkLedgerCarry reviews each of a series of one-file pushes twice: with a ledger that holds 1,000 open findings
// in 1,000 other files, and with one that holds none. The added figures are the difference, four report formats included.
func BenchmarkLedgerCarry(b *testing.B) {
	repo, binary, stub := gitrepo.New(b), testkit.Binary(b), modelstub.Start(b, findEveryFault)
	full, empty, out := b.TempDir(), b.TempDir(), b.TempDir()
	review := func(stateDir string, args ...string) (rep *report.Report, wall, cpu time.Duration) {
		cmd := exec.CommandContext(b.Context(), binary, append(args, "--state-dir", stateDir, "--fail-on", "never",
			"--json", filepath.Join(out, "json"), "--sarif", filepath.Join(out, "sarif"), "--summary", filepath.Join(out, "summary"))...)
		cmd.Dir, cmd.Env = repo.Dir, append(stub.Env(), "GITLAB_CI=true", "CI_PIPELINE_SOURCE=push", "CI_DEFAULT_BRANCH=main", "CI_COMMIT_BRANCH=main",
			"CI_COMMIT_BEFORE_SHA="+repo.Git("rev-parse", "HEAD~"), "CI_COMMIT_SHA="+repo.Git("rev-parse", "HEAD"))
		started := time.Now()
		if printed, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%v\n%.4000s", err, printed)
		}
		wall = time.Since(started)
		data, err := os.ReadFile(filepath.Join(out, "json"))
		if err == nil {
			rep, err = report.Load(bytes.NewReader(data))
		}
		if err != nil {
			b.Fatal(err)
		}
		return rep, wall, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	faulty := map[string]string{}
	for i := range openFindings {
		faulty[fmt.Sprintf("part%d/faulty%d.py", i%50, i)] = fmt.Sprintf("def mean%d(total):\n    return total / 0\n", i)
	}
	repo.Commit("Start", map[string]string{"notes.txt": "start\n"})
	repo.Commit("Add the faults", faulty)
	review(full, "--job-size", "10000")
	review(empty, "--ignore", "*.py")

	var addedWall, addedCPU time.Duration
	for push := 0; b.Loop(); push++ {
		repo.Commit("Edit the notes", map[string]string{"notes.txt": fmt.Sprintln(push)})
		with, wall, cpu := review(full)
		without, plainWall, plainCPU := review(empty)
		if len(with.Findings) != openFindings || len(without.Findings) != 0 || with.Usage.Requests != 1 || without.Usage.Requests != 1 {
			b.Fatalf("%d findings and %d requests, against %d and %d", len(with.Findings), with.Usage.Requests, len(without.Findings), without.Usage.Requests)
		}
		addedWall, addedCPU = addedWall+wall-plainWall, addedCPU+cpu-plainCPU
	}
	b.ReportMetric(addedWall.Seconds()/float64(b.N), "added-s/op")
	b.ReportMetric(addedCPU.Seconds()/float64(b.N), "added-cpu-s/op")
	if added := addedCPU / time.Duration(b.N); added > carryLimit {
		b.Fatalf("carrying the findings adds %s of CPU time", added)
	}
}
