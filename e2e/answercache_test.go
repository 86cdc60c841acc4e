package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mcp-review/internal/testkit/gitrepo"
	"mcp-review/internal/testkit/modelstub"
)

// requestsOfReview reviews the bug, and returns how many requests that took.
func requestsOfReview(t *testing.T, stub *modelstub.Server, dir string, args ...string) int {
	t.Helper()
	before := len(stub.Requests())
	wantOffByOne(t, run(t, dir, stub.Env(), append(args, "--output", "json")...).exits(t, 1).report(t))
	return len(stub.Requests()) - before
}

func TestAnswerCacheBuysEachQuestionOnce(t *testing.T) {
	t.Parallel()
	stub := modelstub.Start(t, readsFirst)
	repo := gitrepo.New(t)
	repo.Commit("Start", map[string]string{"NOTE": "an unchanged note\n"})
	repo.Write(offByOne.Path, offByOneSource)
	repo.Git("add", ".")
	want := func(step string, requests int, args ...string) {
		t.Helper()
		if got := requestsOfReview(t, stub, repo.Dir, args...); got != requests {
			t.Fatalf("%s: %d requests, want %d", step, got, requests)
		}
	}
	want("staged", 4, "--staged")
	want("staged again", 0, "--staged")
	repo.Commit("Add Last", nil)
	want("committed", 0)
	want("another model", 4, "--model", "opus")
	want("no cache", 4, "--no-cache")

	repo.Git("reset", "--hard", "HEAD~")
	repo.Commit("Edit the note", map[string]string{"NOTE": "another note\n"})
	repo.Commit("Add Last", map[string]string{offByOne.Path: offByOneSource})
	want("a file that the model read has changed", 4)
	want("again", 0)

	err := filepath.WalkDir(home(t), func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".answer") {
			return os.Truncate(path, 90)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	want("damaged", 4)
	want("mended", 0)
}

func TestAnswerCacheKeepsNoFault(t *testing.T) {
	t.Parallel()
	repo := offByOneRepo(t, 0)
	stub := modelstub.Start(t, func(r modelstub.Request) modelstub.Reply {
		if r.Key == "moody" && r.Schema == modelstub.VerdictsSchema {
			return modelstub.Reply{Text: "Hard to say."}
		}
		return modelstub.Reviewer(offByOne)(r)
	})
	run(t, repo.Dir, append(stub.Env(), "ANTHROPIC_API_KEY=moody")).exits(t, 3)
	if got := requestsOfReview(t, stub, repo.Dir); got != 1 {
		t.Errorf("%d requests, want only the verification", got)
	}
}

func TestUsageTotalsConcurrentRuns(t *testing.T) {
	t.Parallel()
	repo := offByOneRepo(t, 0)
	stub := modelstub.Start(t, func(modelstub.Request) modelstub.Reply {
		reply := modelstub.Findings()
		reply.InputTokens, reply.OutputTokens = 10_000, 1000
		return reply
	})
	var waits []func() result
	for _, model := range slices.Repeat([]string{"sonnet", "claude-not-yet-known"}, 2) {
		waits = append(waits, start(t, command(t, repo.Dir, stub.Env(), "--model", model, "--no-cache", "--verbose")))
	}
	for i, wait := range waits {
		if out := wait().exits(t, 0).Stdout; !strings.Contains(out, []string{"$0.03", "unknown"}[i%2]) {
			t.Errorf("the cost is missing:\n%s", out)
		}
	}
	totals := run(t, t.TempDir(), nil, "usage").exits(t, 0).Stdout
	for _, row := range []string{`(?m)^\d{4}-\d\d-\d\d +claude-not-yet-known .* unknown$`, `total +4 +4 +40000 +4000 +\$0\.0600 \+ unknown`} {
		if !regexp.MustCompile(row).MatchString(totals) {
			t.Errorf("no row matches %s:\n%s", row, totals)
		}
	}
}
