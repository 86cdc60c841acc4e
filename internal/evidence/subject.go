package evidence

import (
	"maps"
	"path"
	"slices"
	"strings"

	"mcp-review/internal/snapshot"
	"mcp-review/internal/syntax"
)

// subject is a changed file and what it gives reason to look up.
type subject struct {
	*snapshot.Patch
	place
	outline *outline
	clues   []clue
	// aliases are the words by which other files refer to this one.
	aliases []string
	// vocabulary holds the nameKey of each word in the file, sorted.
	vocabulary []uint32
	declared   map[string]bool
	// bare holds the declared names that code in the file can use unqualified.
	bare map[string]bool
	// variables holds the names that the file declares as fields or variables.
	variables map[string]bool
	// locals holds the other names that the file assigns unqualified.
	locals map[string]bool
	// quiet holds the first lines of the hunks that change no code.
	quiet map[int]bool
}

// newSubject reads the clues of a patch. All of them come from masked text.
func newSubject(patch *snapshot.Patch, head *outline, base func() *outline) *subject {
	s := &subject{Patch: patch, place: placeOf(patch.Path), outline: head, declared: map[string]bool{},
		variables: map[string]bool{}, bare: map[string]bool{}, locals: map[string]bool{}, quiet: map[int]bool{}}
	if s.family == inert {
		return s
	}
	for _, d := range head.decls {
		s.declared[strings.TrimRight(d.Name, "?!=")], s.declared[d.Name] = true, true
		s.variables[d.Name] = d.Kind == syntax.Field || d.Kind == syntax.Variable
		s.bare[d.Name] = s.bare[d.Name] || d.Kind != syntax.Module && (d.Container == "" && d.Kind != syntax.Field || hasImplicitReceiver(s.family))
	}
	keys := map[uint32]bool{}
	for _, text := range []*snapshot.Text{patch.Before, patch.After} {
		for at, word := range wordsOf(text.Content) {
			keys[nameKey(word)] = true
			if !s.bare[word] && at > 0 && text.Content[at-1] <= ' ' && hasAnyPrefix(text.Content[at+len(word):], " = ", " := ") {
				s.locals[word] = true
			}
		}
	}
	s.vocabulary = slices.Sorted(maps.Keys(keys))
	module := moduleOf(s.path)
	s.aliases = []string{module}
	if s.family != syntax.FamilyGo {
		s.aliases = append(s.aliases, camelCase(module))
	}
	s.addFileName()
	rewritten := s.readRewrite()
	for i, hunk := range patch.Hunks {
		before, after := rewritten.before[i], rewritten.after[i]
		s.addRemoved(hunk, before, rewritten, base)
		s.addUnexported(hunk, rewritten)
		if !s.hasCode(patch.Before.Slice(hunk.Old)) && !s.hasCode(patch.After.Slice(hunk.New)) {
			s.quiet[hunk.New.Start] = true
			continue
		}
		s.addLineNames(hunk, before, after)
		s.addDeclarations(hunk, before, rewritten, base)
		if hunk.Old.Len() == 0 {
			s.addSiblings(hunk)
		}
	}
	s.addCallers()
	s.locals, s.clues = nil, slices.Clone(s.clues)
	return s
}

func (s *subject) mentions(key uint32) bool {
	_, found := slices.BinarySearch(s.vocabulary, key)
	return found
}

func (s *subject) hasCode(lines []string) bool {
	return slices.ContainsFunc(lines, func(line string) bool { return !isBlank(line) && !isComment(line, s.family) && !isImportLine(line) })
}

func (s *subject) add(term string, r *role, line int) *clue {
	s.clues = append(s.clues, clue{term: strings.TrimRight(term, "?!="), role: r, scale: 1, line: line})
	return &s.clues[len(s.clues)-1]
}

func (s *subject) addFileName() {
	// The name still stands for something, so only a resolved import tells whether it is the old place.
	if s.Kind == snapshot.Renamed && path.Base(s.OldPath) == path.Base(s.path) ||
		s.family == syntax.FamilyGo && (s.Kind == snapshot.Renamed || s.Kind == snapshot.Deleted) {
		if syntax.FamilyOf(s.path) != "" && !s.test {
			s.add(moduleOf(s.OldPath), movedModule, 0)
		}
	}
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
