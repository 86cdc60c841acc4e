package evidence

import (
	"cmp"
	"math"
	"strings"

	"mcp-review/internal/snapshot"
	"mcp-review/internal/syntax"
)

// The worth of the lines beside a hunk, on the scale of role.
const (
	enclosingWorth = 4.0
	neighbourWorth = 0.5
	fromProse      = 0.3 // a factor
)

// How many lines it takes for worth to halve.
const (
	enclosingReach  = 25
	neighbourReach  = 20
	definitionReach = 20
	useReach        = 7
)

// Blocks are cut at blank lines where that gives between these many lines.
const (
	minBlockLines = 5
	maxBlockLines = 14
)

// maxWholeLines is the longest changed function that is worth quoting from end to end.
const maxWholeLines = 400

// maxDocLines is how much of the comment above a definition is quoted with it.
const maxDocLines = 8

// sheet holds the worth of each line of one file, and which are taken.
type sheet struct {
	*outline
	path    string
	worth   []float64
	reasons []reason // the strongest for each line
	inDiff  []bool
	taken   []bool
	changed map[*syntax.Decl]bool // the functions that hold a hunk
	listed  bool                  // the request already has a heading for this file
}

func newSheet(path string, o *outline) *sheet {
	n := len(o.lines) + 2
	return &sheet{outline: o, path: path, changed: map[*syntax.Decl]bool{}, worth: make([]float64, n), reasons: make([]reason, n), inDiff: make([]bool, n), taken: make([]bool, n)}
}

// spread adds a lead's worth to the lines within bounds, fading with their distance from the centre.
func (s *sheet) spread(l lead, centre, bounds snapshot.Span, reach int) {
	last := min(bounds.End, len(s.lines), centre.End+6*reach)
	for line := max(bounds.Start, 1, centre.Start-6*reach); line <= last; line++ {
		distance := float64(max(centre.Start-line, line-centre.End, 0)) / float64(reach)
		worth := l.worth / (1 + distance*distance)
		s.worth[line] = math.Hypot(s.worth[line], worth) // many weak reasons do not make a strong one
		if worth > s.reasons[line].strength {
			s.reasons[line] = reason{&l, worth}
		}
	}
}

// addDiff marks what the diff of a subject's hunks within a span shows, gives
// worth to the lines around them, and returns the size of the changed lines.
func (s *sheet) addDiff(subject *subject, within snapshot.Span, contextLines int) (size int) {
	s.listed = true
	scale := 1.0
	switch {
	case subject.test:
		scale = fromTest
	case subject.family == inert:
		scale = fromProse
	}
	for _, hunk := range subject.Hunks {
		if hunk.New.Start > within.End || max(hunk.New.Start, hunk.New.End) < within.Start {
			continue
		}
		part := snapshot.Span{Start: max(hunk.New.Start, within.Start), End: min(hunk.New.End, within.End)}
		for line := max(part.Start-contextLines, 1); line <= min(part.End+contextLines, len(s.lines)); line++ {
			s.inDiff[line] = true
			size += len(s.lines[line-1])
		}
		if subject.quiet[hunk.New.Start] {
			s.addHunk(part, scale*fromTest)
		} else {
			s.addHunk(part, scale)
		}
	}
	return size
}

// addHunk gives worth to the declarations around a hunk, and less to their neighbours.
func (s *sheet) addHunk(hunk snapshot.Span, scale float64) {
	s.spread(lead{line: hunk.Start, worth: scale * neighbourWorth}, hunk, s.whole(), neighbourReach)
	worth := scale * enclosingWorth
	for _, d := range s.around(hunk) {
		switch {
		case d.Kind.IsCode():
			s.changed[d] = true
			s.spread(lead{line: hunk.Start, worth: worth}, hunk, d.Span, enclosingReach)
			if d.Span.Len() <= maxWholeLines {
				s.spread(lead{line: hunk.Start, worth: worth / 8}, d.Span, d.Span, 1)
			}
			worth /= 2
		case s.function(hunk.Start) == nil:
			s.spread(lead{line: hunk.Start, worth: worth / 2}, hunk, d.Span, useReach)
		}
	}
}

func (s *sheet) addLead(l lead) {
	if l.line > len(s.lines) || !strings.Contains(s.lines[l.line-1], l.term) {
		return // the search saw it inside a secret
	}
	s.spreadLead(l)
	if l.renamed {
		s.addAliasUses(l)
	}
}

// addAliasUses follows an import to the lines that use the name which it gives.
func (s *sheet) addAliasUses(l lead) {
	alias := ""
	for at, word := range wordsOf(s.lines[l.line-1]) {
		if word == l.term {
			alias = cmp.Or(alias, aliasAfter(s.lines[l.line-1], at+len(word)))
		}
	}
	uses, imported, left := newMatcher(), l.line, maxHitsPerFile
	uses.want(alias)
	uses.read(strings.Join(s.lines, "\n"), s.family, func(_ *matches, h hit) {
		if l.line = int(h.line); l.line > imported && h.marks&(isMember|isProse|isQuoted) == 0 && left > 0 {
			s.spreadLead(l)
			left--
		}
	})
}

func (s *sheet) spreadLead(l lead) {
	at := snapshot.Span{Start: l.line, End: l.line}
	d := s.at(l.line)
	switch function := s.function(l.line); {
	case l.definition && d != nil && d.Line == l.line:
		if d.Kind == syntax.Module {
			return
		}
		// A short function answers the same question for fewer bytes.
		if length := d.Span.End - d.Line + 1; d.Kind.IsCode() && !d.Prototype && length < maxBlockLines {
			l.worth *= math.Sqrt(float64(maxBlockLines) / float64(max(length, 3)))
		}
		s.spread(l, at, snapshot.Span{Start: max(d.Span.Start, d.Line-maxDocLines), End: d.Span.End}, definitionReach)
		s.addCallees(l, d)
	case function != nil:
		// What follows a use shows what becomes of its result.
		s.spread(l, snapshot.Span{Start: l.line, End: l.line + 2}, function.Span, useReach)
	case len(s.decls) == 0:
		s.spread(l, at, s.whole(), useReach)
	default:
		s.spread(l, at, s.whole(), useReach/2)
	}
}

// addCallees follows a short function to those it delegates to in the same file.
func (s *sheet) addCallees(l lead, d *syntax.Decl) {
	if !d.Kind.IsCode() || d.Span.End-d.Line > maxBlockLines {
		return
	}
	body := strings.Join(s.lines[d.Line:min(d.Span.End, len(s.lines))], "\n")
	l.worth /= 3
	l.role = delegate
	for _, callee := range s.decls {
		if callee.Kind.IsCode() && callee.Name != d.Name && strings.Contains(body, callee.Name+"(") {
			l.line = callee.Line
			s.spread(l, snapshot.Span{Start: callee.Line, End: callee.Line}, callee.Span, definitionReach)
		}
	}
}

// block is a run of lines that is quoted whole or not at all.
type block struct {
	*sheet
	span    snapshot.Span
	density float64 // mean worth of its lines
	reason  reason
	size    int
}

// blocks cuts the lines that have worth at the edges of functions and at blank lines.
func (s *sheet) blocks() (blocks []block) {
	for start := 1; start <= len(s.lines); start++ {
		if s.inDiff[start] || s.worth[start] == 0 || isBlank(s.lines[start-1]) {
			continue
		}
		end := s.blockEnd(start)
		b := block{sheet: s, span: snapshot.Span{Start: start, End: end}}
		for line := start; line <= end; line++ {
			worth := s.worth[line]
			if isComment(s.lines[line-1], s.family) || isImportLine(s.lines[line-1]) {
				worth /= 2
			}
			b.density += worth / float64(b.span.Len())
			b.size += len(s.lines[line-1]) + lineOverhead
			if s.reasons[line].strength > b.reason.strength {
				b.reason = s.reasons[line]
			}
		}
		blocks, start = append(blocks, b), end
	}
	return blocks
}

func (s *sheet) blockEnd(start int) int {
	function := s.function(start)
	last := min(start+maxBlockLines-1, len(s.lines))
	whole := function != nil && function.Span.End <= last+minBlockLines
	if whole {
		last = min(function.Span.End, len(s.lines))
	}
	for end := start; end < last; end++ {
		next := end + 1
		if s.inDiff[next] || s.worth[next] == 0 || s.function(next) != function ||
			!whole && next-start >= minBlockLines && isBlank(s.lines[next-1]) {
			return end
		}
	}
	return last
}
