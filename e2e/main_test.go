// Package e2e drives the built binary against real git repositories and loopback servers.
package e2e

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"mcp-review/internal/testkit"
	"mcp-review/report"
)

type result struct {
	Stdout, Stderr string
	Code           int
}

// homes gives each test one HOME, so that its runs share caches and no others do.
var homes sync.Map

func home(t testing.TB) string {
	if dir, ok := homes.Load(t); ok {
		return dir.(string)
	}
	dir, _ := homes.LoadOrStore(t, t.TempDir())
	return dir.(string)
}

// command prepares the binary with a clean environment plus env.
func command(t testing.TB, dir string, env []string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testkit.Binary(t), args...)
	cmd.Dir = dir
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + home(t), "GORACE=atexit_sleep_ms=0"}, env...)
	return cmd
}

func run(t testing.TB, dir string, env []string, args ...string) result {
	t.Helper()
	return start(t, command(t, dir, env, args...))()
}

// start launches cmd and returns the function that waits for it.
func start(t testing.TB, cmd *exec.Cmd) func() result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	return func() result {
		t.Helper()
		var exit *exec.ExitError
		if err := cmd.Wait(); err != nil && !errors.As(err, &exit) {
			t.Fatal(err)
		}
		return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
	}
}

// report decodes what --output json printed.
func (r result) report(t testing.TB) *report.Report {
	t.Helper()
	loaded, err := report.Load(strings.NewReader(r.Stdout))
	if err != nil {
		t.Fatalf("no report (exit %d): %v\n%s\n%s", r.Code, err, r.Stdout, r.Stderr)
	}
	return loaded
}

// exits fails the test unless the run ended with code.
func (r result) exits(t testing.TB, code int) result {
	t.Helper()
	if r.Code != code {
		t.Fatalf("exit %d, want %d\n%s\n%s", r.Code, code, r.Stdout, r.Stderr)
	}
	return r
}
