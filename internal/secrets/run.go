package secrets

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// run is a stretch of at least length characters from one set.
type run struct {
	member [256]bool
	length int
}

// requiredRun returns the longest run that every match of re holds, which may be empty.
func requiredRun(re *syntax.Regexp) run {
	var required run
	switch re.Op {
	case syntax.OpRepeat:
		if class := re.Sub[0]; class.Op == syntax.OpCharClass {
			required.length = re.Min
			for bounds := range slices.Chunk(class.Rune, 2) {
				for c := bounds[0]; c <= min(bounds[1], unicode.MaxASCII); c++ {
					required.member[c] = true
				}
			}
		}
	case syntax.OpCapture, syntax.OpConcat:
		for _, part := range re.Sub {
			if next := requiredRun(part); next.length > required.length {
				required = next
			}
		}
	case syntax.OpAlternate:
		required = requiredRun(re.Sub[0])
		for _, branch := range re.Sub[1:] {
			next := requiredRun(branch)
			required.length = min(required.length, next.length)
			for c, member := range next.member {
				required.member[c] = required.member[c] || member
			}
		}
	default:
	}
	return required
}

// linesHolding returns the lines of text that hold the run.
func (r *run) linesHolding(text string) []span {
	var lines []span
	start := 0
	for line := range strings.Lines(text) {
		length := 0
		for i := 0; i < len(line) && length < r.length; i++ {
			if length++; !r.member[line[i]] {
				length = 0
			}
		}
		if length >= r.length {
			lines = append(lines, span{start, start + len(line)})
		}
		start += len(line)
	}
	return lines
}
