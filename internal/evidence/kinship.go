package evidence

import (
	"go/token"
	"math"
	"slices"

	"mcp-review/internal/syntax"
)

// How likely it is that a word in another file means the same thing as in the changed one.
const (
	qualified  = 1.0 // reached through the other's module or type
	linked     = 0.5 // one file names the other
	sameFolder = 0.25
	unrelated  = 0.06 // and up to twice that in a near folder
	otherOwner = 0.1  // a factor, when it is reached through another name, which may be an alias
	everyday   = 0.6  // a factor on linked, when the name is a single word
	writer     = 1.5  // a factor, when it is assigned
	inTest     = 0.1  // a factor, for tests other than the file's own
	inOwnTest  = 0.4  // a factor
	inSettings = 0.3  // a factor
	fromTest   = 0.15 // a factor on all that a changed test gives reason to read
)

// kinship judges how closely other files are tied to one changed file.
type kinship struct {
	*subject
	search   *search
	ownTests []string
	known    map[int32]float64
}

func (k *kinship) of(c clue, h hit, definition bool) float64 {
	other := &k.search.files[h.file]
	samePackage := other.folder == k.folder && k.family == syntax.FamilyGo
	switch {
	case other.path == k.path, c.private && !samePackage, c.role.declared && k.test && !other.test:
		return 0
	case other.family == syntax.FamilyGo && !samePackage && !c.role.textual && !token.IsExported(c.term):
		return 0
	case other.family != k.family && !c.role.textual && (other.family != settings || !c.role.removes()):
		return 0
	}
	kin := k.ofFile(h.file)
	if c.distinctive {
		kin = max(kin, sameFolder)
	}
	switch {
	case definition && c.qualifier == other.module, !definition && c.role.declared && h.qualifier == k.module:
		kin = qualified
	case definition:
		// An override or implementation need not name its caller, so distance counts for less.
		if kin = math.Sqrt(kin * linked); kin < linked {
			kin *= c.clarity
		}
	case c.form == freeForm && (h.marks&isMember != 0 || k.family == syntax.FamilyGo && !samePackage):
		if h.marks&isMember == 0 || !c.distinctive && k.namedBy(h.file) == 0 {
			return 0
		}
		kin *= otherOwner
	case kin < linked:
		kin *= c.clarity
	}
	if k.likelyNamesake(c, h) {
		kin *= otherOwner
	}
	if h.marks&isWrite != 0 {
		kin *= writer
	}
	switch {
	case other.family == settings:
		return kin * inSettings
	case !other.test || k.test:
		return kin
	case c.role.removes() || slices.Contains(k.ownTests, other.path):
		return kin * inOwnTest
	}
	return kin * inTest
}

// isStranger reports whether only its spelling ties a match to a name that the change declares.
func (k *kinship) isStranger(c clue, h hit) bool {
	return c.role.declared && h.qualifier != k.module && k.ofFile(h.file) <= sameFolder
}

// likelyNamesake reports whether a stranger has a sign of meaning something else.
func (k *kinship) likelyNamesake(c clue, h hit) bool {
	switch {
	case !k.isStranger(c, h):
		return false
	case h.marks&isDefinition != 0: // nothing overrides a free function
		return c.form == freeForm && !isCompound(c.term)
	case h.marks&isQuoted != 0:
		return !isCompound(c.term)
	}
	return h.marks&isMember == 0 && k.search.byTerm[c.term].isDefinedIn(h.file)
}

// doubts reports whether a match may well mean something else. A word that
// is all over the tree is likely to belong to a library too.
func (k *kinship) doubts(c clue, h hit) bool {
	found := k.search.byTerm[c.term]
	ambiguous := found.definitions.count > 1 || found.uses.count > maxLeadsPerTerm
	return ambiguous && !isCompound(c.term) && k.isStranger(c, h) || k.likelyNamesake(c, h)
}

func (k *kinship) ofFile(file int32) float64 {
	kin, ok := k.known[file]
	if !ok {
		kin = k.judge(file, &k.search.files[file])
		k.known[file] = kin
	}
	return kin
}

func (k *kinship) judge(file int32, other *place) float64 {
	kin := unrelated * (1 + sharedDepth(k.folder, other.folder))
	if other.folder == k.folder {
		if kin = sameFolder; k.family == syntax.FamilyGo {
			return linked + sameFolder
		}
	}
	return kin + linked*max(k.names(other), k.namedBy(file))
}

// names is how sure it is that the changed file refers to another: less so
// when many modules share the name, or it is an everyday word.
func (k *kinship) names(other *place) float64 {
	if !k.mentions(other.module) {
		return 0
	}
	sure := 1 / math.Sqrt(float64(len(k.search.namesakes[other.module])))
	if k.family != syntax.FamilyGo && !isCompound(moduleOf(other.path)) {
		sure *= everyday
	}
	return sure
}

// namedBy is how sure it is that another file refers to the changed one: less so by a word that many files hold.
func (k *kinship) namedBy(file int32) (sure float64) {
	for _, alias := range k.aliases {
		holders := k.search.byTerm[alias].files
		if _, found := slices.BinarySearch(holders, file); found {
			sure = max(sure, 1/math.Sqrt(1+float64(len(holders))/commonCount))
		}
	}
	return sure
}
