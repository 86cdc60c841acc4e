package evidence

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"mcp-review/internal/snapshot"
	"mcp-review/internal/syntax"
)

const (
	// maxCluesPerHunk bounds the names taken from the lines of one hunk.
	maxCluesPerHunk = 200
	// typicalClues is the count past which a hunk's names dilute each other.
	typicalClues = 10
	// keptName weakens a name that stands on both sides of a hunk.
	keptName = 0.6
)

// name is a word or string on a changed line.
type name struct {
	text      string
	marks     marks
	qualifier string
	quoted    bool
}

func (s *subject) namesOn(lines []string) (names []name) {
	for _, line := range lines {
		if len(line) > maxLineBytes || isComment(line, s.family) || isImportLine(line) {
			continue
		}
		code, literals := splitLiterals(line)
		for _, text := range literals {
			names = append(names, name{text: text, quoted: true})
		}
		h := headingOf(code, s.family)
		for at, word := range wordsOf(code) {
			m, qualifier := usage(code, at, at+len(word))
			if h.name != "" && at == h.at {
				m = isDefinition
			}
			if m == isDefinition || len(word) >= 3 && !isKeyword(word) {
				names = append(names, name{text: word, marks: m, qualifier: qualifier})
			}
		}
	}
	return names
}

func textsOf(names []name) map[string]bool {
	texts := make(map[string]bool, len(names))
	for _, n := range names {
		texts[n.text] = true
	}
	return texts
}

// addLineNames adds what the new lines call, read and write, and what only the old ones did.
func (s *subject) addLineNames(hunk snapshot.Hunk, before, after []name) {
	old, kept := textsOf(before), textsOf(after)
	gone := slices.DeleteFunc(slices.Clone(before), func(n name) bool { return kept[n.text] })
	for side, names := range [][]name{after, gone} {
		names = distinctUses(names)
		dilution := math.Sqrt(max(1, float64(len(names))/typicalClues))
		for _, n := range names {
			c := s.add(n.text, s.roleOf(n, side == 1), hunk.New.Start)
			c.scale, c.qualifier = 1/dilution, nameKey(n.qualifier)
			if side == 0 && old[n.text] {
				c.scale *= keptName
			}
			if n.marks&(isMember|isKey) != 0 && !hasImplicitReceiver(s.family) {
				c.form = memberForm
			}
		}
	}
}

func distinctUses(names []name) (uses []name) {
	seen := map[name]bool{}
	for _, n := range names {
		if !seen[n] && n.marks != isDefinition && len(uses) < maxCluesPerHunk {
			seen[n], uses = true, append(uses, n)
		}
	}
	return uses
}

func (s *subject) roleOf(n name, gone bool) *role {
	shared := n.marks&(isCall|isMember) != 0 || s.bare[n.text]
	switch {
	case n.quoted || s.family == settings:
		return literal
	case !shared && (s.locals[n.text] || strings.ToLower(n.text) == n.text && !strings.Contains(n.text, "_") && s.family != syntax.FamilyRuby):
		return variable
	case n.marks&isWrite != 0:
		return written
	case gone:
		return dropped
	case n.marks&isCall != 0:
		return called
	case n.marks == 0 && unicode.IsUpper(rune(n.text[0])) && !isUpper(n.text) && !shared:
		return typeName
	}
	return mentioned
}
