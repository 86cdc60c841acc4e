package secrets

// keywordFinder is an Aho-Corasick automaton that ignores ASCII case. Its table
// has a column for each character in use, not for each byte, and so is quick to build.
type keywordFinder struct {
	column  [256]uint8
	columns int
	next    []uint16   // by state*columns + column
	ending  [][]string // the keywords that end in each state
}

// newKeywordFinder takes lower-case keywords.
func newKeywordFinder(keywords []string) *keywordFinder {
	f := &keywordFinder{columns: 1}
	states := 1
	for _, keyword := range keywords {
		states += len(keyword)
		for _, c := range []byte(keyword) {
			if f.column[c] == 0 {
				f.column[c] = uint8(f.columns)
				f.columns++
			}
		}
	}
	copy(f.column['A':'Z'+1], f.column['a':'z'+1])
	f.next = make([]uint16, states*f.columns)
	f.ending = make([][]string, 1, states)
	for _, keyword := range keywords {
		f.insert(keyword)
	}
	f.link()
	return f
}

func (f *keywordFinder) row(state uint16) []uint16 {
	return f.next[int(state)*f.columns:][:f.columns]
}

func (f *keywordFinder) insert(keyword string) {
	var state uint16
	for _, c := range []byte(keyword) {
		edge := &f.row(state)[f.column[c]]
		if *edge == 0 {
			*edge = uint16(len(f.ending))
			f.ending = append(f.ending, nil)
		}
		state = *edge
	}
	f.ending[state] = append(f.ending[state], keyword)
}

// link turns the trie into an automaton: a missing edge goes where the longest suffix's does.
func (f *keywordFinder) link() {
	suffix := make([]uint16, len(f.ending))
	for queue := []uint16{0}; len(queue) > 0; queue = queue[1:] {
		state := queue[0]
		row, fallback := f.row(state), f.row(suffix[state])
		for column, child := range row {
			if child == 0 {
				row[column] = fallback[column]
				continue
			}
			if state != 0 {
				suffix[child] = fallback[column]
				f.ending[child] = append(f.ending[child], f.ending[suffix[child]]...)
			}
			queue = append(queue, child)
		}
	}
}

// find returns the offsets at which each keyword starts.
func (f *keywordFinder) find(text string) map[string][]int {
	hits := map[string][]int{}
	state := 0
	for i := range len(text) {
		state = int(f.next[state*f.columns+int(f.column[text[i]])])
		for _, keyword := range f.ending[state] {
			hits[keyword] = append(hits[keyword], i+1-len(keyword))
		}
	}
	return hits
}
