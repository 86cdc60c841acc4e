package symbols

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"mcp-review/internal/snapshot"
	"mcp-review/internal/syntax"
)

// Hit is a line that holds a word. It comes from unmasked bytes: check the
// masked line before showing or counting it.
type Hit struct {
	Path string
	Line int
}

// ScanWords finds any number of whole words in one pass over the head files that
// want accepts (nil: all). A word may hold punctuation, as `--force` or `empty?` do.
func ScanWords(ctx context.Context, snap *snapshot.Snapshot, words []string, want func(snapshot.Entry) bool) (map[string][]Hit, snapshot.ScanGaps, error) {
	hits := map[string][]Hit{}
	if len(words) == 0 {
		return hits, snapshot.ScanGaps{}, nil
	}
	if want == nil {
		want = func(snapshot.Entry) bool { return true }
	}
	set := newWordSet(words)
	var mu sync.Mutex
	gaps, err := snap.Scan(ctx, want, func(entry snapshot.Entry, content []byte) {
		found := set.find(content)
		mu.Lock()
		defer mu.Unlock()
		line, counted := 1, 0
		for _, o := range found {
			line += bytes.Count(content[counted:o.offset], []byte{'\n'})
			counted = o.offset
			hit, earlier := Hit{entry.Path, line}, hits[o.word]
			if len(earlier) == 0 || earlier[len(earlier)-1] != hit {
				hits[o.word] = append(earlier, hit)
			}
		}
	})
	for _, list := range hits {
		slices.SortFunc(list, func(a, b Hit) int { return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line)) })
	}
	return hits, gaps, err
}

// fewWords is how many words the vectorised byte search finds sooner than one pass that splits the text.
const fewWords = 6

type wordSet struct {
	direct  []string             // searched one by one
	byToken map[string][]keyWord // by the word's longest run of word bytes
	filter  [1 << 14]bool        // by tokenHash, to spare most map lookups
	isWord  [256]bool
}

type keyWord struct {
	word   string
	offset int // of the token in the word
}

type occurrence struct {
	word   string
	offset int
}

func newWordSet(words []string) *wordSet {
	set := &wordSet{byToken: map[string][]keyWord{}}
	for b := range set.isWord {
		set.isWord[b] = isWordByte(byte(b))
	}
	for _, word := range slices.Compact(slices.Sorted(slices.Values(words))) {
		var token string
		var offset int
		for start, end := 0, 0; start < len(word); start = end + 1 {
			end = start
			for end < len(word) && isWordByte(word[end]) {
				end++
			}
			if end-start > len(token) {
				token, offset = word[start:end], start
			}
		}
		switch {
		case word == "":
		case token == "" || len(words) <= fewWords:
			set.direct = append(set.direct, word)
		default:
			set.byToken[token] = append(set.byToken[token], keyWord{word, offset})
			set.filter[tokenHash([]byte(token))] = true
		}
	}
	return set
}

func tokenHash(token []byte) uint32 {
	key := uint32(token[0]) | uint32(token[len(token)/2])<<8 | uint32(token[len(token)-1])<<16 | uint32(len(token))<<24
	return key * 2654435761 >> 18
}

// find returns the occurrences in order.
func (s *wordSet) find(content []byte) []occurrence {
	var found []occurrence
	for _, word := range s.direct {
		for offset := indexWord(content, word, 0); offset >= 0; offset = indexWord(content, word, offset+1) {
			found = append(found, occurrence{word, offset})
		}
	}
	for end := 0; len(s.byToken) > 0 && end < len(content); end++ {
		if !s.isWord[content[end]] {
			continue
		}
		start := end
		for end < len(content) && s.isWord[content[end]] {
			end++
		}
		if !s.filter[tokenHash(content[start:end])] {
			continue
		}
		for _, key := range s.byToken[string(content[start:end])] {
			if offset := start - key.offset; offset >= 0 && bytes.HasPrefix(content[offset:], []byte(key.word)) && isWhole(content, offset, offset+len(key.word)) {
				found = append(found, occurrence{key.word, offset})
			}
		}
	}
	slices.SortFunc(found, func(a, b occurrence) int { return cmp.Compare(a.offset, b.offset) })
	return found
}

// indexWord returns the first offset, at or after from, where the word stands whole, or -1.
func indexWord(content []byte, word string, from int) int {
	for needle := []byte(word); from < len(content); from++ {
		i := bytes.Index(content[from:], needle)
		if i < 0 {
			break
		}
		if from += i; isWhole(content, from, from+len(word)) {
			return from
		}
	}
	return -1
}

// isWhole reports whether neither end of content[start:end] lies inside an identifier.
func isWhole(content []byte, start, end int) bool {
	return (start == 0 || !isWordByte(content[start-1]) || !isWordByte(content[start])) &&
		(end == len(content) || !isWordByte(content[end]) || !isWordByte(content[end-1]))
}

// isWordByte leaves out non-ASCII bytes, so that a name next to a byte-order mark or a curly quote is found.
func isWordByte(b byte) bool { return b < utf8.RuneSelf && syntax.IsWordByte(b) }
