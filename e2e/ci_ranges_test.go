package e2e

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcp-review/internal/testkit/gitrepo"
	"mcp-review/report"
)

// feature branches off main, then lets main move on. It returns the fork point, with the branch checked out.
func (p *ciProject) feature() string {
	fork := p.tip("main")
	p.add("main-only.txt")
	p.Git("checkout", "-q", "-b", "feature", fork)
	p.add("feature/one.txt")
	p.add("feature/two.txt")
	return fork
}

func (p *ciProject) trialMerge() string {
	p.Git("checkout", "-q", "--detach", "main")
	p.Git("merge", "-q", "--no-ff", "-m", "Trial merge", "feature")
	p.Git("update-ref", "refs/pull/7/merge", "HEAD")
	return p.tip("HEAD")
}

func (p *ciProject) dropUnreachable() {
	p.Git("reflog", "expire", "--expire=now", "--all")
	p.Git("gc", "-q", "--prune=now")
}

// A row's story returns an event and the base that it must be reviewed from ("" is the empty tree).
var ciRangeRows = []struct {
	name, reason string
	story        func(p *ciProject) (ciEvent, string)
}{
	{"push", "push", func(p *ciProject) (ciEvent, string) {
		before := p.tip("main")
		p.add("a.txt")
		p.Remove("README.md")
		p.Git("mv", "lib/old.txt", "lib/new.txt")
		p.add("b.txt")
		return ciEvent{kind: "push", branch: "main", before: before, head: p.add("c.txt")}, before
	}},
	{"push of a merge to main", "push", func(p *ciProject) (ciEvent, string) {
		p.feature()
		before := p.tip("main")
		p.Git("branch", "-f", "main", p.trialMerge())
		return ciEvent{kind: "push", branch: "main", before: before, head: p.tip("main")}, before
	}},
	{"push to a branch", "push", func(p *ciProject) (ciEvent, string) {
		p.feature()
		before := p.tip("feature")
		return ciEvent{kind: "push", branch: "feature", before: before, head: p.add("three.txt")}, before
	}},
	{"new branch", "new branch", func(p *ciProject) (ciEvent, string) {
		fork := p.feature()
		return ciEvent{kind: "push", branch: "feature", head: p.tip("feature")}, fork
	}},
	{"new branch with nothing of its own", "already on main", func(p *ciProject) (ciEvent, string) {
		p.Git("branch", "feature", "main~")
		return ciEvent{kind: "push", branch: "feature", head: p.tip("feature")}, p.tip("feature")
	}},
	{"orphan branch", "empty tree", func(p *ciProject) (ciEvent, string) {
		p.Git("checkout", "-q", "--orphan", "pages")
		p.add("index.html")
		return ciEvent{kind: "push", branch: "pages", head: p.add("style.css")}, ""
	}},
	{"push that merges main in", "brings in main", func(p *ciProject) (ciEvent, string) {
		p.feature()
		before := p.tip("feature")
		p.Git("merge", "-q", "-m", "Merge main", "main")
		return ciEvent{kind: "push", branch: "feature", before: before, head: p.add("three.txt")}, p.tip("main")
	}},
	{"rebase onto main", "merge base with main", func(p *ciProject) (ciEvent, string) {
		p.feature()
		before := p.tip("feature")
		p.Git("rebase", "-q", "main")
		return ciEvent{kind: "push", branch: "feature", before: before, head: p.tip("feature"), forced: true}, p.tip("main")
	}},
	{"force push to a branch whose old tip is gone", "force push", func(p *ciProject) (ciEvent, string) {
		fork := p.feature()
		before := p.tip("feature")
		p.Git("reset", "-q", "--hard", "HEAD~")
		head := p.add("other.txt")
		p.dropUnreachable()
		return ciEvent{kind: "push", branch: "feature", before: before, head: head, forced: true}, fork
	}},
	{"force push to main", "old tip's tree", func(p *ciProject) (ciEvent, string) {
		before := p.add("dropped.txt")
		p.Git("reset", "-q", "--hard", "HEAD~")
		return ciEvent{kind: "push", branch: "main", before: before, head: p.add("instead.txt"), forced: true}, before
	}},
	{"rewind of main", "old tip's tree", func(p *ciProject) (ciEvent, string) {
		p.add("dropped.txt")
		before := p.add("dropped-too.txt")
		p.Git("reset", "-q", "--hard", "HEAD~2")
		return ciEvent{kind: "push", branch: "main", before: before, head: p.tip("main"), forced: true}, before
	}},
	{"first push", "first push", func(p *ciProject) (ciEvent, string) {
		return ciEvent{kind: "push", branch: "main", head: p.tip("main")}, ""
	}},
	{"deletion", "deletion", func(p *ciProject) (ciEvent, string) {
		return ciEvent{kind: "delete", branch: "gone", before: p.tip("main~"), head: p.tip("main")}, p.tip("main")
	}},
	{"annotated tag on main", "already on main", func(p *ciProject) (ciEvent, string) {
		p.Git("tag", "-a", "-m", "One", "v1", "main~")
		return ciEvent{kind: "tag", head: p.tip("main~"), tagObject: p.tip("v1")}, p.tip("main~")
	}},
	{"annotated tag off main", "tag, from the merge base", func(p *ciProject) (ciEvent, string) {
		fork := p.feature()
		p.Git("tag", "-a", "-m", "One", "v1")
		return ciEvent{kind: "tag", head: p.tip("feature"), tagObject: p.tip("v1")}, fork
	}},
	{"request", "merge base with main", func(p *ciProject) (ciEvent, string) {
		fork := p.feature()
		return ciEvent{kind: "request", branch: "feature", head: p.tip("feature"), base: fork}, fork
	}},
	{"request checked out as a trial merge", "merge base with main", func(p *ciProject) (ciEvent, string) {
		fork := p.feature()
		return ciEvent{kind: "request", branch: "feature", head: p.tip("feature"), base: p.tip("main"), trialMerge: p.trialMerge()}, fork
	}},
	{"request rerun after its merge", "merge base with main", func(p *ciProject) (ciEvent, string) {
		fork := p.feature()
		p.Git("branch", "-f", "main", p.trialMerge())
		return ciEvent{kind: "request", branch: "feature", head: p.tip("feature"), base: fork}, fork
	}},
	{"merge queue", "merge queue", func(p *ciProject) (ciEvent, string) {
		p.feature()
		return ciEvent{kind: "queue", branch: "feature", head: p.trialMerge(), base: p.tip("main")}, p.tip("main")
	}},
	{"manual", "last commit", func(p *ciProject) (ciEvent, string) {
		return ciEvent{kind: "manual", branch: "main", head: p.tip("main")}, p.tip("main~")
	}},
	{"scheduled", "last commit", func(p *ciProject) (ciEvent, string) {
		return ciEvent{kind: "schedule", branch: "main", head: p.tip("main")}, p.tip("main~")
	}},
}

// reviewsFrom compares a report with git's own diff in the full repository.
func (p *ciProject) reviewsFrom(r *report.Report, base, head string) {
	p.t.Helper()
	from := base
	if from == "" {
		from = p.Pipe("", "mktree")
	}
	want := strings.Fields(p.Git("diff", "--name-only", from, head))
	var got []string
	for _, f := range r.Files {
		got = append(got, f.Path)
	}
	slices.Sort(got)
	if r.Range.Base != base || r.Range.Head != head || !slices.Equal(got, want) || (r.Status == report.Empty) != (len(want) == 0) {
		p.t.Errorf("%s %s..%s (%s) %v\nwant %s..%s %v", r.Status, r.Range.Base, r.Range.Head, r.Range.Reason, got, base, head, want)
	}
}

// ciChecksums covers every file under dir, git's own included.
func ciChecksums(t *testing.T, dir string) map[string][sha256.Size]byte {
	t.Helper()
	sums := map[string][sha256.Size]byte{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		sums[path] = [sha256.Size]byte{}
		if err == nil && !entry.IsDir() {
			sums[path] = sha256.Sum256([]byte(ciFile(t, path)))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return sums
}

func TestCIRangesFromADepthOneClone(t *testing.T) {
	t.Parallel()
	for _, row := range ciRangeRows {
		t.Run(row.name, func(t *testing.T) {
			t.Parallel()
			p := newCIProject(t)
			event, base := row.story(p)
			for platform, checkOut := range ciPlatforms {
				if event.kind == "delete" && platform == "GitLab" {
					continue // GitLab starts no pipeline for a deletion
				}
				t.Log("on", platform)
				job := checkOut(p, event)
				untouched := ciChecksums(t, job.Dir)
				r := job.run("--checks-only", "--output", "json").exits(t, 0).report(t)
				p.reviewsFrom(r, base, event.head)
				ciMentions(t, r.Range.Reason, row.reason)
				if !maps.Equal(untouched, ciChecksums(t, job.Dir)) {
					t.Error("the run wrote to the checkout")
				}
			}
		})
	}
}

func TestCIForcePushWithTheOldTipGoneIsIncomplete(t *testing.T) {
	t.Parallel()
	p := newCIProject(t)
	root, before := p.tip("main"), p.add("dropped.txt")
	p.Git("reset", "-q", "--hard", root)
	first, head := p.add("a.txt"), p.add("b.txt")
	p.dropUnreachable()
	event := ciEvent{kind: "push", branch: "main", before: before, head: head, forced: true, pushed: []string{first, head}}
	// GitLab lists no commits, which leaves only the last.
	for platform, base := range map[string]string{"GitHub": root, "GitLab": first} {
		got := ciPlatforms[platform](p, event).run("--checks-only", "--output", "json").exits(t, 3)
		p.reviewsFrom(got.report(t), base, head)
		ciMentions(t, got.Stdout, "is gone from the server")
	}
}

func TestCIBaseThatCannotBeFetchedStopsTheRun(t *testing.T) {
	t.Parallel()
	p := newCIProject(t)
	event := p.pushBug(nil)
	for platform, setting := range map[string]string{"GitHub": "fetch-depth: 0", "GitLab": "GIT_DEPTH"} {
		for _, event.forced = range []bool{false, true} {
			job := ciPlatforms[platform](p, event).with("INPUT_TOKEN=expired-token", "CI_JOB_TOKEN=expired-token")
			got := job.run("--checks-only", "--allow-incomplete").exits(t, 2)
			ciMentions(t, got.Stderr, setting)
			if strings.Contains(got.Stdout+got.Stderr, "expired-token") {
				t.Errorf("the token is in the log: %s", got.Stderr)
			}
		}
	}
}

func TestCIEventWithoutARangeAsksForOne(t *testing.T) {
	t.Parallel()
	p := newCIProject(t)
	event := p.pushBug(nil)
	job := p.onGitHub(event).with("GITHUB_EVENT_NAME=issue_comment")
	ciMentions(t, job.run("--checks-only").exits(t, 2).Stderr, "issue_comment", "range")
	r := job.with("INPUT_RANGE=HEAD~2..HEAD").run("--checks-only", "--output", "json").exits(t, 0).report(t)
	p.reviewsFrom(r, p.tip("main~2"), event.head)
}

func TestCIFullCloneNeedsNoServer(t *testing.T) {
	t.Parallel()
	p := newCIProject(t)
	fork := p.feature()
	job := p.onGitHub(ciEvent{kind: "push", branch: "feature", head: p.tip("feature")})
	job.Repo = gitrepo.Clone(t, p.Dir)
	job = job.with("GITHUB_WORKSPACE="+job.Dir, "INPUT_TOKEN=expired-token")
	p.reviewsFrom(job.run("--checks-only", "--output", "json").exits(t, 0).report(t), fork, p.tip("feature"))
}

func TestCIPartialAndSparseCheckouts(t *testing.T) {
	t.Parallel()
	p := newCIProject(t)
	p.Commit("Start the mean", map[string]string{"stats/mean.py": "def mean(total):\n    return total  # before the push\n"})
	event := p.pushBug(map[string]string{"lib/old.txt": "Changed.\n"})
	for platform, checkOut := range ciPlatforms {
		for _, sparse := range []bool{false, true} {
			t.Run(fmt.Sprint(platform, " sparse=", sparse), func(t *testing.T) {
				job := checkOut(p, event, "--filter=blob:none")
				if sparse {
					// A fresh clone, so that the blobs outside the cone were never fetched.
					credentials := job.Env
					job.Repo = gitrepo.At(t, t.TempDir())
					job.Env = credentials
					job.Git("clone", "-q", "--depth=1", "--filter=blob:none", "--sparse", p.server.URL, ".")
				}
				model, untouched := ciReviewer(t), ciChecksums(t, job.Dir)
				job = job.with(model.Env()...).with("GITHUB_WORKSPACE="+job.Dir, "CI_PROJECT_DIR="+job.Dir)
				p.reviewsFrom(job.run("--no-cache", "--output", "json").exits(t, 1).report(t), event.before, event.head)
				ciMentions(t, model.Requests()[0].User, "# before the push", ciBugLine)
				if !maps.Equal(untouched, ciChecksums(t, job.Dir)) {
					t.Error("the run wrote to the checkout")
				}
			})
		}
	}
}

func TestCIFetchesTheChangeAndNotTheTree(t *testing.T) {
	t.Parallel()
	p := newCIProject(t)
	for i := range 300 {
		var text strings.Builder
		for line := range 50 {
			fmt.Fprintf(&text, "%x\n", sha256.Sum256(fmt.Append(nil, i, line)))
		}
		p.Write(fmt.Sprintf("data/%d/%d.txt", i%10, i), text.String())
	}
	event := ciEvent{kind: "push", branch: "main", before: p.add("last.txt")}
	for i := range 5 {
		event.head = p.add(fmt.Sprintf("data/%d/%d.txt", i, i))
	}
	job := p.onGitHub(event)
	tree := p.server.BytesSent()
	p.reviewsFrom(job.run("--checks-only", "--output", "json").exits(t, 0).report(t), event.before, event.head)
	fetched := p.server.BytesSent() - tree
	t.Logf("the checkout took %d bytes and the review %d", tree, fetched)
	if fetched > tree/10 {
		t.Error("the review fetched over a tenth of the tree")
	}
}
