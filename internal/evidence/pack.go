package evidence

import (
	"cmp"
	"slices"
)

const (
	// minDensity is the least worth for which lines are sent, even with budget to spare.
	minDensity = 0.1
	// tireBytes is how much is quoted for one reason before more is worth half.
	tireBytes = 2500
	// maxGapLines is the longest gap between two excerpts that is filled rather than marked.
	maxGapLines = 3
)

// What the listing adds to the text, in bytes.
const (
	lineOverhead    = 6
	excerptOverhead = 50
	fileOverhead    = 20
)

// pack takes the densest blocks that fit, and returns their sheets, best first.
func pack(sheets []*sheet, budget int) (used []*sheet) {
	var blocks []block
	for _, s := range sheets {
		blocks = append(blocks, s.blocks()...)
	}
	rank(blocks)
	for _, b := range blocks {
		if b.density < minDensity {
			break
		}
		lines, cost := b.additions()
		if cost > budget {
			continue
		}
		budget -= cost
		for _, line := range lines {
			b.taken[line] = true
		}
		if b.listed = true; !slices.Contains(used, b.sheet) {
			used = append(used, b.sheet)
		}
	}
	return used
}

// rank sorts blocks by density, with diminishing returns on each reason: the
// first caller of one name comes before the tenth of another.
func rank(blocks []block) {
	byDensity := func(a, b block) int { return cmp.Compare(b.density, a.density) }
	slices.SortStableFunc(blocks, byDensity)
	type topic struct {
		name       string
		definition bool
	}
	spent := map[topic]int{}
	for i := range blocks {
		b := &blocks[i]
		t := topic{cmp.Or(b.reason.term, b.path), b.reason.definition}
		b.density /= 1 + float64(spent[t])/tireBytes
		spent[t] += b.size
	}
	slices.SortStableFunc(blocks, byDensity)
}

func (s *sheet) shown(line int) bool {
	return s.whole().Contains(line) && (s.taken[line] || s.inDiff[line])
}

// additions lists the lines that quoting a block adds, with their cost: its
// own, short gaps to what is already shown, and the heading of its function.
func (b block) additions() (lines []int, cost int) {
	start, end := b.span.Start, b.span.End
	for gap := maxGapLines; gap > 0; gap-- {
		if b.shown(b.span.Start - gap - 1) {
			start = b.span.Start - gap
		}
		if b.shown(b.span.End + gap + 1) {
			end = b.span.End + gap
		}
	}
	if d := b.function(b.span.Start); d != nil && d.Line < start && !b.shown(d.Line) {
		if start-d.Line <= maxGapLines+1 {
			start = d.Line
		} else {
			lines, cost = append(lines, d.Line), excerptOverhead
		}
	}
	for line := start; line <= end; line++ {
		if !b.shown(line) {
			lines = append(lines, line)
		}
	}
	for _, line := range lines {
		cost += len(b.lines[line-1]) + lineOverhead
	}
	if !b.shown(start-1) && !b.shown(end+1) {
		cost += excerptOverhead
	}
	if !b.listed {
		cost += len(b.path) + fileOverhead
	}
	return lines, cost
}
