package tool

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"mcp-review/internal/evidence"
	"mcp-review/internal/listing"
	"mcp-review/internal/snapshot"
	"mcp-review/internal/symbols"
	"mcp-review/internal/syntax"
)

// Workspace is what the tools of one run look at.
type Workspace struct {
	Snapshot *snapshot.Snapshot
	Syntax   *syntax.Cache
	Symbols  *symbols.Index
	Evidence *evidence.Finder
	// Conventions are the config's entries: paths or globs on the Rules side, or rules in words.
	Conventions []string
}

// CleanPath turns an argument into a tree path; "" is the root. Paths are only
// ever looked up in git trees, so the checks here are for a clearer message.
func CleanPath(argument string) (string, error) {
	clean := path.Clean(argument)
	if clean == "/" {
		return ".", nil
	}
	if path.IsAbs(clean) || symbols.Within(clean, "..") {
		return "", fmt.Errorf("%s is outside the repository: give a path relative to its root", listing.Path(argument))
	}
	return clean, nil
}

// Read returns the masked text of the file that an argument names.
func (ws *Workspace) Read(side snapshot.Side, argument string) (*snapshot.Text, error) {
	file, err := CleanPath(argument)
	if err != nil {
		return nil, err
	}
	if change, ok := ws.Snapshot.Change(file); ok && side == snapshot.Base && change.Kind == snapshot.Renamed {
		file = change.OldPath
	}
	text, err := ws.Snapshot.Text(side, file)
	if errors.Is(err, snapshot.ErrNotFound) || errors.Is(err, snapshot.ErrNotAFile) {
		return nil, ws.NotFound(side, file)
	}
	return text, err
}

// NotFound explains why a path is not a file, and what to try.
func (ws *Workspace) NotFound(side snapshot.Side, file string) error {
	const maxSuggestions = 5
	name := listing.Path(file)
	files, err := ws.Snapshot.Files(side)
	if err != nil {
		return err
	}
	if file == "." || len(symbols.Under(files, file)) > 0 {
		return fmt.Errorf("%s is a directory: use list_directory", name)
	}
	for _, change := range ws.Snapshot.Changes() {
		switch {
		case side == snapshot.Base && change.Path == file:
			return fmt.Errorf("%s is new in this change: it has no base side", name)
		case side != snapshot.Base && change.OldPath == file && change.Kind == snapshot.Renamed:
			return fmt.Errorf("%s was renamed to %s by this change", name, listing.Path(change.Path))
		case side != snapshot.Base && change.OldPath == file:
			return fmt.Errorf(`%s was deleted by this change: use read_file with side "base"`, name)
		}
	}
	if namesakes := ws.Symbols.Named(path.Base(file)); len(namesakes) > 0 {
		return fmt.Errorf("%s is not a tracked file. Files with that name: %s", name, Paths(namesakes, maxSuggestions))
	}
	return fmt.Errorf("%s is not a tracked file: use list_directory to see what there is", name)
}

// Scope turns an optional file, folder or glob into a filter of head paths. A
// scope that holds no file is an error, so that "no matches" is never a typing mistake.
func (ws *Workspace) Scope(argument string) (func(file string) bool, error) {
	scope, err := CleanPath(argument)
	if err != nil {
		return nil, err
	}
	if len(scope) > symbols.MaxPatternBytes || strings.Count(scope, "{") > 2 || strings.Count(scope, "**") > 3 {
		return nil, errors.New("path is too long or too intricate: give one folder, or a simple glob such as src/**/*.ts")
	}
	files, err := ws.Snapshot.Files(snapshot.Head)
	if err != nil {
		return nil, err
	}
	within := func(file string) bool { return symbols.Within(file, scope) }
	fits := func(file string) bool {
		if !strings.Contains(scope, "/") {
			file = path.Base(file)
		}
		return doublestar.MatchUnvalidated(scope, file)
	}
	for _, want := range []func(string) bool{within, fits} {
		if scope == "." || slices.ContainsFunc(files, func(entry snapshot.Entry) bool { return want(entry.Path) }) {
			return want, nil
		}
	}
	return nil, fmt.Errorf("path %s matches no tracked file: leave it out to search everything", listing.Path(argument))
}

// InScope words a scope for the end of a sentence.
func InScope(argument string) string {
	if argument == "" {
		return ""
	}
	return " in " + listing.Path(argument)
}
