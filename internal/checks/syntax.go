package checks

import (
	"encoding/json"
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/jsonc"
	"go.yaml.in/yaml/v3"

	"mcp-review/report"
)

// syntaxError says where and why a document does not parse.
type syntaxError struct {
	line    int
	problem string
	// doubtful is set when the program that reads the file may well accept it.
	doubtful bool
}

type format struct {
	name  string
	parse func(file, text string) *syntaxError
}

func (f format) rule() string { return "invalid-" + strings.ToLower(f.name) }

func formatOf(file string) (format, bool) {
	if hasExtension(file, ".json", ".jsonc") {
		return format{"JSON", parseJSON}, true
	}
	return format{"YAML", parseYAML}, hasExtension(file, ".yml", ".yaml")
}

func brokenSyntax(e edit) []report.Finding {
	format, ok := formatOf(e.path)
	if !ok || e.after.LFSPointer {
		return nil
	}
	broken := parseTemplate(format.parse, e.path, e.after.Content)
	if broken == nil {
		return nil
	}
	before := e.before()
	if before.ID == "" {
		return nil
	}
	if parseTemplate(format.parse, before.Path, before.Content) != nil {
		// JSON with comments under a name that does not say so still has a syntax to break.
		if format.name != "JSON" || parseLenientJSON(before.Content) != nil {
			return nil
		}
		if broken = parseLenientJSON(e.after.Content); broken == nil {
			return nil
		}
	}
	return []report.Finding{{
		Severity: criticalUnless(broken.doubtful || isSample(e.path)),
		Category: report.Bug,
		Rule:     format.rule(),
		Path:     e.path, Line: min(max(broken.line, 1), len(e.after.Lines)),
		Title:   format.name + " no longer parses",
		Message: "The file was valid " + format.name + " before this change, and now it is not: " + broken.problem + ".",
		Fix:     "Correct the syntax at or just before this line.",
	}}
}

var (
	// A line of template logic, and a template expression within a line. "${{ }}" is neither.
	templateLine       = lazyRegexp(`(?m)^[ \t]*(?:\{\{.*\}\}|\{%.*%\}|\{#.*#\}|<%.*%>)[ \t]*$`)
	templateExpression = lazyRegexp(`(^|[^$])(?:\{\{.*?\}\}|\{%.*?%\}|<%.*?%>)`)
	yamlErrorLine      = lazyRegexp(`^yaml: (?:line (\d+): )?`)
	quotedText         = lazyRegexp(`'.*'`)
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// parseTemplate also accepts a document that parses once its template expressions are filled in.
func parseTemplate(parse func(file, text string) *syntaxError, file, text string) *syntaxError {
	broken := parse(file, text)
	if broken == nil {
		return nil
	}
	withoutLogic := templateLine().ReplaceAllString(text, "")
	filled := templateExpression().ReplaceAllString(withoutLogic, "${1}0")
	if filled == text {
		return broken
	}
	if broken = parse(file, filled); broken != nil && withoutLogic != text {
		// With the logic gone, both sides of a condition are there at once.
		broken.doubtful = true
	}
	return broken
}

// parseYAML builds nodes only: aliases are not expanded, and any tag or repeated key passes.
func parseYAML(_, text string) *syntaxError {
	decoder := yaml.NewDecoder(strings.NewReader(strings.ReplaceAll(text, "%YAML 1.2", "%YAML 1.1")))
	for {
		err := decoder.Decode(new(yaml.Node))
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			continue
		}
		broken := &syntaxError{problem: err.Error()}
		if prefix := yamlErrorLine().FindStringSubmatch(broken.problem); prefix != nil {
			broken.line, _ = strconv.Atoi(prefix[1])
			broken.problem = broken.problem[len(prefix[0]):]
		}
		if strings.HasPrefix(broken.problem, "unknown anchor") {
			// The name is text from the file, which may be a secret.
			name := strings.Trim(quotedText().FindString(broken.problem), "'")
			broken.line = lineAt(text, strings.Index(text, "*"+name))
			broken.problem = "an alias names no anchor"
		}
		return broken
	}
}

func parseJSON(file, text string) *syntaxError {
	broken := parseStrictJSON([]byte(text))
	if broken == nil {
		return nil
	}
	if stillBroken := parseLenientJSON(text); stillBroken != nil || allowsComments(file) {
		return stillBroken
	}
	// Someone who writes a comment usually knows that the reader takes one; a trailing comma is a slip.
	commented := strings.Count(string(jsonc.ToJSON([]byte(text))), "/") < strings.Count(text, "/")
	broken.doubtful = commented && !slices.Contains([]string{"package.json", "composer.json"}, path.Base(file))
	return broken
}

// parseLenientJSON allows comments and trailing commas.
func parseLenientJSON(text string) *syntaxError { return parseStrictJSON(jsonc.ToJSON([]byte(text))) }

func parseStrictJSON(text []byte) *syntaxError {
	var invalid *json.SyntaxError
	if json.Valid(text) || !errors.As(json.Unmarshal(text, new(json.RawMessage)), &invalid) {
		return nil
	}
	return &syntaxError{line: lineAt(string(text), int(invalid.Offset)-1), problem: invalid.Error()}
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:max(offset, 0)], "\n") }

// allowsComments reports whether the file's usual reader takes comments and trailing commas.
func allowsComments(file string) bool {
	name := strings.TrimPrefix(strings.ToLower(path.Base(file)), ".")
	stems := []string{
		"tsconfig", "jsconfig", "devcontainer", "eslintrc", "oxlintrc", "babelrc", "swcrc", "tslint", "typedoc", "deno", "turbo",
		"api-extractor", "appsettings", "launchsettings", "language-configuration", "cspell", "renovate", "rush", "pyrightconfig",
	}
	return hasExtension(file, ".jsonc") || strings.Contains(name, "tsconfig") || inFolder(file, ".vscode", ".devcontainer", ".zed") ||
		slices.ContainsFunc(stems, func(stem string) bool { return strings.HasPrefix(name, stem+".") })
}
