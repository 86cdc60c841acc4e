// Package app is one run, start to finish: settings, range, checks, model, ledger, reports.
package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"mcp-review/ci"
	"mcp-review/ci/github"
	"mcp-review/ci/gitlab"
	"mcp-review/internal/config"
	"mcp-review/internal/secrets"
	"mcp-review/internal/snapshot"
	"mcp-review/report"
)

// Version is set at link time in a release.
var Version = "dev"

// Streams are standard output, for the report alone, and standard error, for all else.
type Streams struct{ Out, Err io.Writer }

// App is a repository with its settings and its CI platform.
type App struct {
	Streams
	settings config.Settings
	// process and operatorFile are what the operator says, as against the repository.
	process, operatorFile config.Layer

	folder  string
	repo    *snapshot.Repo
	scanner *secrets.Scanner

	// event is nil outside CI, and actions outside GitHub Actions.
	event   *ci.Event
	actions *github.Job
	// rules is the commit that CI trusts; see configure.
	rules       snapshot.ID
	configFiles []string
	// scratchLedger is the folder of a ledger that lasts only as long as a watch.
	scratchLedger string
	// notes go into every report.
	notes []string
}

func newApp(process config.Layer, streams Streams) *App {
	return &App{Streams: streams, process: process, settings: config.Resolve(process), scanner: secrets.New()}
}

// Open finds the repository and the platform, and reads the config. Process holds the flags, inputs and variables.
func Open(ctx context.Context, process config.Layer, streams Streams) (*App, error) {
	a := newApp(process, streams)
	if err := a.detectPlatform(); err != nil {
		return nil, err
	}
	if err := a.openRepository(); err != nil {
		return nil, err
	}
	if err := a.configure(ctx); err != nil {
		a.Close()
		return nil, err
	}
	return a, nil
}

// Close releases the repository.
func (a *App) Close() { _ = a.repo.Close() }

func (a *App) detectPlatform() (err error) {
	if a.settings.Staged || a.settings.Watch {
		// These are about a work tree, whatever started them.
		return nil
	}
	if a.actions, err = github.Detect(cmp.Or(a.settings.Token, os.Getenv("GITHUB_TOKEN"))); err != nil {
		return err
	}
	if a.actions != nil {
		a.event = &a.actions.Event
		return nil
	}
	a.event, err = gitlab.Detect()
	return err
}

func (a *App) openRepository() (err error) {
	a.folder = cmp.Or(a.settings.Repo, ".")
	a.repo, err = snapshot.Open(a.folder)
	if err != nil && a.settings.Repo == "" && a.event != nil && a.event.Workspace != "" {
		a.folder = a.event.Workspace
		a.repo, err = snapshot.Open(a.folder)
	}
	if err != nil || a.event == nil {
		return err
	}
	if remote, found := a.remote(); found {
		a.repo.UseRemote(remote)
	}
	return nil
}

// remote prefers the CI job's own server and token to what the checkout was left with.
func (a *App) remote() (snapshot.Remote, bool) {
	origin, found := a.repo.Origin()
	if a.event != nil && a.event.Remote.URL != "" && (a.event.Remote.Password != "" || !found) {
		return a.event.Remote, true
	}
	return origin, found
}

// Logf writes a line to standard error, where a CI runner looks for commands.
func (s Streams) Logf(format string, args ...any) {
	fmt.Fprintln(s.Err, "mcp-review: "+report.Inert(fmt.Sprintf(format, args...)))
}

// StateFolder holds the usage history and the assistant's runs.
func StateFolder() (string, error) {
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "mcp-review"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", errors.New("there is no folder for state; set HOME or XDG_STATE_HOME")
	}
	return filepath.Join(home, ".local", "state", "mcp-review"), nil
}

func cacheFolder() (string, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, "mcp-review", "answers"), nil
}
