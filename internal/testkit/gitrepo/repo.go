// Package gitrepo builds and serves repositories for tests, with real git.
package gitrepo

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// Epoch is the time of a repository's first command. Each later one is a
// second on, so that ids repeat from run to run.
var Epoch = time.Date(2026, time.January, 1, 12, 0, 0, 0, time.UTC)

// Repo is a repository in a temporary folder.
type Repo struct {
	Dir string
	Env []string // added to the environment of every command

	t     testing.TB
	clock atomic.Int64
}

// New makes an empty repository on the branch main. The arguments go to git init.
func New(t testing.TB, initArgs ...string) *Repo {
	t.Helper()
	r := At(t, t.TempDir())
	r.Git(append([]string{"init", "-q", "--template=", "-b", "main"}, initArgs...)...)
	return r
}

// At runs commands in a folder that exists already.
func At(t testing.TB, dir string) *Repo { return &Repo{Dir: dir, t: t} }

// Clone clones the URL or folder. The arguments go to git clone.
func Clone(t testing.TB, source string, cloneArgs ...string) *Repo {
	t.Helper()
	r := At(t, t.TempDir())
	r.Git(append(append([]string{"clone", "-q", "--template="}, cloneArgs...), source, ".")...)
	return r
}

// Command prepares a git command that owes nothing to the user's settings.
func (r *Repo) Command(args ...string) *exec.Cmd {
	date := fmt.Sprintf("%d +0000", Epoch.Unix()+r.clock.Add(1))
	cmd := exec.Command("git", args...)
	cmd.Dir = r.Dir
	cmd.Env = append(cleanEnv(), "GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date)
	cmd.Env = append(cmd.Env, r.Env...)
	return cmd
}

func cleanEnv() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "GIT_TERMINAL_PROMPT=0",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_AUTHOR_NAME=Test Author", "GIT_AUTHOR_EMAIL=author@example.com",
		"GIT_COMMITTER_NAME=Test Author", "GIT_COMMITTER_EMAIL=author@example.com",
		"GIT_CONFIG_COUNT=3",
		"GIT_CONFIG_KEY_0=gc.auto", "GIT_CONFIG_VALUE_0=0",
		"GIT_CONFIG_KEY_1=maintenance.auto", "GIT_CONFIG_VALUE_1=false",
		"GIT_CONFIG_KEY_2=core.fsync", "GIT_CONFIG_VALUE_2=none",
	}
}

// Git runs git and returns its trimmed output. A failure ends the test.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	return r.Pipe("", args...)
}

// Pipe is Git with standard input.
func (r *Repo) Pipe(input string, args ...string) string {
	r.t.Helper()
	var stderr bytes.Buffer
	cmd := r.Command(args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s%s", strings.Join(args, " "), err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// Write puts a file in the work tree.
func (r *Repo) Write(path, content string) {
	r.t.Helper()
	full := filepath.Join(r.Dir, path)
	if err := os.MkdirAll(filepath.Dir(full), 0o755); err != nil {
		r.t.Fatal(err)
	}
	if err := os.WriteFile(full, []byte(content), 0o644); err != nil {
		r.t.Fatal(err)
	}
}

// Remove takes a file or folder out of the work tree.
func (r *Repo) Remove(path string) {
	r.t.Helper()
	if err := os.RemoveAll(filepath.Join(r.Dir, path)); err != nil {
		r.t.Fatal(err)
	}
}

// Commit writes the files, commits the whole work tree and returns the id.
func (r *Repo) Commit(message string, files map[string]string) string {
	r.t.Helper()
	for path, content := range files {
		r.Write(path, content)
	}
	r.Git("add", "-A")
	r.Pipe(message, "commit", "-q", "--allow-empty", "--allow-empty-message", "-F", "-")
	return r.Git("rev-parse", "HEAD")
}
