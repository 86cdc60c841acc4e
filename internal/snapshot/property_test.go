package snapshot_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mcp-review/internal/snapshot"
	"mcp-review/internal/testkit/gitrepo"
)

// randomHistory has branches, merges, second roots, equal dates and renames.
// Names are chosen to sort differently as files and as folders.
func randomHistory(random *rand.Rand, commits int) *gitrepo.History {
	h := &gitrepo.History{}
	trees := []files{{}}
	paths := []string{"a/x", "a/y/z", "a.b", "a-b/c", "a0", "b", "c/b", "é"}
	for n := 1; n <= commits; n++ {
		var parents []int
		first := 0
		if n > 1 && random.IntN(20) > 0 {
			first = max(1, n-1-random.IntN(3))
			parents = []int{first}
			if other := 1 + random.IntN(n-1); other != first && random.IntN(4) == 0 {
				parents = append(parents, other)
			}
		}
		tree, changed := maps.Clone(trees[first]), files{}
		for range 1 + random.IntN(3) {
			path, other := paths[random.IntN(len(paths))], paths[random.IntN(len(paths))]
			switch lines := slices.Collect(strings.Lines(tree[path])); {
			case len(lines) == 0:
				changed[path] = numbered(fmt.Sprint(n, path), 12)
			case random.IntN(4) == 0 && tree[other] == "":
				changed[path], changed[other] = "", tree[path]
			default:
				at := random.IntN(len(lines))
				changed[path] = strings.Join(slices.Replace(lines, at, at+random.IntN(2), fmt.Sprintf("edit %d %d\n", n, random.Int())), "")
			}
			maps.Copy(tree, changed)
		}
		trees = append(trees, tree)
		h.Commit(n/3, changed, parents...)
	}
	return h
}

func TestRandomHistoriesMatchGit(t *testing.T) {
	t.Parallel()
	const commits = 40
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 1))
			git := randomHistory(random, commits).Build(t)
			git.Git("-c", fmt.Sprint("repack.useDeltaBaseOffset=", seed%2 == 0), "repack", "-adfq")
			server := gitrepo.Serve(t, git, "")
			ids := strings.Fields(git.Git("rev-list", "--all"))
			for round := range 12 {
				base, head := ids[random.IntN(len(ids))], ids[random.IntN(len(ids))]
				repo := open(t, git.Dir)
				if round < 3 {
					repo = open(t, server.Checkout(t, head).Dir)
					repo.UseRemote(snapshot.Remote{URL: server.URL})
				}
				compareWithGit(t, git, repo, base, head)
			}
		})
	}
}

func compareWithGit(t *testing.T, git *gitrepo.Repo, repo *snapshot.Repo, base, head string) {
	bases, _ := git.Command("merge-base", "--all", base, head).Output()
	got := must(repo.MergeBase(t.Context(), snapshot.ID(base), snapshot.ID(head)))
	if (got == "") != (len(bases) == 0) || !strings.Contains(string(bases), string(got)) {
		t.Errorf("merge base of %s %s: got %q, want one of %q", base, head, got, bases)
	}
	equal(t, "ancestry", must(repo.IsAncestor(t.Context(), snapshot.ID(base), snapshot.ID(head))), string(bases) == base+"\n")

	snap := must(repo.Snapshot(t.Context(), snapshot.Range{Base: snapshot.ID(base), Head: snapshot.ID(head)}, nil))
	var commits, paths []string
	for i, c := range snap.Commits() {
		commits = append(commits, string(c.ID))
		must(snap.CommitChanges(c))
		if slices.ContainsFunc(snap.Commits()[i:], func(later snapshot.Commit) bool { return slices.Contains(c.Parents, later.ID) }) {
			t.Errorf("%s comes before its parent", c.ID)
		}
	}
	own := strings.Fields(git.Git("rev-list", head))
	behind := git.Git("rev-list", base)
	own = slices.DeleteFunc(own, func(id string) bool { return strings.Contains(behind, id) })
	equal(t, "commits", fmt.Sprint(slices.Sorted(slices.Values(commits))), fmt.Sprint(slices.Sorted(slices.Values(own))))

	for _, change := range snap.Changes() {
		paths = append(paths, change.Path)
		patch := must(snap.Patch(change.Path))
		lines := slices.Clone(patch.Before.Lines)
		for _, h := range slices.Backward(patch.Hunks) {
			lines = slices.Replace(lines, h.Old.Start-1, h.Old.End, patch.After.Slice(h.New)...)
		}
		if change.Kind != snapshot.Deleted {
			equal(t, "rebuilt", strings.Join(lines, "\n"), git.Git("cat-file", "blob", head+":"+change.Path))
		}
	}
	equal(t, "paths", strings.Join(paths, "\n"), git.Git("-c", "core.quotePath=false", "diff", "-M", "--name-only", base, head))
}

func TestBlameMatchesGit(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		git := randomHistory(rand.New(rand.NewPCG(seed, 2)), 60).Build(t)
		snap := take(t, open(t, git.Dir), "")
		for _, file := range must(snap.Files(snapshot.Head)) {
			var got, want []string
			for _, span := range must(snap.Blame(t.Context(), file.Path, snapshot.Span{Start: 2, End: 99}, 1000)) {
				got = append(got, slices.Repeat([]string{string(span.Commit.ID)}, span.Lines.Len())...)
			}
			for line := range strings.Lines(git.Git("blame", "--root", "-l", "-L2,", "HEAD", "--", file.Path)) {
				want = append(want, line[:40])
			}
			equal(t, file.Path, fmt.Sprint(got), fmt.Sprint(want))
		}
	}
}

func TestBlameBudgetAndIntroduced(t *testing.T) {
	t.Parallel()
	var h gitrepo.History
	h.Next(files{"a": "1\n", "gone": "g\n"})
	h.Next(files{"a": "1\n2\n"})
	h.Next(files{"a": "1\n2\n3\n", "gone": ""})
	h.Next(files{"b": "b\n"})
	snap := take(t, open(t, h.Build(t).Dir), "c1..")
	var got []string
	for _, span := range must(snap.Blame(t.Context(), "a", snapshot.Span{Start: 1, End: 3}, 2)) {
		got = append(got, fmt.Sprint(span.Lines, span.Known, span.Commit.Message))
	}
	equal(t, "two commits back", strings.Join(got, " "), "{1 2} false {3 3} truec3")
	introduced := func(path string, line int) string {
		c, _ := snap.Introduced(t.Context(), path, line)
		return c.Message
	}
	equal(t, "written in the range", introduced("a", 2), "c2")
	equal(t, "an older line", introduced("a", 1), "c3")
	equal(t, "a deleted file", introduced("gone", 0), "c3")
	equal(t, "no such file", introduced("nope", 1), "")
}
