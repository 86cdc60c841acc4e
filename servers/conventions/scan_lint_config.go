package conventions

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mcp-review/internal/listing"
	"mcp-review/internal/snapshot"
	"mcp-review/internal/symbols"
	"mcp-review/internal/syntax"
	"mcp-review/servers/tool"
)

const (
	// defaultLintBytes is small because the answer goes into every first request.
	defaultLintBytes = 600
	// minLintShare is the least that tells a reader anything of a file.
	minLintShare = 150
)

// lintFile is a kind of settings file. Where the file serves other tools too, sections names the parts that count.
type lintFile struct {
	family   string // "" for all
	names    string // globs, in lower case
	sections string // prefixes of INI or TOML headers, a JSON key, or words in XML element names
}

// lintFiles has each family's linters before its formatters.
var lintFiles = []lintFile{
	{syntax.FamilyGo, ".golangci.* staticcheck.conf revive.toml", ""},
	{syntax.FamilyPython, "ruff.toml .ruff.toml .flake8 .pylintrc pylintrc mypy.ini .mypy.ini pyrightconfig.json", ""},
	{syntax.FamilyPython, "pyproject.toml", "tool.ruff tool.mypy tool.pylint tool.pyright tool.black tool.isort"},
	{syntax.FamilyPython, "setup.cfg tox.ini", "flake8 mypy pylint pycodestyle isort"},
	{syntax.FamilyJavaScript, "eslint.config.* .eslintrc .eslintrc.* biome.json biome.jsonc .oxlintrc.json", ""},
	{syntax.FamilyJavaScript, "package.json", "eslintConfig"},
	{syntax.FamilyJavaScript, "tsconfig.json .prettierrc .prettierrc.* prettier.config.*", ""},
	{syntax.FamilyJava, "checkstyle*.xml pmd*.xml spotbugs*.xml", ""},
	{syntax.FamilyRust, "cargo.toml", "lints workspace.lints"},
	{syntax.FamilyRust, "clippy.toml .clippy.toml rustfmt.toml .rustfmt.toml", ""},
	{syntax.FamilyC, ".clang-tidy cpplint.cfg .clang-format", ""},
	{syntax.FamilyCSharp, "directory.build.props", "Nullable Warn Analy LangVersion"},
	{syntax.FamilyCSharp, ".globalconfig *.ruleset stylecop.json", ""},
	{syntax.FamilyRuby, ".rubocop.yml .standard.yml", ""},
	{syntax.FamilyPHP, "phpstan*.neon* psalm.xml* phpcs.xml* .phpcs.xml* .php-cs-fixer*.php pint.json .styleci.yml", ""},
	{"", ".editorconfig", ""},
}

type lintSettings struct{ path, text string }

func scanLintConfig(_ context.Context, ws *tool.Workspace, args rulesArgs) (string, error) {
	files, err := args.files(ws)
	if err != nil {
		return "", err
	}
	tree, err := ws.Snapshot.Files(snapshot.Rules)
	if err != nil {
		return "", err
	}
	found := findLintSettings(ws, tree, files)
	if len(found) == 0 {
		return "No lint settings apply to these files.", nil
	}
	var b strings.Builder
	var cut []string
	budget := args.budget(defaultLintBytes)
	for i, settings := range found {
		// The first file is the main linter's: it may take two shares.
		share := max(budget*2/(len(found)-i+1), minLintShare)
		line := listing.Path(settings.path) + ": " + settings.text
		if len(line) > min(share, budget) {
			cut = append(cut, settings.path)
			if budget < minLintShare {
				continue
			}
			line = strings.ToValidUTF8(line[:min(share, budget)-len("...\n")], "") + "..."
		}
		b.WriteString(line + "\n")
		budget -= len(line) + 1
	}
	if len(cut) > 0 {
		fmt.Fprintf(&b, "[Not shown in full: %s. Use read_file for the rest.]\n", tool.Paths(cut, maxNamedInNote))
	}
	return b.String(), nil
}

func findLintSettings(ws *tool.Workspace, tree []snapshot.Entry, files []string) []lintSettings {
	families := map[string]bool{"": true}
	for _, file := range files {
		families[syntax.FamilyOf(file)] = true
		for _, inside := range symbols.Under(tree, file) {
			families[syntax.FamilyOf(inside.Path)] = true
		}
	}
	var nearby []snapshot.Entry
	for _, dir := range append(foldersAbove(files), "config/checkstyle", "src/checkstyle") {
		for name, held := range symbols.Children(tree, dir) {
			if !strings.HasSuffix(name, "/") && held[0].Mode.IsFile() {
				nearby = append(nearby, held[0])
			}
		}
	}
	var found []lintSettings
	for _, kind := range lintFiles {
		if !families[kind.family] {
			continue
		}
		globs := strings.Fields(kind.names)
		for _, entry := range nearby {
			name := strings.ToLower(path.Base(entry.Path))
			if !slices.ContainsFunc(globs, func(glob string) bool { fits, _ := path.Match(glob, name); return fits }) {
				continue
			}
			if text, err := ws.Snapshot.Text(snapshot.Rules, entry.Path); err != nil {
				found = append(found, lintSettings{entry.Path, "(unreadable)"})
			} else if settings := condense(text, strings.Fields(kind.sections)); settings != "" {
				found = append(found, lintSettings{entry.Path, settings})
			}
		}
	}
	return found
}

// noise fits the lines that tell a reviewer nothing: imports, comments, links, lists of paths, and rules that are off.
var noise = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(import |/?\*|<[?!]|---)|https?://|\*\*|^\s*(- )?['"]?[\w./*-]*/[\w.*-]*[.*]\w*['"]?,?$|(= none|= silent|['"]off['"],?)$`)
})

// ruleInScript fits the settings in a config that is a program, most of which is plumbing.
var ruleInScript = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`['"][\w@/-]+['"]:|['"](error|warn)['"]|\.configs\b|extends`)
})

// condense puts a file's settings on one line.
func condense(text *snapshot.Text, sections []string) string {
	isScript := strings.Contains(text.Path, "eslint") && syntax.FamilyOf(text.Path) == syntax.FamilyJavaScript
	var kept []string
	for _, line := range relevantLines(text, sections) {
		line, _, _ = strings.Cut(" "+line, " #")
		line, _, _ = strings.Cut(line, " //")
		if !noise().MatchString(line) && (!isScript || ruleInScript().MatchString(line)) {
			kept = append(kept, strings.Fields(line)...)
		}
	}
	return strings.Join(kept, " ")
}

func relevantLines(text *snapshot.Text, sections []string) []string {
	if len(sections) == 0 {
		return text.Lines
	}
	switch path.Ext(text.Path) {
	case ".json":
		var keys map[string]json.RawMessage
		_ = json.Unmarshal([]byte(text.Content), &keys) // a broken file has no settings
		return strings.Split(string(keys[sections[0]]), "\n")
	case ".props":
		return slices.DeleteFunc(slices.Clone(text.Lines), func(line string) bool {
			return !slices.ContainsFunc(sections, func(word string) bool { return strings.Contains(line, word) })
		})
	}
	var lines []string
	inSection := false
	for _, line := range text.Lines {
		if strings.HasPrefix(line, "[") {
			inSection = slices.ContainsFunc(sections, func(prefix string) bool { return strings.HasPrefix(strings.TrimLeft(line, "["), prefix) })
		}
		if inSection {
			lines = append(lines, line)
		}
	}
	return lines
}
