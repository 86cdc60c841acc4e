package analyzer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	maxStderrBytes = 1 << 20
	// maxDetailBytes is how much of a command's standard error a fault repeats.
	maxDetailBytes = 400
	// pipeGrace is how long a child that outlives the command may hold its output open.
	pipeGrace = time.Second
)

// credentialVariables are patterns for the keys of model providers and the tokens of CI platforms.
var credentialVariables = []string{
	"*_API_KEY", "ANTHROPIC_*", "MCP_REVIEW_*", "INPUT_*", "ACTIONS_*", "GITHUB_TOKEN", "GH_TOKEN", "GITLAB_TOKEN",
	"CI_*TOKEN", "CI_*PASSWORD", "CI_JOB_JWT*", "CI_REPOSITORY_URL",
}

// exitError is a command that ran to its end and returned a status other than 0.
type exitError struct {
	status int
	detail string
}

func (e *exitError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("exit status %d: %s", e.status, e.detail), ": ")
}

// cappedBuffer keeps the start of a stream.
type cappedBuffer struct {
	data     []byte
	limit    int
	overflow func()
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	room := b.limit - len(b.data)
	b.data = append(b.data, p[:min(len(p), room)]...)
	if len(p) > room {
		b.overflow()
	}
	return len(p), nil
}

func execute(ctx context.Context, command string, o Options) ([]byte, error) {
	timeout := cmp.Or(o.Timeout, DefaultTimeout)
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("it timed out after %s", timeout))
	defer cancel()

	stdout := &cappedBuffer{limit: MaxSARIFBytes, overflow: func() { abort(errTooLarge) }}
	stderr := &cappedBuffer{limit: maxStderrBytes, overflow: func() {}}
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = o.Dir, environment(o.HideEnv), stdout, stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = pipeGrace
	err := cmd.Run()
	if cmd.Process != nil {
		_ = cmd.Cancel() // whatever the command left running
	}

	var exit *exec.ExitError
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case errors.As(err, &exit) && exit.Exited():
		// Masked before it is cut, since half a secret is not recognised.
		detail := strings.Join(strings.Fields(o.Mask("", string(stderr.data))), " ")
		detail = strings.ToValidUTF8(detail[max(0, len(detail)-maxDetailBytes):], "")
		return stdout.data, &exitError{exit.ExitCode(), detail}
	case errors.Is(err, exec.ErrWaitDelay):
		return stdout.data, nil
	}
	return stdout.data, err
}

func environment(hide []string) []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(hide, name) || slices.ContainsFunc(credentialVariables, func(pattern string) bool {
			matched, _ := path.Match(pattern, name)
			return matched
		})
	})
}
