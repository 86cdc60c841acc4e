package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcp-review/internal/testkit"
	"mcp-review/internal/testkit/gitrepo"
)

func TestTheDocumentedPrePushHook(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", "local.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, script, _ := strings.Cut(string(manual), "`.git/hooks/pre-push`")
	_, script, _ = strings.Cut(script, "```sh\n")
	script, _, _ = strings.Cut(script, "```")
	script = strings.Replace(script, "mcp-review ", "'"+testkit.Binary(t)+"' --checks-only ", 1)

	for _, format := range []string{"--object-format=sha1", "--object-format=sha256"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			repo := gitrepo.New(t, format)
			repo.Git("remote", "add", "origin", gitrepo.New(t, "--bare", format).Dir)
			repo.Write(".git/hooks/pre-push", script)
			if err := os.Chmod(filepath.Join(repo.Dir, ".git/hooks/pre-push"), 0o755); err != nil {
				t.Fatal(err)
			}
			refused := func(refspec string) {
				t.Helper()
				if out, err := repo.Command("push", "origin", refspec).CombinedOutput(); err == nil || !strings.Contains(string(out), "Checks failed") {
					t.Fatalf("pushing %s: %v\n%s", refspec, err, out)
				}
			}
			conflict := map[string]string{"a.c": strings.Repeat("<", 7) + " ours\n" + strings.Repeat("=", 7) + "\n" + strings.Repeat(">", 7) + " theirs\n"}

			repo.Commit("Root", conflict)
			repo.Commit("Second", map[string]string{"b.c": "b\n"})
			refused("HEAD:refs/heads/trunk")
			repo.Commit("Resolve", map[string]string{"a.c": "a\n"})
			repo.Git("push", "origin", "HEAD:refs/heads/trunk")

			repo.Git("tag", "-am", "Old", "v1", "HEAD~1")
			repo.Git("push", "origin", "v1", "HEAD:refs/heads/topic")
			repo.Git("push", "--force", "origin", "HEAD~1:refs/heads/topic")
			repo.Git("push", "origin", ":topic")

			repo.Commit("Break", conflict)
			repo.Commit("Later", map[string]string{"b.c": "c\n"})
			refused("HEAD:refs/heads/trunk")
			refused("HEAD:refs/heads/new")
		})
	}
}
