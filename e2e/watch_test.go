package e2e

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"mcp-review/internal/testkit/gitrepo"
	"mcp-review/internal/testkit/modelstub"
)

func TestWatchReviewsEachNewCommitOnce(t *testing.T) {
	t.Parallel()
	repo := gitrepo.New(t)
	repo.Commit("Start", files{"old.txt": "from before\n"})
	var outage atomic.Bool
	var refused, shown atomic.Int64
	seen := make(chan string, 100)
	stub := modelstub.Start(t, func(r modelstub.Request) modelstub.Reply {
		if outage.Load() {
			refused.Add(1)
			return modelstub.Reply{Status: 400, Text: "down"}
		}
		for line := range strings.Lines(r.User) {
			if text, added := strings.CutPrefix(strings.TrimSpace(line), "1+ "); added {
				shown.Add(1)
				seen <- text
			}
		}
		return modelstub.Findings()
	})
	cmd := command(t, repo.Dir, stub.Env(), "--watch", "--no-cache")
	log, err := cmd.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewScanner(log)
	awaitLog := func(text string) {
		for lines.Scan() {
			if strings.Contains(lines.Text(), text) {
				return
			}
		}
		t.Fatalf("the watch ended before it said %q", text)
	}
	await := func(texts ...string) {
		t.Helper()
		for _, want := range texts {
			select {
			case got := <-seen:
				if got != want {
					t.Fatalf("reviewed %q, want %q", got, want)
				}
			case <-time.After(time.Minute):
				t.Fatalf("%q was never reviewed", want)
			}
		}
	}
	commit := func(text string) { repo.Commit("Add "+text, files{text + ".txt": text + "\n"}) }
	awaitLog("watching")

	for i := range 3 {
		commit(fmt.Sprint("burst", i))
	}
	await("burst0", "burst1", "burst2")

	repo.Write("burst2.txt", "amended\n")
	repo.Git("commit", "-qa", "--amend", "--no-edit")
	await("amended")

	repo.Git("switch", "-qc", "topic", "HEAD~2")
	commit("topic")
	repo.Git("switch", "-q", "main")
	await("topic")
	repo.Git("rebase", "-q", "main", "topic")
	await("topic")

	outage.Store(true)
	commit("during")
	awaitLog("trying again")
	outage.Store(false)
	await("during")

	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); err != nil || refused.Load() == 0 || shown.Load() != 7 {
		t.Errorf("exit: %v; %d refusals; %d changes shown, want 7", err, refused.Load(), shown.Load())
	}
}

func TestSinceTakesTheCommitsAfterADate(t *testing.T) {
	t.Parallel()
	repo := gitrepo.New(t)
	for _, days := range []int{30, 10, 2} {
		repo.Env = []string{"GIT_COMMITTER_DATE=" + time.Now().AddDate(0, 0, -days).Format(time.RFC3339)}
		repo.Commit("Work", files{fmt.Sprint(days): "text\n"})
	}
	for since, want := range map[string]int{"yesterday": 0, "3d": 1, "2 Weeks ago": 2, "2001-01-01": 3} {
		if got := run(t, repo.Dir, nil, "--checks-only", "--output=json", "--since", since).exits(t, 0).report(t).Files; len(got) != want {
			t.Errorf("--since %s: %v, want %d files", since, got, want)
		}
	}
}
