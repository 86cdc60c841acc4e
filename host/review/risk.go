package review

import (
	"math/bits"
	"path"
	"slices"
	"strings"

	"mcp-review/internal/snapshot"
	"mcp-review/internal/syntax"
)

var (
	proseEndings   = []string{".md", ".mdx", ".rst", ".txt", ".adoc", ".snap", ".svg", ".po"}
	sensitiveWords = []string{"auth", "secur", "crypt", "secret", "token", "passw", "permission", "session", "payment", "migrat", ".github/", "mcp-review"}
)

// risk orders files when not all can be read: code before settings before tests before prose,
// then sensitive places, then the size of the change.
func risk(patch *snapshot.Patch) int {
	name := strings.ToLower(patch.Path)
	score := 200
	switch {
	case slices.Contains(proseEndings, path.Ext(name)):
		score = 0
	case syntax.IsTest(patch.Path):
		score = 100
	case syntax.LanguageOf(patch.Path) != nil:
		score = 240
	}
	if slices.ContainsFunc(sensitiveWords, func(word string) bool { return strings.Contains(name, word) }) {
		score += 60
	}
	var lines uint
	for _, h := range patch.Hunks {
		lines += uint(h.Old.Len() + h.New.Len())
	}
	return score + bits.Len(lines)
}
