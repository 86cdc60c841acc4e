package evidence

import (
	"math"
	"path"
	"slices"
	"strings"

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
	// nearbyLines is how far from a hunk an unchanged call still matters.
	nearbyLines = 12
	// maxCallers is how many callers in the same file are followed outwards.
	maxCallers = 3
)

// subject is a changed file and what it gives reason to look up.
type subject struct {
	*snapshot.Patch
	place
	outline *outline
	clues   []clue
	// aliases are the words by which other files refer to this one.
	aliases []string
	// vocabulary holds the nameKey of each word in the file.
	vocabulary map[uint32]bool
	declared   map[string]bool
	// bare holds the declared names that code in the file can use unqualified.
	bare map[string]bool
	// locals holds the other names that the file assigns unqualified.
	locals map[string]bool
	// quiet holds the first lines of the hunks that change no code.
	quiet map[int]bool
}

// newSubject reads the clues of a patch. All of them come from masked text.
func newSubject(patch *snapshot.Patch, head *outline, base func() *outline) *subject {
	s := &subject{Patch: patch, place: placeOf(patch.Path), outline: head, vocabulary: map[uint32]bool{}, declared: map[string]bool{},
		bare: map[string]bool{}, locals: map[string]bool{}, quiet: map[int]bool{}}
	if s.family == inert {
		return s
	}
	for _, d := range head.decls {
		s.declared[strings.TrimRight(d.Name, "?!=")], s.declared[d.Name] = true, true
		s.bare[d.Name] = s.bare[d.Name] || d.Kind != syntax.Module && (d.Container == "" && d.Kind != syntax.Field || hasImplicitReceiver(s.family))
	}
	for _, text := range []*snapshot.Text{patch.Before, patch.After} {
		for at, word := range wordsOf(text.Content) {
			s.vocabulary[nameKey(word)] = true
			if !s.bare[word] && at > 0 && text.Content[at-1] <= ' ' && hasAnyPrefix(text.Content[at+len(word):], " = ", " := ") {
				s.locals[word] = true
			}
		}
	}
	module := moduleOf(s.path)
	s.aliases = []string{module}
	if s.family != syntax.FamilyGo {
		s.aliases = append(s.aliases, camelCase(module))
	}
	s.addFileName()
	for _, hunk := range patch.Hunks {
		before, after := s.namesOn(patch.Before.Slice(hunk.Old)), s.namesOn(patch.After.Slice(hunk.New))
		s.addRemoved(hunk, before, base)
		if !s.hasCode(patch.Before.Slice(hunk.Old)) && !s.hasCode(patch.After.Slice(hunk.New)) {
			s.quiet[hunk.New.Start] = true
			continue
		}
		s.addLineNames(hunk, before, after)
		s.addDeclarations(hunk, before)
		if hunk.Old.Len() == 0 {
			s.addSiblings(hunk)
		}
	}
	s.addCallers()
	return s
}

func (s *subject) hasCode(lines []string) bool {
	return slices.ContainsFunc(lines, func(line string) bool { return !isBlank(line) && !isComment(line, s.family) && !isImportLine(line) })
}

// squeezed holds lines without their white space, to tell a realigned line from a changed one.
func squeezed(lines []string) map[string]bool {
	set := make(map[string]bool, len(lines))
	for _, line := range lines {
		set[squeeze(line)] = true
	}
	return set
}

func squeeze(line string) string { return strings.Join(strings.Fields(line), "") }

func (s *subject) add(term string, r *role, line int) *clue {
	s.clues = append(s.clues, clue{term: strings.TrimRight(term, "?!="), role: r, scale: 1, line: line})
	return &s.clues[len(s.clues)-1]
}

func (s *subject) addDeclared(d *syntax.Decl, r *role, line int) {
	name := longestWord(d.Name)
	if d.Kind == syntax.Test || d.Kind == syntax.Impl || d.Kind == syntax.Module {
		return
	}
	if isConstructor(name) && d.Container != "" {
		name = d.Container
	}
	// Only these languages hide what they do not export; elsewhere subclasses and modules reach it.
	hides := s.family == syntax.FamilyGo || s.family == syntax.FamilyC || s.family == syntax.FamilyJava || s.family == syntax.FamilyCSharp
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

func (s *subject) addFileName() {
	switch {
	case s.Kind == snapshot.Deleted, s.Kind == snapshot.Renamed && path.Base(s.OldPath) != path.Base(s.path):
		s.add(path.Base(s.OldPath), removedFile, 0)
		if old := moduleOf(s.OldPath); s.family != syntax.FamilyGo && s.family != settings {
			s.add(old, removedModule, 0)
		}
	case s.family == settings:
		s.add(path.Base(s.path), dataFile, 0)
	}
}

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
	}
	return mentioned
}

// addRemoved adds the names that the hunk's old lines declared and the file no longer does.
func (s *subject) addRemoved(hunk snapshot.Hunk, before []name, base func() *outline) {
	suspect := false // the base is outlined only when a name may be gone
	for _, n := range before {
		suspect = suspect || !n.quoted && !s.declared[n.text] &&
			(n.marks == isDefinition || s.outline.function(hunk.New.Start) == nil && n.marks&isMember == 0 || n.marks == isMember|isWrite)
	}
	if !suspect {
		return
	}
	for _, d := range base().declaredIn(hunk.Old) {
		if !s.declared[d.Name] {
			s.addDeclared(d, removedName, hunk.New.Start)
		}
	}
}

// addDeclarations adds the declarations that the hunk makes or alters.
func (s *subject) addDeclarations(hunk snapshot.Hunk, before []name) {
	line, old, oldLines := hunk.New.Start, textsOf(before), squeezed(s.Before.Slice(hunk.Old))
	for _, d := range s.outline.declaredIn(hunk.New) {
		switch {
		case oldLines[squeeze(s.After.Lines[d.Line-1])]:
			if d.Kind.IsCode() {
				s.addDeclared(d, newBody, line)
			}
		case s.outline.isAssignment(d):
		case old[longestWord(d.Name)]:
			s.addDeclared(d, resigned, line)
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
			s.addDeclared(d, resigned, line)
		case !d.Kind.IsCode() || endsCall(s.After.Slice(hunk.New)) || endsCall(s.Before.Slice(hunk.Old)):
			s.addDeclared(d, newResult, line)
		default:
			s.addDeclared(d, newBody, line)
		}
		if d.Container != "" {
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
		for at, found := step.from, 0; found < 2 && s.outline.whole().Contains(at) && (at-step.from)*step.by < 40; at += step.by {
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
