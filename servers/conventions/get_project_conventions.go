package conventions

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"mcp-review/internal/listing"
	"mcp-review/internal/snapshot"
	"mcp-review/internal/symbols"
	"mcp-review/servers/tool"
)

const (
	// defaultInstructionBytes is small because the answer goes into every first request.
	defaultInstructionBytes = 2500
	// maxConfiguredBytes is a budget of its own for the files that the config names.
	maxConfiguredBytes = 12 << 10
	maxDocuments       = 12
	maxNamedInNote     = 4
)

// audience says for whom a document is written, most relevant first.
type audience int

const (
	configured audience = iota // named by the config: all of it counts
	reviewers
	coders       // agents and programmers
	contributors // mostly about process
)

type document struct {
	text     *snapshot.Text
	audience audience
}

func getProjectConventions(_ context.Context, ws *tool.Workspace, args rulesArgs) (string, error) {
	files, err := args.files(ws)
	if err != nil {
		return "", err
	}
	tree, err := ws.Snapshot.Files(snapshot.Rules)
	if err != nil {
		return "", err
	}
	c := collector{ws: ws, tree: tree, seen: map[snapshot.ID]bool{}}
	var b strings.Builder
	for _, entry := range ws.Conventions {
		if !c.addConfigured(entry) {
			b.WriteString("- " + strings.TrimSpace(entry) + "\n")
		}
	}
	b.WriteString(c.excerpts(maxConfiguredBytes))
	for _, dir := range foldersAbove(files) {
		c.addFolder(dir, files, true)
	}
	b.WriteString(c.excerpts(args.budget(defaultInstructionBytes)))
	if len(c.cut) > 0 {
		fmt.Fprintf(&b, "[Not shown in full: %s. Use read_file for the rest.]\n", tool.Paths(c.cut, maxNamedInNote))
	}
	if len(c.unreadable) > 0 {
		fmt.Fprintf(&b, "[Missing or unreadable: %s.]\n", tool.Paths(c.unreadable, maxNamedInNote))
	}
	return cmp.Or(b.String(), "No written conventions apply to these files."), nil
}

// collector gathers instruction files from the Rules side, each content once.
type collector struct {
	ws              *tool.Workspace
	tree            []snapshot.Entry
	seen            map[snapshot.ID]bool
	documents       []document
	cut, unreadable []string
}

// addConfigured adds the files that a config entry names. It reports false for a rule in words.
func (c *collector) addConfigured(entry string) bool {
	pattern := strings.TrimPrefix(path.Clean(strings.TrimSpace(entry)), "/")
	isGlob, found := strings.ContainsAny(pattern, "*?[{"), false
	for _, file := range c.tree {
		if symbols.Within(file.Path, pattern) && pattern != "." || isGlob && doublestar.MatchUnvalidated(pattern, file.Path) {
			c.add(file, configured)
			found = true
		}
	}
	if !found && !strings.ContainsAny(pattern, " \n") && (strings.Contains(pattern, "/") || len(path.Ext(pattern)) > 1) {
		c.unreadable, found = append(c.unreadable, pattern), true
	}
	return found
}

// addFolder adds the instruction files of a folder and, if it is one of the change's, of the places where they are kept.
func (c *collector) addFolder(dir string, files []string, descend bool) {
	for name, held := range symbols.Children(c.tree, dir) {
		switch lower := strings.ToLower(name); lower {
		case ".github/", ".gitlab/", ".claude/", ".cursor/", ".gemini/", "docs/", "doc/":
			if descend {
				c.addFolder(path.Join(dir, name), files, false)
			}
		case "rules/", "instructions/":
			if !descend && strings.HasPrefix(path.Base(dir), ".") {
				c.addScoped(held, path.Dir(dir), files)
			}
		default:
			if audience, ok := audienceOf(lower); ok {
				c.add(held[0], audience)
			}
		}
	}
}

func audienceOf(lowerName string) (audience, bool) {
	name := lowerName
	if extension := path.Ext(name); slices.Contains([]string{".md", ".markdown", ".rst", ".txt", ".adoc"}, extension) {
		name = strings.TrimSuffix(name, extension)
	}
	switch strings.ReplaceAll(strings.ReplaceAll(name, "-", ""), "_", "") {
	case "review", "reviewing", "codereview", "reviewguidelines", "bugbot":
		return reviewers, true
	case "agents", "agent", "claude", "gemini", "copilotinstructions", ".cursorrules", ".windsurfrules", ".clinerules",
		"conventions", "style", "styleguide", "codestyle", "codingstyle", "codingstandards", "codingguidelines":
		return coders, true
	case "contributing", "hacking", "development":
		return contributors, true
	}
	return 0, false
}

// addScoped adds rule files whose front matter may limit them to some paths.
func (c *collector) addScoped(entries []snapshot.Entry, root string, files []string) {
	for _, entry := range entries {
		text, err := c.ws.Snapshot.Unmasked(entry)
		if err != nil || !strings.HasPrefix(path.Ext(entry.Path), ".md") {
			continue
		}
		globs := scopeOf(text)
		if len(globs) == 0 || slices.ContainsFunc(globs, func(glob string) bool {
			return slices.ContainsFunc(files, func(file string) bool {
				return doublestar.MatchUnvalidated(path.Join(root, glob), file) || doublestar.MatchUnvalidated(glob, path.Base(file))
			})
		}) {
			c.add(entry, coders)
		}
	}
}

func (c *collector) add(entry snapshot.Entry, audience audience) {
	switch {
	case c.seen[entry.ID] || !entry.Mode.IsFile() && audience != configured:
		return
	case len(c.documents) == maxDocuments && audience != configured:
		c.cut = append(c.cut, entry.Path)
		return
	}
	c.seen[entry.ID] = true
	if text, err := c.ws.Snapshot.Text(snapshot.Rules, entry.Path); err == nil && entry.Mode.IsFile() {
		c.documents = append(c.documents, document{text, audience})
	} else {
		c.unreadable = append(c.unreadable, entry.Path)
	}
}

// excerpts shows the best of the documents gathered since the last call. Lines
// are numbered, because a finding about a convention must cite it.
func (c *collector) excerpts(budget int) string {
	var b strings.Builder
	for i, passages := range choosePassages(c.documents, budget) {
		text, shown := c.documents[i].text, ""
		for _, p := range passages {
			if p.chosen {
				shown += listing.Lines(text, p.lines)
			} else if p.priority != irrelevant && !p.isHeading && !slices.Contains(c.cut, text.Path) {
				c.cut = append(c.cut, text.Path)
			}
		}
		if shown != "" {
			b.WriteString(fileHeading(text.Path) + shown)
		}
	}
	c.documents = nil
	return b.String()
}

func fileHeading(file string) string { return "### " + listing.Path(file) + "\n" }
