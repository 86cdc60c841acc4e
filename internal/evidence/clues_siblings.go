package evidence

import (
	"strings"

	"mcp-review/internal/snapshot"
)

const (
	// siblingsPerSide is how many neighbours are taken above and below, within siblingReach lines.
	siblingsPerSide = 2
	siblingReach    = 40
)

// addSiblings adds the neighbours of a new field, case or list entry: where
// they are reset, copied or switched on, the new one may be missing.
func (s *subject) addSiblings(hunk snapshot.Hunk) {
	added := s.After.Slice(hunk.New)
	for len(added) > 1 && (isBlank(added[0]) || isComment(added[0], s.family)) {
		added = added[1:]
	}
	first, line := added[0], hunk.New.Start
	inCode := s.outline.function(line) != nil
	if opener := leadingWord(first[indentOf(first):]); inCode && opener != "case" && opener != "when" && !strings.Contains(first, "=>") && !strings.HasSuffix(first, ",") {
		return
	}
	for _, step := range []struct{ from, by int }{{line - 1, -1}, {hunk.New.End + 1, 1}} {
		for at, found := step.from, 0; found < siblingsPerSide && s.outline.whole().Contains(at) && (at-step.from)*step.by < siblingReach; at += step.by {
			text := s.After.Lines[at-1]
			if isBlank(text) || indentOf(text) > indentOf(first) {
				continue
			}
			if indentOf(text) < indentOf(first) {
				break
			}
			if term := s.entryName(at); term != "" {
				s.add(term, sibling, line)
				found++
			}
		}
	}
}

// entryName is the name that a line of a list, switch or type stands for.
func (s *subject) entryName(line int) string {
	names := s.namesOn(s.After.Lines[line-1 : line])
	d := s.outline.at(line)
	for i, n := range names {
		switch {
		case d != nil && d.Line == line && (d.Kind.IsCode() || n.text != d.Name):
		case i+1 < len(names) && names[i+1].qualifier == n.text:
		default:
			return n.text
		}
	}
	return ""
}
