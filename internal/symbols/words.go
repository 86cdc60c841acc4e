package symbols

import (
	"bytes"
	"unicode/utf8"

	"mcp-review/internal/syntax"
)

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
