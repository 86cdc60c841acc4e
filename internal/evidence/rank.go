package evidence

import (
	"cmp"
	"math"
	"path"
	"slices"

	"mcp-review/internal/snapshot"
	"mcp-review/internal/symbols"
	"mcp-review/internal/syntax"
)

const (
	// crowding is how fast a name's worth thins out over its matches: at 1 it is simply shared.
	crowding = 0.75
	// commonCount is the number of uses in the tree at which a name starts to count as common.
	commonCount = 50
	// manyMeanings is the number of definitions at which a match is as likely to mean another.
	manyMeanings = 20
	// minLead is the least worth for which a match is kept.
	minLead = 0.03
	// maxLeadsPerTerm bounds the matches that one name contributes from other files.
	maxLeadsPerTerm = 12
	// maxDoubtsPerTerm is how many of those may be doubtful, when there are more matches than that.
	maxDoubtsPerTerm = 3
	// maxResolvedImports bounds the files that a request parses to see whether they import a moved one.
	maxResolvedImports = 50
)

// lead is a line worth reading, and why.
type lead struct {
	line       int
	worth      float64
	term       string
	role       *role
	definition bool
	renamed    bool // the line imports the term under another name
	doubtful   bool // the line may well mean a namesake
}

type candidate struct {
	hit
	kinship float64
}

// ranking gathers the leads of one request.
type ranking struct {
	search  *search
	symbols *symbols.Index
	leads   map[string][]lead // by path
	// followed holds the names that the change declares, with the worth of their uses.
	followed map[string]float64
	scratch  []candidate
	moves    map[string]bool // the old places that were followed
	resolved int             // the imports that were checked for them
	// inDiff reports whether the request's diff shows a line.
	inDiff func(path string, line int) bool
}

// follow turns the clues of a subject's hunks within a span into leads.
func (r *ranking) follow(s *subject, within snapshot.Span) {
	clues := strongest(s, within)
	local := newMatcher()
	for _, c := range clues {
		local.want(c.term)
	}
	local.read(s.After.Content, s.family, func(term *matches, h hit) {
		if h.marks&isDefinition != 0 || s.declares(term.term, int(h.line)) {
			term.definitions.add(h)
		} else {
			term.uses.add(h)
		}
	})
	k := kinship{subject: s, search: r.search, ownTests: r.symbols.Tests(s.path), known: map[int32]float64{}}
	for _, c := range clues {
		here := local.byTerm[c.term]
		found := r.search.byTerm[c.term]
		if c.role == movedModule {
			r.followMove(s, c, found.uses.hits)
			continue
		}
		if c.role == removedName {
			c.role = r.afterRemoval(s, c, found)
		}
		r.followHere(s, c, here.definitions.hits, true)
		r.followHere(s, c.discounted(s, found), here.uses.hits, false)
		if c.role.local || found == nil {
			continue
		}
		c.distinctive = found.definitions.count <= 1 && isCompound(c.term)
		c.clarity = 1 / (1 + float64(found.definitions.count)/manyMeanings + float64(found.uses.count)/maxHitsPerTerm)
		if c.role.declared && c.role.only == 0 && c.role != caller && !s.test {
			r.followed[c.term] = max(r.followed[c.term], c.role.uses)
		}
		r.followAway(&k, c, found.uses, false)
		if !s.settles(c) {
			r.followAway(&k, c, found.definitions, true)
		}
	}
}

// followMove finds the imports that still point at where a file was.
func (r *ranking) followMove(s *subject, c clue, hits []hit) {
	moved := s.OldPath
	if s.family == syntax.FamilyGo {
		moved = path.Dir(moved)
	}
	if r.moves[moved] {
		return
	}
	r.moves[moved] = true
	stale := 0
	for _, h := range hits {
		file := r.search.files[h.file]
		if !c.counts(h) || file.family != s.family || r.inDiff(file.path, int(h.line)) {
			continue
		}
		if r.resolved++; r.resolved > maxResolvedImports || stale == maxLeadsPerTerm {
			return
		}
		if r.symbols.LeftBehind(file.path, s.Change) == int(h.line) {
			stale++
			r.leads[file.path] = append(r.leads[file.path], lead{line: int(h.line), worth: c.worth(false) / float64(stale), term: c.term, role: c.role})
		}
	}
}

// strongest keeps one clue for each term and role, in a fixed order.
func strongest(s *subject, within snapshot.Span) []clue {
	type key struct {
		term string
		role *role
	}
	var clues []clue
	index := map[key]int{}
	for _, c := range s.clues {
		if c.line != 0 && !within.Contains(c.line) {
			continue
		}
		if s.test && !c.role.urgent {
			c.scale *= fromTest
		}
		if i, ok := index[key{c.term, c.role}]; ok {
			clues[i].scale = max(clues[i].scale, c.scale)
			continue
		}
		index[key{c.term, c.role}] = len(clues)
		clues = append(clues, c)
	}
	return clues
}

func (s *subject) declares(term string, line int) bool {
	return slices.ContainsFunc(s.outline.named[line], func(i int) bool { return s.outline.decls[i].Name == term })
}

// settles reports whether the file's own declaration is the one that a name
// means. Only a method can be overridden elsewhere.
func (s *subject) settles(c clue) bool {
	return s.variables[c.term] || !c.role.declared && c.form != memberForm && s.bare[c.term] && !hasImplicitReceiver(s.family)
}

// afterRemoval is the role of a removed name, given the definitions that remain.
func (r *ranking) afterRemoval(s *subject, c clue, found *matches) *role {
	remains := removedName
	for _, h := range found.definitions.hits {
		other := r.search.files[h.file]
		switch {
		case other.family != s.family:
		case s.family == syntax.FamilyGo && c.form == freeForm && other.folder == s.folder && r.inDiff(other.path, int(h.line)):
			return newBody // it moved within its package
		default:
			remains = removedTwin
		}
	}
	return remains
}

func (c clue) worth(definition bool) float64 {
	if definition {
		return c.scale * c.role.definitions
	}
	return c.scale * c.role.uses
}

// discounted weakens a name that the whole tree uses, unless this file declares it.
func (c clue) discounted(s *subject, found *matches) clue {
	if found != nil && !s.declared[c.term] && !c.role.declared {
		c.scale /= math.Sqrt(1 + float64(found.uses.count)/commonCount)
	}
	return c
}

// counts reports whether a hit is of the kind that the clue asks for.
func (c clue) counts(h hit) bool {
	if c.role.only != 0 {
		return h.marks&c.role.only != 0
	}
	switch {
	case h.marks&isRenamed != 0 && c.role.declared && c.form != memberForm:
		return true
	case h.marks&isImport != 0:
		return c.role.removes() || c.role == removedFile || c.role == unexported
	case h.marks&isDefinition != 0:
		return true
	case h.marks&isProse != 0 && !c.role.textual && (!c.role.removes() || !isCompound(c.term)):
		return false
	case c.form == memberForm:
		return h.marks&(isMember|isKey) != 0
	}
	return true
}

// followHere shares a clue's worth among its matches in the changed file.
func (r *ranking) followHere(s *subject, c clue, hits []hit, definition bool) {
	var lines []int
	for _, h := range hits {
		if (definition || c.counts(h)) && int(h.line) != c.own && !r.inDiff(s.path, int(h.line)) {
			lines = append(lines, int(h.line))
		}
	}
	worth := c.worth(definition) / math.Pow(float64(len(lines)), crowding)
	if worth < minLead {
		return
	}
	for _, line := range lines {
		r.leads[s.path] = append(r.leads[s.path], lead{line: line, worth: worth, term: c.term, role: c.role, definition: definition})
	}
}

// followAway shares a clue's worth among its matches in other files, by kinship.
func (r *ranking) followAway(k *kinship, c clue, list hitList, definition bool) {
	worth := c.worth(definition)
	if worth < minLead {
		return
	}
	candidates := r.scratch[:0]
	// The constant keeps a lone match in an unrelated file from taking the whole worth.
	total := sameFolder + unrelated*float64(list.count-len(list.hits))
	for _, h := range list.hits {
		if !c.counts(h) {
			continue
		}
		if kin := k.of(c, h, definition); kin > 0 {
			total += kin
			if !r.inDiff(r.search.files[h.file].path, int(h.line)) {
				candidates = append(candidates, candidate{h, kin})
			}
		}
	}
	r.scratch = candidates
	worth /= math.Pow(total, crowding)
	candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return worth*c.kinship < minLead })
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.kinship, a.kinship) })
	doubts := 0
	for _, found := range candidates[:min(len(candidates), maxLeadsPerTerm)] {
		l := lead{line: int(found.line), worth: worth * found.kinship, term: c.term, role: c.role, definition: definition,
			renamed: found.marks&isRenamed != 0, doubtful: k.doubts(c, found.hit)}
		if l.doubtful && !definition && list.count > maxLeadsPerTerm {
			if doubts++; doubts > maxDoubtsPerTerm {
				continue
			}
		}
		path := r.search.files[found.file].path
		r.leads[path] = append(r.leads[path], l)
	}
}
