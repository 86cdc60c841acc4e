package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcp-review/internal/testkit"
	"mcp-review/internal/testkit/gitrepo"
	"mcp-review/internal/testkit/modelstub"
	"mcp-review/report"
)

// timeCommand prints the median of several runs, each with a new home folder and a scripted model that answers at once.
func timeCommand(t *testing.T, label string, runs int, dir string, env []string, args ...string) {
	t.Helper()
	var samples []figures
	for range runs {
		stub := modelstub.Start(t, answerOurs)
		used, _ := measureRun(t, stub, dir, append(stub.Env(), env...), append([]string{testkit.Binary(t)}, args...)...)
		samples = append(samples, used)
	}
	used := eachFigure(samples, middle)
	fmt.Fprintf(t.Output(), "%-44s %6.3f s wall %6.3f s CPU %4.0f MB %5.0f requests\n", label, used[4], used[0], used[1], used[2])
}

// TestEveryWayIn times each interface on the last commit, and the last hundred, of the clone in MCP_REVIEW_BENCH_CLONE.
func TestEveryWayIn(t *testing.T) {
	source := os.Getenv("MCP_REVIEW_BENCH_CLONE")
	if source == "" {
		t.Skip("set MCP_REVIEW_BENCH_CLONE to a clone")
	}
	clone := gitrepo.Clone(t, source, "--shared")
	server, head := gitrepo.Serve(t, clone, ""), clone.Git("rev-parse", "HEAD")
	shallow := server.Checkout(t, head)
	for _, commits := range []int{1, 100} {
		base := clone.Git("rev-parse", fmt.Sprint(head, "~", commits))
		spec, saved := base+".."+head, filepath.Join(t.TempDir(), "report.json")
		t.Logf("%s..%s: %d files", base[:8], head[:8], strings.Count(clone.Git("diff", "--name-only", spec), "\n")+1)
		way := func(label, dir string, env []string, args ...string) { timeCommand(t, label, 5, dir, env, args...) }
		lenient := []string{"MCP_REVIEW_FAIL_ON=never"}

		way("review", clone.Dir, lenient, spec, "--json", saved)
		way("review, stdio transport", clone.Dir, lenient, spec, "--transport", "stdio")
		way("review in CI, fetching from depth 1", shallow.Dir, append(lenient,
			"GITLAB_CI=true", "CI_PIPELINE_SOURCE=push", "CI_COMMIT_BRANCH=main", "CI_DEFAULT_BRANCH=main", "CI_COMMIT_SHA="+head,
			"CI_COMMIT_BEFORE_SHA="+base, "CI_SERVER_URL="+server.ServerURL, "CI_PROJECT_URL="+strings.TrimSuffix(server.URL, ".git")))
		way("checks only", clone.Dir, lenient, spec, "--checks-only")
		way("external prepare", clone.Dir, nil, "external", "prepare", spec)
		for _, format := range report.Formats {
			way("render "+string(format), clone.Dir, lenient, "render", saved, "--output", string(format))
		}
		clone.Git("reset", "-q", "--soft", base)
		way("review --staged", clone.Dir, lenient, "--staged")
		way("checks only --staged", clone.Dir, lenient, "--staged", "--checks-only")
		clone.Git("reset", "-q", "--soft", head)
	}
}

// TestLargeShapes reviews made-up repositories at half and full size, to show how time and memory grow.
func TestLargeShapes(t *testing.T) {
	if os.Getenv("MCP_REVIEW_BENCH_SHAPES") == "" {
		t.Skip("set MCP_REVIEW_BENCH_SHAPES=1")
	}
	for _, shape := range []struct {
		name  string
		size  int
		build func(size int) *gitrepo.Repo
	}{
		{"changed files", 5000, func(n int) *gitrepo.Repo { return gitrepo.EditedTree(t, n, 1, n) }},
		{"renames with edits", 1500, func(n int) *gitrepo.Repo { return gitrepo.MovedAndEdited(t, n) }},
		{"commits", 2000, func(n int) *gitrepo.Repo { return gitrepo.EditedTree(t, 1000, n, 2) }},
		{"files in the tree, 2 changed", 100_000, func(n int) *gitrepo.Repo { return gitrepo.EditedTree(t, n, 1, 2) }},
	} {
		for _, size := range []int{shape.size / 2, shape.size} {
			timeCommand(t, fmt.Sprint(size, " ", shape.name), 1, shape.build(size).Dir, nil, "c1..main", "--max-files", "5000", "--fail-on", "never")
		}
	}
}
