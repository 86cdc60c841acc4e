package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcp-review/internal/config"
	"mcp-review/internal/snapshot"
)

// configure resolves the settings. In CI the repository's config comes from a commit
// that the change under review did not write; locally, from the work tree.
func (a *App) configure(ctx context.Context) (err error) {
	a.notes, a.configFiles = nil, nil
	if a.event != nil {
		if a.rules, err = a.event.Rules(ctx, a.repo); err != nil {
			return err
		}
	}
	var own, operator config.Layer
	named := a.settings.ConfigFile
	inside := a.pathInRepository(named)
	if !a.namesOwnConfig(inside) {
		if own, err = a.repositoryConfig(ctx, a.trustedName(inside)); err != nil {
			return err
		}
	}
	if named != "" && a.trustedName(inside) == "" {
		if operator, err = a.readConfig(named, named, config.OperatorFile); err != nil {
			return err
		}
	}
	a.operatorFile = operator
	a.resolve(own)
	return nil
}

// resolve puts the operator's settings over the repository's own.
func (a *App) resolve(own config.Layer) {
	a.settings = config.Resolve(own, a.operatorFile, a.process)
	for i, rule := range a.settings.Conventions {
		a.settings.Conventions[i] = a.scanner.Mask("", rule)
	}
}

// governing returns the App whose rules apply to the changes since base. On the default branch, a range that
// catches up starts before the commit that the event trusts, and so includes whatever wrote that commit's rules.
func (a *App) governing(ctx context.Context, base snapshot.ID) (*App, error) {
	if a.event == nil || a.event.Branch != a.event.DefaultBranch || base == "" || base == a.rules {
		return a, nil
	}
	earlier := *a
	earlier.rules, earlier.notes, earlier.configFiles = base, nil, nil
	own, err := earlier.committedConfig(ctx, base, a.pathInRepository(a.settings.ConfigFile))
	if _, invalid := errors.AsType[*config.Error](err); invalid {
		earlier.notes = append(slices.Clone(a.notes), fmt.Sprintf("The config at %s is invalid (%v), so a later one was used.", base.Short(), err))
		return &earlier, nil
	}
	earlier.resolve(own)
	return &earlier, err
}

// trustedName is set when --config names a file of the checkout in CI. That file is the repository's, not the operator's.
func (a *App) trustedName(inside string) string {
	if a.event == nil {
		return ""
	}
	return inside
}

// namesOwnConfig is true when a local operator vouches for the repository's own file.
func (a *App) namesOwnConfig(inside string) bool {
	return a.event == nil && slices.Contains(config.FileNames, strings.ToLower(inside))
}

// pathInRepository is "" for a path outside the work tree. A link in either direction counts as inside.
func (a *App) pathInRepository(path string) string {
	if path == "" || a.repo.Root() == "" {
		return ""
	}
	written, _ := filepath.Abs(path)
	folder, _ := filepath.EvalSymlinks(filepath.Dir(written))
	resolved, _ := filepath.EvalSymlinks(written)
	realRoot, _ := filepath.EvalSymlinks(a.repo.Root())
	for _, candidate := range []string{written, filepath.Join(folder, filepath.Base(written)), resolved} {
		for _, root := range []string{a.repo.Root(), realRoot} {
			if inside, err := filepath.Rel(root, candidate); err == nil && filepath.IsLocal(inside) {
				return filepath.ToSlash(inside)
			}
		}
	}
	return ""
}

func (a *App) repositoryConfig(ctx context.Context, name string) (config.Layer, error) {
	switch {
	case a.event != nil:
		return a.trustedConfig(ctx, name)
	case a.repo.Root() == "":
		head, err := a.repo.Resolve(ctx, "HEAD")
		if err != nil {
			return config.Layer{}, nil //nolint:nilerr // An unborn HEAD has no config.
		}
		return a.committedConfig(ctx, head, "")
	}
	name, err := a.workTreeConfigName()
	if name == "" || err != nil {
		return config.Layer{}, err
	}
	return a.readConfig(filepath.Join(a.repo.Root(), name), name, config.AnyFile)
}

func (a *App) trustedConfig(ctx context.Context, name string) (config.Layer, error) {
	trusted, err := a.committedConfig(ctx, a.rules, name)
	var invalid *config.Error
	if !errors.As(err, &invalid) {
		return trusted, err
	}
	// Otherwise a broken config could never be mended.
	pushed, pushedErr := a.committedConfig(ctx, a.event.Head, name)
	if pushedErr != nil {
		return pushed, pushedErr
	}
	a.notes = append(a.notes, fmt.Sprintf("The config from before this change is invalid (%v), so the pushed one was used.", invalid))
	pushed.Dismissed = nil
	return pushed, nil
}

// committedConfig reads the named config, or else the usual one, from a commit. With no commit or file it is empty.
func (a *App) committedConfig(ctx context.Context, commit snapshot.ID, name string) (config.Layer, error) {
	if commit == "" {
		return config.Layer{}, nil
	}
	if name == "" {
		names, err := a.repo.TopNames(ctx, commit)
		if err == nil {
			name, err = configNameAmong(names)
		}
		if name == "" || err != nil {
			return config.Layer{}, err
		}
	}
	text, err := a.repo.TextAt(ctx, commit, name)
	switch {
	case errors.Is(err, snapshot.ErrNotFound):
		a.notes = append(a.notes, fmt.Sprintf("%s is not in commit %s, from which CI takes the config, so it was not used.", name, commit.Short()))
		return config.Layer{}, nil
	case errors.Is(err, snapshot.ErrBinary), errors.Is(err, snapshot.ErrTooLarge), errors.Is(err, snapshot.ErrEncoding), errors.Is(err, snapshot.ErrNotAFile):
		return config.Layer{}, &config.Error{Source: name, Problem: err.Error()}
	case err != nil:
		return config.Layer{}, err
	}
	a.configFiles = append(a.configFiles, name+" at "+commit.Short())
	return a.parseConfig(name, []byte(text.Content), config.AnyFile)
}

func (a *App) workTreeConfigName() (string, error) {
	entries, err := os.ReadDir(a.repo.Root())
	if err != nil {
		return "", err
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return configNameAmong(names)
}

func configNameAmong(names []string) (string, error) {
	names = slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(config.FileNames, strings.ToLower(name)) })
	if len(names) > 1 {
		return "", &config.Error{Source: strings.Join(names, " and "), Problem: "there is more than one config file; keep one"}
	}
	return strings.Join(names, ""), nil
}

func (a *App) readConfig(path, name string, scope config.FileScope) (config.Layer, error) {
	file, err := os.Open(path)
	if err != nil {
		return config.Layer{}, fmt.Errorf("cannot read the config: %w; check the path", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, config.MaxFileBytes+1))
	if err != nil {
		return config.Layer{}, fmt.Errorf("cannot read the config: %w; name a file", err)
	}
	a.configFiles = append(a.configFiles, path)
	return a.parseConfig(name, data, scope)
}

// parseConfig masks the parts of a config that reports and logs repeat.
func (a *App) parseConfig(name string, data []byte, scope config.FileScope) (config.Layer, error) {
	layer, err := config.ParseFile(name, data, scope)
	if invalid, is := errors.AsType[*config.Error](err); is {
		invalid.Problem = a.scanner.Mask("", invalid.Problem)
	}
	for i, d := range layer.Dismissed {
		layer.Dismissed[i].Reason = a.scanner.Mask("", d.Reason)
	}
	return layer, err
}
