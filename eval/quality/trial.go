package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"mcp-review/eval/corpus"
	"mcp-review/report"
)

// trial is one case within a study.
type trial struct {
	corpus.Case
	study *study
	name  string
}

// view and home are named in the tool script, so they hold nothing that tells the case.
func (t *trial) view() string { return filepath.Join(t.study.dir, "views", t.name, "repo") }
func (t *trial) home() string { return filepath.Join(t.study.dir, "views", t.name, "home") }

func (t *trial) private(name string) string {
	return filepath.Join(t.study.dir, "private", strings.ReplaceAll(t.ID, "/", "_"), name)
}

func (t *trial) reportFile() string { return t.private("report.json") }

// makeView creates a repository that borrows the clone's objects and has one
// ref, at the head: nothing in it leads to the fix.
func (t *trial) makeView(ctx context.Context) error {
	clone, err := corpus.Clone(t.study.Clones, t.Repo)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(t.home(), 0o750); err != nil {
		return err
	}
	git := func(args ...string) (string, error) {
		command := exec.CommandContext(ctx, "git", args...)
		command.Env = t.environment()
		return output(command)
	}
	objects, err := git("-C", clone, "rev-parse", "--path-format=absolute", "--git-path", "objects")
	if err != nil {
		return err
	}
	if _, err := git("init", "--quiet", "--bare", "--template=", "--initial-branch=main", t.view()); err != nil {
		return err
	}
	if err := writeFile(filepath.Join(t.view(), "objects", "info", "alternates"), objects, 0o600); err != nil {
		return err
	}
	_, err = git("-C", t.view(), "update-ref", "refs/heads/main", t.Head)
	return err
}

func (t *trial) environment() []string {
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.home()}
	if t.study.JobSize > 0 {
		env = append(env, "MCP_REVIEW_JOB_SIZE="+strconv.Itoa(t.study.JobSize))
	}
	return env
}

func (t *trial) command(ctx context.Context, stdin io.Reader, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, t.study.Binary, args...)
	command.Dir, command.Env, command.Stdin = t.view(), t.environment(), stdin
	return command
}

// output returns standard output even when the command fails, with standard error as the error's text.
func output(command *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%s (%w)", strings.TrimSpace(stderr.String()), err)
	}
	return string(stdout), err
}

// saveReport runs a command that prints a JSON report. Its exit code is the review's verdict, not a failure.
func (t *trial) saveReport(command *exec.Cmd) error {
	printed, runErr := output(command)
	if _, err := report.Load(strings.NewReader(printed)); err != nil {
		return errors.Join(runErr, err)
	}
	return writeFile(t.reportFile(), printed, 0o600)
}

func (t *trial) report() (*report.Report, error) {
	data, err := os.ReadFile(t.reportFile())
	if err != nil {
		return nil, fmt.Errorf("the review is not finished: %w", err)
	}
	return report.Load(bytes.NewReader(data))
}
