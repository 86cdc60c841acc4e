package snapshot_test

import (
	"os"
	"path/filepath"
	"testing"

	"mcp-review/internal/snapshot"
	"mcp-review/internal/testkit/gitrepo"
)

func TestStagedInEveryIndexFormat(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ init, convert []string }{
		"plain":     {},
		"version 4": {convert: []string{"update-index", "--index-version=4"}},
		"split":     {convert: []string{"update-index", "--split-index"}},
		"sparse":    {convert: []string{"sparse-checkout", "set", "--cone", "--sparse-index", "in"}},
		"SHA-256":   {init: []string{"--object-format=sha256"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			git := gitrepo.New(t, c.init...)
			repo := open(t, git.Dir)
			equal(t, "no index yet", status(take(t, repo, "staged").Changes()), "")
			git.Write("in/a", "one\n")
			git.Git("add", ".")
			equal(t, "before the first commit", status(take(t, repo, "staged").Changes()), "A in/a")
			first := git.Commit("one", files{"in/old": numbered("old", 9), "gone": "g\n", "out/deep/b": "b\n"})
			if c.convert != nil {
				git.Git(c.convert...)
			}
			git.Git("config", "diff.ignoreSubmodules", "all")
			equal(t, "nothing staged", status(take(t, repo, "staged").Changes()), "")

			git.Write("in/a", "one\nstaged\n")
			git.Write("in/empty", "")
			git.Remove("gone")
			git.Git("mv", "in/old", "in/new")
			git.Git("add", "-A")
			git.Write("in/a", "not staged\n")
			git.Write("in/intent", "later\n")
			git.Git("add", "-N", "in/intent")
			git.Git("update-index", "--add", "--cacheinfo", "160000,"+first+",module")
			staged := take(t, repo, "staged")
			equal(t, "changes", status(staged.Changes()), "D gone, M in/a, A in/empty, R in/old in/new, A module")
			equal(t, "partly staged", must(staged.Patch("in/a")).After.Content, "one\nstaged\n")
			equal(t, "outside the cone", must(staged.Text(snapshot.Head, "out/deep/b")).Content, "b\n")
			spans := must(staged.Blame(t.Context(), "in/a", snapshot.Span{Start: 1, End: 2}, 9))
			equal(t, "blame", string(spans[0].Commit.ID)+string(spans[1].Commit.ID), first)

			git.Git("commit", "-qm", "two")
			equal(t, "source once committed", take(t, repo, "").SourceID(), staged.SourceID())
			equal(t, "source of nothing", take(t, repo, "staged").SourceID() == staged.SourceID(), false)

			blob := git.Git("rev-parse", "HEAD:in/a")
			git.Pipe("100644 "+blob+" 2\tin/both\n100644 "+blob+" 3\tin/both\n", "update-index", "--index-info")
			_, err := repo.Staged(t.Context())
			fails(t, err, nil, `"in/both" has an unresolved merge conflict`)
		})
	}
}

func TestAnIndexWithoutItsChecksum(t *testing.T) {
	git := gitrepo.New(t)
	git.Write("a", "a\n")
	git.Git("add", "a")
	path := filepath.Join(git.Dir, ".git/index")
	index := must(os.ReadFile(path))
	clear(index[len(index)-20:]) // as index.skipHash writes it
	must(0, os.WriteFile(path, index, 0o600))
	t.Setenv("PATH", "")
	equal(t, "changes", status(take(t, open(t, git.Dir), "staged").Changes()), "A a")

	must(0, os.WriteFile(path, index[:30], 0o600))
	_, err := open(t, git.Dir).Staged(t.Context())
	fails(t, err, nil, "damaged index")
}

func TestAnotherRepositorysHookVariablesAreIgnored(t *testing.T) {
	hooked, other := gitrepo.New(t), gitrepo.New(t)
	hooked.Commit("one", files{"hooked": "x\n"})
	other.Write("other", "x\n")
	other.Git("add", ".")
	t.Chdir(hooked.Dir)
	t.Setenv("GIT_DIR", ".git")
	t.Setenv("GIT_INDEX_FILE", ".git/index")
	equal(t, "its own", status(take(t, open(t, "."), "").Changes()), "A hooked")
	equal(t, "the other", status(take(t, open(t, other.Dir), "staged").Changes()), "A other")
}
