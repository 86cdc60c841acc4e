package secrets

import (
	"bytes"
	"slices"
	"strings"
)

const (
	// reachBack covers two of nameOpening, which some rules have, and the character before them.
	reachBack = 2*50 + 1
	// maxProbePasses bounds the probing of a text, in multiples of its length.
	maxProbePasses = 4
)

// span is a half-open range of byte offsets.
type span struct{ start, end int }

type document struct {
	text    string
	hits    map[string][]int
	lowered []byte
}

// offsetsOf returns where a lower-case string occurs, in any case.
func (d *document) offsetsOf(lead string, isKeyword bool) []int {
	if isKeyword {
		return d.hits[lead]
	}
	if d.lowered == nil {
		// strings.ToLower would move the offsets of text that is not ASCII.
		d.lowered = []byte(d.text)
		for i, c := range d.lowered {
			if 'A' <= c && c <= 'Z' {
				d.lowered[i] += 'a' - 'A'
			}
		}
	}
	var offsets []int
	for at := 0; ; at++ {
		i := bytes.Index(d.lowered[at:], []byte(lead))
		if i < 0 {
			return offsets
		}
		at += i
		offsets = append(offsets, at)
	}
}

// windows returns parts of the text that hold every match of the rule.
func (r *rule) windows(d *document) []span {
	p := r.probe()
	if p.leads == nil {
		return p.run.linesHolding(d.text)
	}
	var starts []int
	for _, lead := range p.leads {
		starts = append(starts, d.offsetsOf(lead, slices.Contains(r.Keywords, lead))...)
	}
	if r.ID == genericRule {
		starts = slices.DeleteFunc(starts, func(at int) bool { return !genericValueFollows(d.text[at:]) })
	}
	slices.Sort(starts)

	var windows []span
	var reader strings.Reader
	budget := maxProbePasses * len(d.text)
	for _, at := range starts {
		reader.Reset(d.text[at:])
		found := p.rest().FindReaderIndex(&reader)
		if budget -= len(d.text) - at - reader.Len(); budget < 0 {
			return []span{{0, len(d.text)}}
		}
		if found == nil {
			continue
		}
		if r.ID == PrivateKeyRule {
			// Each on its own: a match from a stray BEGIN line can end on the BEGIN line of a real key.
			windows = append(windows, span{at, at + found[1]})
			continue
		}
		from := max(0, at-reachBack)
		w := span{from + strings.LastIndexByte(d.text[from:at], '\n') + 1, at + found[1]}
		if last := len(windows) - 1; last >= 0 && w.start < windows[last].end {
			windows[last].end = max(windows[last].end, w.end)
		} else {
			windows = append(windows, w)
		}
	}
	return windows
}

// genericValueFollows is a necessary condition for the generic rule to report the
// keyword that text starts with. The value is near, is not made of letters and
// "_.-" alone, and has the twelve distinct characters that an entropy over 3.5 takes.
func genericValueFollows(text string) bool {
	const (
		farthestStart = len("credential") + 20 + 3 + len(":::=") + 5
		shortest      = 12
		farthestLook  = 256
	)
	length, mixed := 0, false
	for i := range min(len(text), farthestLook) {
		switch c := text[i]; {
		case isLetter(c) || c == '_' || c == '.' || c == '-':
			length++
		case isDigit(c) || c == '=' || c == '+' || c == '/':
			length++
			mixed = true
		case i >= farthestStart:
			return false
		default:
			length, mixed = 0, false
		}
		if mixed && length >= shortest {
			return true
		}
	}
	return len(text) > farthestLook
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
