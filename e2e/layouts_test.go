package e2e

import (
	"fmt"
	"io/fs"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"mcp-review/internal/testkit"
	"mcp-review/internal/testkit/gitrepo"
	"mcp-review/report"
)

// The checks flag this JSON only if they read both the old and the new version.
const (
	soundJSON    = "{\n  \"a\": 1\n}\n"
	brokenJSON   = "{\n  \"a\": 1 1\n}\n"
	layoutResult = "app/conf.json lib/added.txt | app/conf.json:2"
)

// layoutHistory makes two commits, of which the second gives layoutResult.
func layoutHistory(t *testing.T, initArgs ...string) *gitrepo.Repo {
	git := gitrepo.New(t, initArgs...)
	git.Commit("Start", map[string]string{"app/conf.json": soundJSON, "lib/kept.txt": "kept\n", "top.txt": "top\n"})
	git.Commit("Break", map[string]string{"app/conf.json": brokenJSON, "lib/added.txt": "added\n"})
	return git
}

func runChecks(t *testing.T, dir string, env []string, args ...string) result {
	t.Helper()
	return run(t, dir, env, append([]string{"--checks-only", "--output", "json"}, args...)...)
}

// expectPlaces compares the changed files, then the findings' places.
func expectPlaces(t *testing.T, r result, want string) {
	t.Helper()
	var words []string
	reviewed := r.report(t)
	for _, file := range reviewed.Files {
		words = append(words, file.Path)
	}
	words = append(words, "|")
	for _, finding := range reviewed.Findings {
		words = append(words, fmt.Sprintf("%s:%d", finding.Path, finding.Line))
	}
	if got := strings.Join(words, " "); got != want || reviewed.Status == report.Incomplete {
		t.Errorf("got %q (%s), want %q\n%s", got, reviewed.Status, want, r.Stderr)
	}
}

func expectRefusal(t *testing.T, r result, cause string) {
	t.Helper()
	if r.exits(t, 2); !strings.Contains(r.Stderr, cause) || strings.Count(r.Stderr, "\n") != 1 || r.Stdout != "" {
		t.Errorf("want one line naming %q, got %q and the output %q", cause, r.Stderr, r.Stdout)
	}
}

func servedLayout(t *testing.T, cloneArgs ...string) *gitrepo.Repo {
	return gitrepo.Clone(t, gitrepo.Serve(t, layoutHistory(t), "").URL, cloneArgs...)
}

var withoutGit = []string{"PATH="}

func TestLayoutsNeedNoGit(t *testing.T) {
	t.Parallel()
	after := func(args ...string) func(*testing.T) string {
		return func(t *testing.T) string {
			git := layoutHistory(t)
			git.Git(args...)
			return git.Dir
		}
	}
	for name, build := range map[string]func(*testing.T) string{
		"packed":            after("gc", "-q"),
		"detached":          after("checkout", "-q", "--detach"),
		"sparse":            after("sparse-checkout", "set", "--cone", "--sparse-index", "lib"),
		"replaced commit":   after("replace", "HEAD~", "HEAD"),
		"subfolder":         func(t *testing.T) string { return filepath.Join(layoutHistory(t).Dir, "lib") },
		"bare":              func(t *testing.T) string { return gitrepo.Clone(t, layoutHistory(t).Dir, "--bare").Dir },
		"shallow":           func(t *testing.T) string { return servedLayout(t, "--depth=2").Dir },
		"blobless":          func(t *testing.T) string { return servedLayout(t, "--filter=blob:none").Dir },
		"treeless":          func(t *testing.T) string { return servedLayout(t, "--filter=tree:0").Dir },
		"sparse, blobless":  func(t *testing.T) string { return servedLayout(t, "--filter=blob:none", "--sparse").Dir },
		"separate git file": func(t *testing.T) string { return layoutHistory(t, "--separate-git-dir", t.TempDir()).Dir },
		"reference": func(t *testing.T) string {
			source := layoutHistory(t).Dir
			return gitrepo.Clone(t, "file://"+source, "--reference", source).Dir
		},
		"maintenance": func(t *testing.T) string {
			git := layoutHistory(t)
			git.Git("maintenance", "run", "--task=loose-objects")
			git.Git("prune-packed")
			git.Git("multi-pack-index", "write")
			return git.Dir
		},
		"linked work tree": func(t *testing.T) string {
			git, dir := layoutHistory(t), t.TempDir()
			git.Git("worktree", "add", "-q", "-b", "other", dir)
			git.Commit("Move on", map[string]string{"later.txt": "later\n"})
			return dir
		},
		"submodule": func(t *testing.T) string {
			outer := gitrepo.New(t)
			outer.Git("-c", "protocol.file.allow=always", "submodule", "add", "-q", layoutHistory(t).Dir, "inner")
			return filepath.Join(outer.Dir, "inner")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expectPlaces(t, runChecks(t, build(t), withoutGit), layoutResult)
		})
	}
}

func TestLayoutsThatNeedGit(t *testing.T) {
	t.Parallel()
	for cause, c := range map[string]struct{ init, convert []string }{
		"SHA-256":      {init: []string{"--object-format=sha256"}},
		"reftable":     {init: []string{"--ref-format=reftable"}},
		"split":        {convert: []string{"update-index", "--split-index"}},
		"sparse index": {convert: []string{"sparse-checkout", "set", "--cone", "--sparse-index", "app"}},
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			if gitrepo.At(t, t.TempDir()).Command(append([]string{"init"}, c.init...)...).Run() != nil {
				t.Skip("the git on PATH is too old for this layout")
			}
			git := layoutHistory(t, c.init...)
			settings := "[diff]\nignoreSubmodules = all\norderFile = /absent\n[color]\nui = always\n[core]\nabbrev = 5\n[unclosed\n"
			if err := os.WriteFile(filepath.Join(home(t), ".gitconfig"), []byte(settings), 0o600); err != nil {
				t.Fatal(err)
			}
			expectPlaces(t, runChecks(t, git.Dir, nil, "main~1..main"), layoutResult)
			git.Git("reset", "-q", "--soft", "HEAD~")
			if c.convert != nil {
				git.Write("other/folded.txt", "folded\n")
				git.Git("add", "other")
				git.Git("commit", "-qm", "Add a folder outside the cone", "other")
				git.Git(c.convert...)
			}
			expectPlaces(t, runChecks(t, git.Dir, nil, "--staged"), layoutResult)
			expectRefusal(t, runChecks(t, git.Dir, withoutGit, "--staged"), cause)
		})
	}
}

func TestLayoutReadOnlyAndOwnedByAnother(t *testing.T) {
	t.Parallel()
	if os.Getuid() != 0 {
		t.Skip("only root can run as another user")
	}
	for _, format := range []string{"sha1", "sha256"} { // git itself distrusts another user's repository
		git := layoutHistory(t, "--object-format="+format)
		binary := filepath.Join(t.TempDir(), "mcp-review")
		if err := exec.Command("cp", testkit.Binary(t), binary).Run(); err != nil {
			t.Fatal(err)
		}
		if err := filepath.WalkDir(filepath.Dir(git.Dir), func(path string, _ fs.DirEntry, _ error) error { return os.Chmod(path, 0o555) }); err != nil {
			t.Fatal(err)
		}
		cmd := command(t, git.Dir, nil, "--checks-only", "--output", "json")
		cmd.Path, cmd.SysProcAttr = binary, &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		expectPlaces(t, start(t, cmd)(), layoutResult)
	}
}

func TestLayoutPartialCloneFindsItsRemote(t *testing.T) {
	t.Parallel()
	t.Run("through a proxy", func(t *testing.T) {
		t.Parallel()
		origin := layoutHistory(t)
		open, guarded := gitrepo.Serve(t, origin, ""), gitrepo.Serve(t, origin, "never given")
		proxy := httptest.NewServer(open)
		defer proxy.Close()
		git := gitrepo.Clone(t, open.URL, "--filter=blob:none")
		// This is the guarded server, under an address that Go does not exempt from proxies.
		git.Git("remote", "set-url", "origin", strings.Replace(guarded.URL, "127.0.0.1", "0.0.0.0", 1))
		expectPlaces(t, runChecks(t, git.Dir, []string{"PATH=", "http_proxy=" + proxy.URL}), layoutResult)
	})
	t.Run("through git's credential helper", func(t *testing.T) {
		t.Parallel()
		const helper = "credential.helper=!f() { echo username=u; echo password=letmein; }; f"
		git := gitrepo.Clone(t, gitrepo.Serve(t, layoutHistory(t), "letmein").URL, "--filter=blob:none", "-c", helper)
		if r := runChecks(t, git.Dir, withoutGit); r.Code < 2 {
			t.Errorf("exit %d with the old version out of reach\n%s", r.Code, r.Stdout)
		}
		expectPlaces(t, runChecks(t, git.Dir, nil), layoutResult)
	})
}

func TestLayoutPointersAndSubmodulesAreListed(t *testing.T) {
	t.Parallel()
	git := layoutHistory(t)
	git.Write("app/model.json", "version https://git-lfs.github.com/spec/v1\noid sha256:"+strings.Repeat("ab", 32)+"\nsize 12\n")
	git.Git("add", ".")
	git.Git("update-index", "--add", "--cacheinfo", "160000,"+git.Git("rev-parse", "HEAD")+",module")
	git.Git("commit", "-qm", "Point elsewhere")
	expectPlaces(t, runChecks(t, git.Dir, nil).exits(t, 0), "app/model.json module |")
}

func TestRevisionsAndLast(t *testing.T) {
	t.Parallel()
	git := gitrepo.Clone(t, layoutHistory(t).Dir)
	git.Git("tag", "-am", "Release", "v1")
	git.Git("checkout", "-qb", "side")
	side := git.Commit("Side", map[string]string{"side.txt": "side\n"})
	git.Git("checkout", "-q", "main")
	git.Commit("Own", map[string]string{"own.txt": "own\n"})
	git.Git("merge", "-q", "--no-edit", "side")
	for args, want := range map[string]string{
		"HEAD~2": layoutResult, "v1": layoutResult, "HEAD^2": "side.txt |", side[:7]: "side.txt |", "HEAD": "side.txt |",
		"origin/main..": "own.txt side.txt |", "@{u}..": "own.txt side.txt |", "side...HEAD^": "own.txt |", "HEAD..HEAD": "|",
		"--last 2": "own.txt side.txt |",
	} {
		expectPlaces(t, runChecks(t, git.Dir, withoutGit, strings.Fields(args)...), want)
	}
	if all := runChecks(t, git.Dir, nil, "--last", "99").report(t); all.Range.Base != "" || len(all.Range.Commits) != 5 || len(all.Files) != 6 {
		t.Errorf("--last 99 did not start at the root: %+v, %+v", all.Range, all.Files)
	}
	expectRefusal(t, runChecks(t, git.Dir, nil, "nope"), `unknown revision "nope"`)
	expectRefusal(t, runChecks(t, git.Dir, nil, "HEAD..v1"), "v1..HEAD")
	expectRefusal(t, runChecks(t, t.TempDir(), nil), "--repo")
	expectRefusal(t, runChecks(t, gitrepo.New(t).Dir, nil), "--staged")
	expectRefusal(t, runChecks(t, servedLayout(t, "--depth=1").Dir, nil), "--unshallow")
}

func TestStagedThroughAHook(t *testing.T) {
	t.Parallel()
	git, hooks := gitrepo.New(t), gitrepo.At(t, t.TempDir())
	saved := filepath.Join(hooks.Dir, "report.json")
	hooks.Write("pre-commit", fmt.Sprintf("#!/bin/sh\nexec '%s' --checks-only --staged --fail-on never --json '%s'\n", testkit.Binary(t), saved))
	if err := os.Chmod(filepath.Join(hooks.Dir, "pre-commit"), 0o755); err != nil {
		t.Fatal(err)
	}
	git.Git("config", "core.hooksPath", hooks.Dir)
	commit := func(git *gitrepo.Repo, want string, args ...string) {
		t.Helper()
		git.Env = []string{"HOME=" + home(t)}
		git.Git(append([]string{"commit", "-qm", "Change"}, args...)...)
		written, err := os.ReadFile(saved)
		if err != nil {
			t.Fatal(err)
		}
		expectPlaces(t, result{Stdout: string(written)}, want)
	}
	for _, name := range []string{"a.json", "b.json", "c.json", "d.json"} {
		git.Write(name, soundJSON)
	}
	git.Git("add", ".")
	commit(git, "a.json b.json c.json d.json |")

	git.Write("a.json", brokenJSON)
	commit(git, "a.json | a.json:2", "-a")

	git.Write("b.json", brokenJSON)
	git.Git("add", "b.json")
	git.Write("c.json", brokenJSON)
	commit(git, "c.json | c.json:2", "c.json")

	git.Write("b.json", soundJSON) // mended, but not staged
	commit(git, "b.json | b.json:2")

	linked := gitrepo.At(t, t.TempDir())
	git.Git("worktree", "add", "-q", "-b", "other", linked.Dir)
	linked.Write("d.json", brokenJSON)
	commit(linked, "d.json | d.json:2", "-a")

	git.Write("d.json", "{}\n")
	commit(git, "d.json |", "d.json")
	if git.Command("merge", "other").Run() == nil {
		t.Fatal("the merge should conflict")
	}
	expectRefusal(t, runChecks(t, git.Dir, nil, "--staged"), "merge conflict")
}

func TestEncodingsGiveTheSameFindings(t *testing.T) {
	t.Parallel()
	wide := func(mark unicode.BOMPolicy) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, mark).NewEncoder().String(text)
			return encoded
		}
	}
	const before, after = "# caf\u00e9\nx = 1\n", "# caf\u00e9\nx = 1\nok = False # \u202e eurT\n"
	review := func(t *testing.T, save func(string) string) result {
		git := gitrepo.New(t)
		git.Commit("Start", map[string]string{"a.json": save(soundJSON), "b.py": save(before)})
		git.Commit("Break", map[string]string{"a.json": save(brokenJSON), "b.py": save(after)})
		return runChecks(t, git.Dir, nil)
	}
	identities := func(r result) (all string) {
		for _, finding := range r.report(t).Findings {
			all += fmt.Sprintln(finding.ID, finding.Path, finding.Line)
		}
		return all
	}
	clean := identities(review(t, strings.Clone))
	if !strings.Contains(clean, "a.json 2") || !strings.Contains(clean, "b.py 3") {
		t.Fatalf("the clean files gave %q", clean)
	}
	for name, save := range map[string]func(string) string{
		"CRLF":             strings.NewReplacer("\n", "\r\n").Replace,
		"byte-order mark":  func(text string) string { return "\ufeff" + text },
		"no final newline": strings.TrimSpace,
		"Latin-1":          strings.NewReplacer("\u00e9", "\xe9").Replace,
		"UTF-16":           wide(unicode.UseBOM),
	} {
		if got := identities(review(t, save)); got != clean {
			t.Errorf("%s: got %q, want %q", name, got, clean)
		}
	}
	for _, save := range []func(string) string{wide(unicode.IgnoreBOM), strings.NewReplacer("\n", " \x00\n").Replace} {
		for _, file := range review(t, save).exits(t, 3).report(t).Files {
			if file.Status != report.Unreviewed || !strings.Contains(file.Reason, "encoding") {
				t.Errorf("a source file with NUL bytes is %+v", file)
			}
		}
	}
}
