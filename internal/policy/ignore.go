package policy

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// pattern is one line of .gitignore or .gitattributes.
type pattern struct {
	glob                string
	negated, folderOnly bool
}

func parsePattern(line string) pattern {
	var p pattern
	line, p.negated = strings.CutPrefix(line, "!")
	line, p.folderOnly = strings.CutSuffix(line, "/")
	if !strings.Contains(line, "/") {
		line = "**/" + line
	}
	// In git, a/** is everything inside a, and not a itself.
	if strings.HasSuffix(line, "/**") {
		line += "/*"
	}
	p.glob = strings.TrimPrefix(line, "/")
	return p
}

func (p pattern) matches(name string, isFolder bool) bool {
	matched, err := doublestar.Match(p.glob, name)
	return err == nil && matched && (isFolder || !p.folderOnly)
}

// ignores applies patterns as git does: the last match wins, and nothing returns from an ignored folder.
func ignores(patterns []pattern, name string, isFolder bool) bool {
	if parent := path.Dir(name); parent != "." && len(patterns) > 0 && ignores(patterns, parent, true) {
		return true
	}
	ignored := false
	for _, p := range patterns {
		if p.matches(name, isFolder) {
			ignored = !p.negated
		}
	}
	return ignored
}
