package evidence

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"mcp-review/internal/snapshot"
	"mcp-review/internal/syntax"
)

const (
	// maxHitsPerFile is how many uses of one term are kept from another file.
	maxHitsPerFile = 10
	// maxHitsPerTerm is the count past which a term is too common to follow
	// through the tree. Its uses beside the changed files are still kept.
	maxHitsPerTerm = 1000
)

// place is where a file stands in the tree.
type place struct {
	path, folder, family string
	module               uint32 // nameKey of moduleOf
	test                 bool
}

func placeOf(file string) place {
	return place{path: file, folder: path.Dir(file), family: familyOf(file), module: nameKey(moduleOf(file)), test: syntax.IsTest(file)}
}

// hit is a line that holds a term.
type hit struct {
	file, line int32
	qualifier  uint32
	marks      marks
}

// hitList keeps hits until there are too many. What remains does not depend on their order.
type hitList struct {
	hits  []hit
	count int
}

func (l *hitList) add(h hit) {
	if l.count++; l.count > maxHitsPerTerm {
		l.hits = nil
	} else {
		l.hits = append(l.hits, h)
	}
}

// matches is what the search found for one term.
type matches struct {
	term              string
	offset            int // of the term's longest word, by which it is found
	uses, definitions hitList
	beside            []hit // uses in the folders that declare the term
	folders           []string
	files             []int32 // those that hold the term, if it is an alias
	keepUses          bool    // else they are only counted
	alias, textual    bool
	uncounted         int // uses past maxHitsPerFile
}

// matcher finds any number of terms in one reading of a text.
type matcher struct {
	byTerm map[string]*matches
	byWord map[string][]*matches
	shapes [256]uint64 // by first byte, a bit for each word length: spares most map look-ups
}

func newMatcher() *matcher {
	return &matcher{byTerm: map[string]*matches{}, byWord: map[string][]*matches{}}
}

func (m *matcher) want(term string) *matches {
	found := m.byTerm[term]
	if found == nil {
		word := longestWord(term)
		found = &matches{term: term, offset: strings.Index(term, word)}
		m.byTerm[term] = found
		if word != "" {
			m.byWord[word] = append(m.byWord[word], found)
			m.shapes[word[0]] |= 1 << (len(word) % 64)
		}
	}
	return found
}

// read reports each term once for each line of code that holds it.
func (m *matcher) read(content, family string, report func(*matches, hit)) {
	var number int32
	var onLine []*matches
	for line := range strings.Lines(content) {
		number++
		line = strings.TrimRight(line, "\r\n")
		if len(line) > maxLineBytes || isComment(line, family) {
			continue
		}
		var h heading
		onLine = onLine[:0]
		for at, word := range wordsOf(line) {
			if m.shapes[word[0]]&(1<<(len(word)%64)) == 0 {
				continue
			}
			for _, found := range m.byWord[word] {
				if at < found.offset || !strings.HasPrefix(line[at-found.offset:], found.term) || slices.Contains(onLine, found) {
					continue
				}
				if len(onLine) == 0 {
					h = headingOf(line, family)
				}
				onLine = append(onLine, found)
				used, qualifier := usage(line, at, at+len(word))
				if aliasAfter(line, at+len(word)) != "" {
					used |= isRenamed
				}
				if family == syntax.FamilyGo && isGoImport(line) {
					used |= isImport
				}
				if isWholeString(line, at, at+len(word)) {
					used |= isQuoted
				}
				report(found, hit{line: number, marks: used | standing(line, h, at), qualifier: nameKey(qualifier)})
			}
		}
	}
}

// standing tells what the line as a whole makes of the word at an offset.
func standing(line string, h heading, at int) marks {
	switch {
	case isImportLine(line):
		return isImport
	case h.name == "":
		return 0
	case at == h.at:
		return isDefinition
	case at > h.at && (h.kind == syntax.Type || h.kind == syntax.Impl):
		return isBase
	}
	return 0
}

// search is the result of the one pass over the tree.
type search struct {
	*matcher
	files []place
	// namesakes holds, by nameKey, the folders that have a module of that name.
	namesakes map[uint32][]string
	index     map[string]int32
	gaps      snapshot.ScanGaps
}

// searchTree looks up the clues of all subjects in the files that could use them.
func searchTree(ctx context.Context, snap *snapshot.Snapshot, subjects []*subject) (*search, error) {
	s := &search{matcher: newMatcher(), index: map[string]int32{}, namesakes: map[uint32][]string{}}
	families := s.wantClues(subjects)
	if len(families) == 0 {
		return s, nil
	}
	entries, err := snap.Files(snapshot.Head)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if isSearched(entry.Path, families) {
			s.addFile(placeOf(entry.Path))
		}
	}
	var mu sync.Mutex
	s.gaps, err = snap.Scan(ctx, func(e snapshot.Entry) bool { _, ok := s.index[e.Path]; return ok }, func(e snapshot.Entry, raw []byte) {
		file := s.index[e.Path]
		found := s.readFile(file, raw)
		mu.Lock()
		defer mu.Unlock()
		for term, hits := range found {
			term.record(file, s.files[file].folder, hits)
		}
	})
	for _, term := range s.byTerm {
		term.settle()
	}
	return s, err
}

func (s *search) addFile(file place) {
	s.index[file.path] = int32(len(s.files))
	s.files = append(s.files, file)
	if folders := s.namesakes[file.module]; len(folders) == 0 || folders[len(folders)-1] != file.folder {
		s.namesakes[file.module] = append(folders, file.folder)
	}
}

// wantClues registers every term, and returns the families that have any.
func (s *search) wantClues(subjects []*subject) map[string]bool {
	families := map[string]bool{}
	for _, subject := range subjects {
		for _, c := range subject.clues {
			if c.role.local {
				continue
			}
			families[subject.family] = true
			term := s.want(c.term)
			term.keepUses = term.keepUses || c.role.uses > 0
			term.textual = term.textual || c.role.textual || c.role == removedName
			if c.role.declared && !slices.Contains(term.folders, subject.folder) {
				term.folders = append(term.folders, subject.folder)
			}
		}
		for _, alias := range subject.aliases {
			s.want(alias).alias = true
		}
	}
	return families
}

// isSearched picks the files that can refer to the changed families. Any code
// can read a changed setting, but test fixtures and JSON data are seldom readers.
func isSearched(file string, families map[string]bool) bool {
	switch family := familyOf(file); family {
	case inert:
		return false
	case settings:
		return !syntax.IsTest(file) && (path.Ext(file) != ".json" || strings.Count(file, "/") < 2)
	default:
		return families[family] || families[settings] && (syntax.FamilyOf(file) != "" || family == ".sh")
	}
}

func (s *search) readFile(file int32, raw []byte) map[*matches][]hit {
	found := map[*matches][]hit{}
	family := s.files[file].family
	// Hits hold no text, so the bytes need no copy.
	s.read(unsafe.String(unsafe.SliceData(raw), len(raw)), family, func(term *matches, h hit) {
		if family == settings && !term.textual {
			return
		}
		h.file = file
		found[term] = append(found[term], h)
	})
	return found
}

func (m *matches) record(file int32, folder string, hits []hit) {
	if m.alias {
		m.files = append(m.files, file)
	}
	beside := slices.Contains(m.folders, folder)
	for i, h := range hits {
		switch {
		case h.marks&isDefinition != 0:
			m.definitions.add(h)
		case i >= maxHitsPerFile:
			m.uncounted++
		case !m.keepUses:
			m.uses.count++
		default:
			if m.uses.add(h); beside {
				m.beside = append(m.beside, h)
			}
		}
	}
}

func (m *matches) isDefinedIn(file int32) bool {
	_, found := slices.BinarySearchFunc(m.definitions.hits, file, func(h hit, file int32) int { return cmp.Compare(h.file, file) })
	return found
}

// settle puts the hits of a parallel scan into one fixed order.
func (m *matches) settle() {
	if m.uses.count > maxHitsPerTerm {
		m.uses.hits = m.beside
	}
	m.beside, m.uses.hits = nil, slices.Clone(m.uses.hits) // gives back the spare capacity
	byPosition := func(a, b hit) int { return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.line, b.line)) }
	slices.SortFunc(m.uses.hits, byPosition)
	slices.SortFunc(m.definitions.hits, byPosition)
	slices.Sort(m.files)
}
