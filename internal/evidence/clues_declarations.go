package evidence

import (
	"path"
	"slices"
	"strings"

	"mcp-review/internal/listing"
	"mcp-review/internal/snapshot"
	"mcp-review/internal/syntax"
)

const (
	// nearbyLines is how far from a hunk an unchanged call still matters.
	nearbyLines = 12
	// maxCallers is how many callers in the same file are followed outwards.
	maxCallers = 3
	// maxListLines is how far above a name the start of its export list is sought.
	maxListLines = 200
)

func (s *subject) addDeclared(d *syntax.Decl, r *role, line int) {
	name := longestWord(d.Name)
	if d.Kind == syntax.Test || d.Kind == syntax.Impl || d.Kind == syntax.Module {
		return
	}
	if isConstructor(name) && d.Container != "" {
		name = d.Container
	}
	// Only these languages hide what they do not export; elsewhere subclasses, partial classes and includers reach it.
	hides := s.family == syntax.FamilyGo || s.family == syntax.FamilyJava || path.Ext(s.path) == ".c"
	c := s.add(name, r, line)
	c.private = hides && !d.Exported
	switch {
	case name == d.Container:
	case d.Container == "" && d.Parent < 0:
		c.form = freeForm
	case d.Container != "" && d.Kind != syntax.Type && !hasImplicitReceiver(s.family):
		c.form = memberForm
	}
	c.own = d.Line
}

func isConstructor(name string) bool {
	return name == "constructor" || name == "__init__" || name == "initialize" || name == "__construct"
}

// rewrite is what all the hunks of a file take away and put in. A diff often
// puts the old and the new heading of one declaration in different hunks.
type rewrite struct {
	before, after      [][]name // by hunk
	oldLines, newWords map[string]bool
	// oldHeadings and newHeadings count the removed and the added lines that declare each name.
	oldHeadings, newHeadings map[string]int
}

func (s *subject) readRewrite() rewrite {
	w := rewrite{oldLines: map[string]bool{}, newWords: map[string]bool{}, oldHeadings: map[string]int{}, newHeadings: map[string]int{}}
	read := func(lines []string, headings map[string]int) []name {
		names := s.namesOn(lines)
		for _, n := range names {
			if n.marks == isDefinition {
				headings[n.text]++
			}
		}
		return names
	}
	for _, hunk := range s.Hunks {
		old := s.Before.Slice(hunk.Old)
		for _, line := range old {
			w.oldLines[listing.Squeeze(line)] = true
		}
		for _, line := range s.After.Slice(hunk.New) {
			for _, word := range wordsOf(line) {
				w.newWords[word] = true
			}
		}
		w.before = append(w.before, read(old, w.oldHeadings))
		w.after = append(w.after, read(s.After.Slice(hunk.New), w.newHeadings))
	}
	return w
}

// addRemoved adds the names that the hunk's old lines declared and the file
// no longer does, or does less often, as when an overload goes.
func (s *subject) addRemoved(hunk snapshot.Hunk, before []name, w rewrite, base func() *outline) {
	fewer := func(name string) bool { return w.oldHeadings[name] > w.newHeadings[name] }
	f := s.outline.function(hunk.New.Start)
	inBody := f != nil && f.Line < hunk.New.Start && hunk.New.End < f.Span.End
	suspect := false // the base is outlined only when a name may be gone
	for _, n := range before {
		suspect = suspect || n.marks == isDefinition && fewer(n.text) || !n.quoted && !s.declared[n.text] &&
			(n.marks == isDefinition || !inBody && n.marks&isMember == 0 || n.marks == isMember|isWrite)
	}
	if !suspect {
		return
	}
	for _, d := range base().declaredIn(hunk.Old) {
		switch {
		case !s.declared[d.Name]:
			s.addDeclared(d, removedName, hunk.New.Start)
		case d.Kind.IsCode() && !d.Prototype && fewer(longestWord(d.Name)) && base().tally(d.Name).count > s.outline.tally(d.Name).count:
			s.addDeclared(d, removedTwin, hunk.New.Start)
		}
	}
}

// addDeclarations adds the declarations that the hunk makes or alters.
func (s *subject) addDeclarations(hunk snapshot.Hunk, before []name, w rewrite, base func() *outline) {
	line, old := hunk.New.Start, textsOf(before)
	for _, d := range s.outline.declaredIn(hunk.New) {
		switch name := longestWord(d.Name); {
		case w.oldLines[listing.Squeeze(s.After.Lines[d.Line-1])]:
			if d.Kind.IsCode() {
				s.addDeclared(d, newBody, line)
			}
		case s.outline.isAssignment(d):
		case old[name] || w.oldHeadings[name] > 0:
			s.addResigned(d, line, base)
		default:
			s.addDeclared(d, addedName, line)
		}
	}
	for _, d := range s.outline.around(hunk.New) {
		switch {
		case d.Kind == syntax.Type || d.Kind == syntax.Impl:
			s.addType(d, line)
		case hunk.New.Contains(d.Line):
		case d.Signature.Contains(line) && line > d.Line && d.Kind.IsCode():
			s.addResigned(d, line, base)
		case !d.Kind.IsCode() || endsCall(s.After.Slice(hunk.New)) || endsCall(s.Before.Slice(hunk.Old)):
			s.addDeclared(d, newResult, line)
		default:
			s.addDeclared(d, newBody, line)
		}
		if d.Container != "" && !slices.Contains(s.aliases, d.Container) {
			s.aliases = append(s.aliases, d.Container)
		}
	}
	if d := s.outline.function(line); d != nil {
		reach := snapshot.Span{Start: max(d.Line, line-nearbyLines), End: min(d.Span.End, hunk.New.End+nearbyLines)}
		for _, n := range s.namesOn(s.After.Slice(reach)) {
			if n.marks&isCall != 0 {
				s.add(n.text, nearby, line).qualifier = nameKey(n.qualifier)
			}
		}
	}
}

func (s *subject) addResigned(d *syntax.Decl, line int, base func() *outline) {
	first := len(s.clues)
	s.addDeclared(d, resigned, line)
	// What the change hides still has the users of when it was visible. In Go it would have another name.
	if len(s.clues) > first && s.clues[first].private && s.family != syntax.FamilyGo {
		s.clues[first].private = !base().tally(d.Name).exported
	}
	if s.family == syntax.FamilyJavaScript && strings.HasPrefix(s.After.Lines[d.Line-1], "export default ") {
		s.add(moduleOf(s.path), resignedDefault, line)
	}
}

// addUnexported adds the names that the hunk drops from a list of exports or re-exports.
func (s *subject) addUnexported(hunk snapshot.Hunk, w rewrite) {
	for number := hunk.Old.Start; number <= hunk.Old.End; number++ {
		if !s.listsExports(number) {
			continue
		}
		line := s.Before.Lines[number-1]
		for at, word := range wordsOf(line) {
			after := strings.TrimLeft(line[at+len(word):], `"' `)
			if (after == "" || strings.ContainsAny(after[:1], ",;})]")) && !w.newWords[word] && !strings.Contains(line[:at], "} from ") {
				s.add(word, unexported, hunk.New.Start)
			}
		}
	}
}

// listsExports reports whether a line of the base is such a list, or an indented part of one.
func (s *subject) listsExports(number int) bool {
	lines := s.Before.Lines
	for reach := maxListLines; number > 1 && reach > 0 && indentOf(lines[number-1]) > 0; reach-- {
		if strings.ContainsAny(lines[number-1], "(=#/") {
			return false
		}
		number--
	}
	return hasAnyPrefix(lines[number-1], "export {", "export type {", "module.exports = {", "pub use ", "__all__") ||
		path.Base(s.path) == "__init__.py" && strings.HasPrefix(lines[number-1], "from ")
}

func (s *subject) addType(d *syntax.Decl, line int) {
	s.addDeclared(d, changedType, line)
	for _, base := range d.Bases {
		s.add(base, baseType, line)
	}
}

// endsCall reports whether the lines decide what a function returns or throws.
func endsCall(lines []string) bool {
	for _, line := range lines {
		for _, word := range wordsOf(line) {
			if word == "return" || word == "throw" || word == "raise" || word == "panic" || word == "yield" {
				return true
			}
		}
	}
	return false
}

// addCallers follows changed functions outwards by one step within the file,
// since the rest of the tree often reaches them through a wrapper.
func (s *subject) addCallers() {
	changed := map[string]int{}
	for _, c := range s.clues {
		if c.role == newBody || c.role == newResult {
			changed[c.term] = c.line
		}
	}
	if len(changed) == 0 {
		return
	}
	followed := map[string]int{}
	for i, line := range s.After.Lines {
		for at, word := range wordsOf(line) {
			hunk, ok := changed[word]
			if !ok || followed[word] == maxCallers || isComment(line, s.family) ||
				s.family != syntax.FamilyRuby && !strings.HasPrefix(line[at+len(word):], "(") {
				continue
			}
			if d := s.outline.function(i + 1); d != nil && d.Name != word {
				followed[word]++
				s.addDeclared(d, caller, hunk)
			}
		}
	}
}
