package app

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcp-review/host"
	"mcp-review/internal/config"
	"mcp-review/internal/mcpstdio"
	"mcp-review/internal/secrets"
	"mcp-review/internal/snapshot"
	"mcp-review/internal/syntax"
	"mcp-review/servers"
)

// HandoverVariable names the file that tells a child server what its parent reviews.
const HandoverVariable = "MCP_REVIEW_HANDOVER"

// handover lets a child serve the parent's snapshot with no CI variables, config or credentials of its own.
type handover struct {
	Repo        string
	Range       snapshot.Range
	Conventions []string
	// Fetched is a pack of the objects that the parent holds only in memory.
	Fetched []byte
}

// startHost connects the four servers and the operator's.
func (a *App) startHost(ctx context.Context, snap *snapshot.Snapshot, cache *syntax.Cache) (*host.Host, error) {
	var list []host.Server
	if a.settings.Transport == "stdio" {
		dir, err := os.MkdirTemp("", "mcp-review-")
		if err != nil {
			return nil, fmt.Errorf("--transport stdio needs a temporary folder: %w; set TMPDIR", err)
		}
		// The children have read the file by the time they answer.
		defer os.RemoveAll(dir)
		if list, err = a.childServers(ctx, snap, filepath.Join(dir, "handover.json")); err != nil {
			return nil, err
		}
	} else {
		workspace := servers.NewWorkspace(snap, cache, a.settings.Conventions)
		for _, name := range servers.Names {
			list = append(list, host.Server{Name: name, InProcess: servers.New(name, workspace), Timeout: a.settings.RequestTimeout})
		}
	}
	for _, s := range a.settings.Servers {
		list = append(list, host.Server{
			Name: s.Name, Command: s.Command, Args: s.Args, Env: environment(s.Env), Timeout: s.Timeout,
			Filter: func(text string) string { return a.scanner.Mask("", text) },
		})
	}
	return host.Start(ctx, list), nil
}

// environment turns NAME into NAME=its value here, and keeps NAME=VALUE.
func environment(listed []string) []string {
	var env []string
	for _, entry := range listed {
		if strings.Contains(entry, "=") {
			env = append(env, entry)
		} else if value, set := os.LookupEnv(entry); set {
			env = append(env, entry+"="+value)
		}
	}
	return env
}

func (a *App) childServers(ctx context.Context, snap *snapshot.Snapshot, file string) ([]host.Server, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if a.event != nil && a.repo.Layout().Partial {
		// A child cannot fetch, so what it may search is fetched first. It reports any gaps itself.
		_, _ = snap.Scan(ctx, nil, func(snapshot.Entry, []byte) {})
	}
	var fetched bytes.Buffer
	if err := a.repo.WriteFetched(&fetched); err != nil {
		return nil, err
	}
	data, err := json.Marshal(handover{a.folder, snap.Range(), a.settings.Conventions, fetched.Bytes()})
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(file, data, 0o600); err != nil {
		return nil, err
	}
	env := environment([]string{HandoverVariable + "=" + file, "PATH", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES"})
	list := make([]host.Server, len(servers.Names))
	for i, name := range servers.Names {
		list[i] = host.Server{Name: name, Command: self, Args: []string{"serve", name}, Env: env, Timeout: a.settings.RequestTimeout}
	}
	return list, nil
}

// Serve runs one tool server over stdio, on the range that the settings name.
func (a *App) Serve(ctx context.Context, name string, in io.Reader) error {
	if err := a.checkOneRange(); err != nil {
		return err
	}
	choice, err := a.chooseRange(ctx)
	if err != nil {
		return err
	}
	return a.serve(ctx, name, choice.Range, in)
}

// ServeForParent runs one tool server on what a handover file describes.
func ServeForParent(ctx context.Context, name, file string, in io.Reader, streams Streams) error {
	var h handover
	data, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(data, &h)
	}
	if err != nil {
		return fmt.Errorf("%s: %w; unset it", HandoverVariable, err)
	}
	a := &App{Streams: streams, scanner: secrets.New(), settings: config.Settings{Conventions: h.Conventions}}
	if a.repo, err = snapshot.Open(h.Repo); err != nil {
		return err
	}
	defer a.Close()
	if err := a.repo.LoadFetched(bytes.NewReader(h.Fetched)); err != nil {
		return err
	}
	return a.serve(ctx, name, h.Range, in)
}

func (a *App) serve(ctx context.Context, name string, r snapshot.Range, in io.Reader) error {
	if !slices.Contains(servers.Names, name) {
		return fmt.Errorf("there is no server %q; name one of %s", name, strings.Join(servers.Names, ", "))
	}
	snap, err := a.snapshot(ctx, r)
	if err != nil {
		return err
	}
	return mcpstdio.Serve(ctx, servers.New(name, servers.NewWorkspace(snap, syntax.NewCache(), a.settings.Conventions)), in, a.Out)
}
