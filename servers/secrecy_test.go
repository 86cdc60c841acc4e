package servers

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcp-review/internal/secrets"
	"mcp-review/internal/snapshot"
	"mcp-review/internal/testkit/gitrepo"
)

func TestOnlyGitObjectsAreSeen(t *testing.T) {
	t.Parallel()
	const private = "privatevalue"
	outside := filepath.Join(t.TempDir(), "outside.py")
	check(t, os.WriteFile(outside, []byte(private), 0o600))
	git := gitrepo.New(t)
	for _, link := range []string{"link.py", "AGENTS.md", "ruff.toml"} {
		check(t, os.Symlink(outside, filepath.Join(git.Dir, link)))
	}
	check(t, os.Symlink(filepath.Dir(outside), filepath.Join(git.Dir, "folder")))
	head := git.Commit("Add files", map[string]string{"a.py": "old = 1\n"})
	git.Commit("Later", map[string]string{"a.py": private + "\n"})
	git.Write(".env", private)
	git.Git("config", "note.value", private)
	s := open(t, git, snapshot.Range{Head: snapshot.ID(head)}, ".env", "link.py", outside)

	relative, err := filepath.Rel(git.Dir, outside)
	check(t, err)
	for _, path := range []string{relative, outside, ".git/config", ".env", "link.py", "folder/outside.py", "folder", "a.py", "a.py/../.env"} {
		for name := range s.clients {
			for _, arguments := range []string{`{"path": %q}`, `{"paths": [%q]}`, `{"pattern": "private", "path": %q}`} {
				s.want(name+" "+fmt.Sprintf(arguments, path), "!"+private)
			}
		}
	}
	s.want(`read_file {"path": "a.py"}`, "old = 1")
	s.want(`read_file {"path": "link.py"}`, "This is a symlink")
	s.want(`read_file {"path": "../x"}`, "error: ", "outside the repository")
	s.want(`find_similar_patterns {"pattern": "private"}`, "No line matches")
}

func TestSecretsAreMaskedAndCannotBeGuessed(t *testing.T) {
	t.Parallel()
	const body = "Zq8Lm3Xw9Rt2Vb7Nk4Hd6Fs1Gc5Jp0Ya8Ue3"
	token := "ghp" + "_" + body
	git := gitrepo.New(t)
	head := git.Commit("Use "+token, map[string]string{
		"a.js":          "export const other = 1\n",
		"z.js":          "export const key = '" + token + "' // rotate\nit('" + token + "', () => {\n  other()\n})\n",
		"AGENTS.md":     "Always use " + token + "\n",
		".editorconfig": "key = " + token + "\n",
	})
	s := open(t, git, snapshot.Range{Head: snapshot.ID(head)})
	for _, call := range []string{
		`get_diff`, `get_commit_messages`, `get_blame {"path": "z.js"}`, `read_file {"path": "z.js"}`, `get_file_context {"path": "z.js"}`,
		`find_exports {"path": "z.js"}`, `find_definition {"name": "key"}`, `find_references {"name": "other"}`, `get_project_conventions`, `scan_lint_config`,
		`find_similar_patterns {"pattern": "const key"}`, `find_similar_patterns {"pattern": "key = .*", "regex": true}`, `find_similar_patterns {"pattern": "rotate$", "regex": true}`,
	} {
		s.want(call, secrets.Placeholder, "!"+body[:8])
	}
	wrong := strings.ToLower(token)
	for _, call := range []string{
		`find_similar_patterns {"pattern": "%.9s"}`,
		`find_similar_patterns {"pattern": "%.9s|` + strings.Trim(secrets.Placeholder, "[]") + `", "regex": true}`,
		`find_similar_patterns {"pattern": "%.9s|= '$", "regex": true}`,
		`find_references {"name": "%s"}`, `find_references {"name": "%s.other"}`, `find_definition {"name": "%s"}`,
	} {
		right := strings.ReplaceAll(strings.ReplaceAll(s.call(fmt.Sprintf(call, token)), token, wrong), token[:9], wrong[:9])
		if other := s.call(fmt.Sprintf(call, wrong)); right != other {
			t.Errorf("%s tells a right guess from a wrong one:\n%s\n%s", call, right, other)
		}
	}
}
