package evidence

import (
	"cmp"
	"maps"
	"slices"

	"mcp-review/internal/snapshot"
	"mcp-review/internal/symbols"
	"mcp-review/internal/syntax"
)

const (
	// testLink ranks a file and its test above any shared name.
	testLink = 1000
	// maxDeclarers is the most changed files that may declare a name for it to link them.
	maxDeclarers = 2
)

// Links returns the pairs of changed files that belong in one job, strongest
// first: a file and its test, and a changed declaration and its changed users.
// It reads only the given files.
func Links(snap *snapshot.Snapshot, cache *syntax.Cache, paths []string) [][2]string {
	strength := map[[2]string]float64{}
	paths = worthFollowing(snap, paths)
	subjects := readSubjects(snap, cache, paths)
	linkTests(strength, symbols.New(snap, cache), paths)
	linkUsers(strength, subjects)
	return slices.SortedFunc(maps.Keys(strength), func(a, b [2]string) int {
		return cmp.Or(cmp.Compare(strength[b], strength[a]), slices.Compare(a[:], b[:]))
	})
}

func linkTests(strength map[[2]string]float64, index *symbols.Index, paths []string) {
	changed := make(map[string]bool, len(paths))
	for _, path := range paths {
		changed[path] = true
	}
	for _, path := range paths {
		for rank, test := range index.Tests(path) {
			if changed[test] {
				strength[[2]string{path, test}] += testLink / float64(1+rank)
			}
		}
	}
}

func linkUsers(strength map[[2]string]float64, subjects []*subject) {
	type declaration struct {
		*subject
		clue
	}
	declarers := map[string][]declaration{}
	for _, s := range subjects {
		if s.test {
			continue
		}
		for _, c := range s.clues {
			known := declarers[c.term]
			if c.role.declared && c.role != caller && (len(known) == 0 || known[len(known)-1].subject != s) {
				declarers[c.term] = append(known, declaration{s, c})
			}
		}
	}
	for _, user := range subjects {
		seen := map[string]bool{}
		for _, c := range user.clues {
			if c.role.declared || c.role.local || c.role == nearby || seen[c.term] || len(declarers[c.term]) > maxDeclarers {
				continue
			}
			seen[c.term] = true
			for _, d := range declarers[c.term] {
				if d.subject != user && d.family == user.family && (d.folder == user.folder || !d.private && user.mentions(d.module)) {
					strength[[2]string{d.path, user.path}] += d.role.uses
				}
			}
		}
	}
}
