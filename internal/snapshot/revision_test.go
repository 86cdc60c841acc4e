package snapshot_test

import (
	"strings"
	"testing"
	"time"

	"mcp-review/internal/snapshot"
	"mcp-review/internal/testkit/gitrepo"
)

func TestRevisionsAsGitSpellsThem(t *testing.T) {
	t.Parallel()
	origin := gitrepo.New(t)
	first := origin.Commit("first", files{"a": "1\n"})
	origin.Git("tag", "-a", "-m", "release", "v1")
	origin.Commit("second", files{"a": "2\n"})
	git := gitrepo.Clone(t, origin.Dir)
	git.Git("checkout", "-qb", "topic/x", first)
	git.Commit("side", files{"b": "1\n"})
	git.Git("checkout", "-q", "main")
	git.Git("merge", "-q", "--no-edit", "topic/x")
	git.Git("fetch", "-q")
	git.Git("branch", "config", "HEAD~1") // also a file in the git folder
	for range 2 {                         // loose, then packed
		repo := open(t, git.Dir)
		for _, revision := range []string{
			"HEAD", "@", "HEAD~", "HEAD~2", "HEAD^2", "HEAD^^", "HEAD^2~1", "HEAD^0", "@~0", "v1", "v1^{}", "v1^{commit}", "tags/v1",
			"refs/heads/main", "topic/x", "config", "origin", "origin/main", "@{u}", "main@{UPSTREAM}~1", "ORIG_HEAD", "FETCH_HEAD",
			first, first[:7], strings.ToUpper(first[:5]), git.Git("describe"), "HEAD@{1}", "@{-1}", "HEAD^{/side}",
		} {
			got, err := repo.Resolve(t.Context(), revision)
			equal(t, revision, err, nil)
			equal(t, revision, string(got), git.Git("rev-parse", revision+"^{commit}"))
		}
		for _, revision := range []string{
			"", "nope", "HEAD~9", "HEAD^3", "HEAD~x", "HEAD^{tree}", "HEAD:a", "topic", "../config", "--all", "topic/x@{u}", "abc",
			strings.Repeat("1", 40), "HEAD~99999999999999999999", git.Git("rev-parse", "--short", "HEAD:a"), "a\nb", "a\\b", "index", "HEAD@{99}",
		} {
			_, err := repo.Resolve(t.Context(), revision)
			fails(t, err, snapshot.ErrNotFound, ": ")
		}
		git.Git("-c", "gc.reflogExpire=never", "-c", "gc.reflogExpireUnreachable=never", "gc", "-q")
	}
}

func TestRanges(t *testing.T) {
	t.Parallel()
	var h gitrepo.History
	root := h.Next(files{"a": "a\n"})
	h.Commit(10, files{"side": "s\n"}, root)
	h.Commit(20, files{"alone": "x\n"})
	h.Commit(40, files{"c": "c\n"}, h.Commit(30, files{"b": "b\n"}, root))
	repo := open(t, h.Build(t).Dir)
	for spec, want := range map[string]string{
		"": "A c", "c4": "A b", "c4^!": "A b", "c1": "A a", "c1..c5": "A b, A c", "c2..c5": "A b, A c", "c2...": "A b, A c", "..c2": "A side", "c5..": "",
	} {
		equal(t, spec, status(take(t, repo, spec).Changes()), want)
	}
	for spec, want := range map[string]string{"c5..c1": "did you mean c1..c5", "c5...c4": "reversed", "c3..c5": "no history in common", "x..c5": `"x"`} {
		_, err := repo.ParseRange(t.Context(), spec)
		fails(t, err, nil, want)
	}
	count := func(bounds snapshot.Range, err error) int {
		return len(must(repo.Snapshot(t.Context(), must(bounds, err), nil)).Commits())
	}
	for n, want := range map[int]int{1: 1, 2: 2, 3: 3, 1 << 40: 3} {
		equal(t, "last", count(repo.Last(t.Context(), n)), want)
	}
	for seconds, want := range map[int64]int{41: 0, 40: 1, 5: 2, -1: 3} {
		equal(t, "since", count(repo.Since(t.Context(), time.Unix(1_700_000_000+seconds, 0))), want)
	}
	_, err := open(t, gitrepo.New(t).Dir).ParseRange(t.Context(), "")
	fails(t, err, snapshot.ErrNotFound, "--staged")
	_, err = snapshot.Open(t.TempDir())
	fails(t, err, nil, "not a git repository")
}

func TestAShallowEdgeIsNotARoot(t *testing.T) {
	t.Parallel()
	var h gitrepo.History
	for _, content := range []string{"1\n", "2\n", "3\n"} {
		h.Next(files{"a": content})
	}
	repo := open(t, gitrepo.Clone(t, "file://"+h.Build(t).Dir, "--depth=2").Dir)
	equal(t, "within the clone", status(take(t, repo, "").Changes()), "M a")
	_, err := repo.ParseRange(t.Context(), "HEAD~1")
	fails(t, err, snapshot.ErrMissing, "--unshallow")
	_, err = repo.Last(t.Context(), 5)
	fails(t, err, snapshot.ErrMissing, "--unshallow")
	_, err = repo.Since(t.Context(), time.Time{})
	fails(t, err, snapshot.ErrMissing, "--unshallow")
	equal(t, "blame", must(take(t, repo, "HEAD~1..HEAD~1").Blame(t.Context(), "a", snapshot.Span{Start: 1, End: 1}, 9))[0].Known, false)
}

func TestRefsAndNewCommits(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"sha1", "sha256"} {
		git := gitrepo.New(t, "--object-format="+format)
		repo := open(t, git.Dir)
		equal(t, "refs before the first commit", len(must(repo.Refs(t.Context()))), 0)
		git.Commit("one", files{"a": "1\n", "d/b": "1\n"})
		git.Git("tag", "-am", "release", "v1")
		git.Git("gc", "-q")
		git.Commit("two", nil)
		head := snapshot.ID(git.Commit("three", nil))
		git.Write(".git/refs/heads/main.lock", "")
		refs := must(repo.Refs(t.Context()))
		equal(t, "refs", len(refs), 2)
		equal(t, "branch", refs["refs/heads/main"], head)
		vanished := snapshot.ID(strings.Repeat("1", len(head)))
		commits := must(repo.NewCommits(t.Context(), head, []snapshot.ID{refs["refs/tags/v1"], vanished}))
		equal(t, "new", len(commits), 2)
		equal(t, "oldest", commits[0].Subject(), "two")
		equal(t, "names", strings.Join(must(repo.TopNames(t.Context(), head)), " "), "a d")
	}
}

func TestAnEmptiedRefIsNotReadAsItsOlderValue(t *testing.T) {
	t.Parallel()
	git := gitrepo.New(t)
	git.Commit("packed", nil)
	git.Git("pack-refs", "--all")
	git.Write(".git/refs/heads/main", "")
	_, err := open(t, git.Dir).ParseRange(t.Context(), "")
	fails(t, err, nil, "git fsck")
}
