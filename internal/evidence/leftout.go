package evidence

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxLeftOutNames bounds the names that the note on left-out matches lists.
const maxLeftOutNames = 8

// leftOut counts the matches that the request does not show, for the names
// that matter most, and says what the search could not read.
func (r *ranking) leftOut(sheets map[string]*sheet) (notes []string) {
	missing := map[string]int{}
	total := 0
	for term := range r.followed {
		found := r.search.byTerm[term]
		count := found.uses.count + found.uncounted
		for _, h := range found.uses.hits {
			// The import of a file that is shown would send the model to look for nothing.
			if s := sheets[r.search.files[h.file].path]; s != nil && (s.shown(int(h.line)) || s.listed && h.marks&isImport != 0) {
				count--
			}
		}
		if count > 0 {
			missing[term] = count
			total += count
		}
	}
	terms := slices.SortedFunc(maps.Keys(missing), func(a, b string) int {
		return cmp.Or(cmp.Compare(r.followed[b], r.followed[a]), cmp.Compare(missing[a], missing[b]), cmp.Compare(a, b))
	})
	if total > 0 {
		var counts []string
		for _, term := range terms[:min(len(terms), maxLeftOutNames)] {
			counts = append(counts, fmt.Sprintf("%s %d", term, missing[term]))
		}
		if rest := len(terms) - len(counts); rest > 0 {
			counts = append(counts, fmt.Sprintf("%d more names", rest))
		}
		notes = append(notes, fmt.Sprintf("%d more matches of changed names are not shown (%s). find_references lists them.", total, strings.Join(counts, ", ")))
	}
	if gaps := r.search.gaps.String(); gaps != "" {
		notes = append(notes, gaps)
	}
	return notes
}
