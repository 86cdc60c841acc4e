package review

import (
	"mcp-review/internal/listing"
	"mcp-review/internal/snapshot"
)

const (
	// minPartBytes keeps a context overflow from splitting a job down to single lines.
	minPartBytes = 500
	// lineOverhead is about what a line's number and mark add to it.
	lineOverhead = 7
	headingBytes = 30
)

// divide cuts a file's hunks into parts of about size bytes, between declarations where it can.
func (e *Engine) divide(patch *snapshot.Patch, hunks []snapshot.Hunk, size int) []part {
	measure := func(hunks []snapshot.Hunk) int {
		return len(listing.Merged(patch, hunks, e.state.Options.ContextLines, nil))
	}
	heading := len(patch.Path) + headingBytes
	if whole := measure(hunks); whole <= size {
		return []part{{patch.Path, hunks, heading + whole}}
	}
	parts := []part{{Path: patch.Path, Bytes: heading}}
	for _, h := range hunks {
		for _, piece := range e.cutHunk(patch, h, size) {
			bytes := measure([]snapshot.Hunk{piece})
			if last := parts[len(parts)-1]; len(last.Hunks) > 0 && last.Bytes+bytes > size {
				parts = append(parts, part{Path: patch.Path, Bytes: heading})
			}
			last := &parts[len(parts)-1]
			last.Hunks, last.Bytes = append(last.Hunks, piece), last.Bytes+bytes
		}
	}
	return parts
}

// cutHunk halves a hunk until each piece fits. Old and new lines are halved together, so that a rewrite stays comparable.
func (e *Engine) cutHunk(patch *snapshot.Patch, h snapshot.Hunk, size int) []snapshot.Hunk {
	if bytesOf(patch.Before, h.Old)+bytesOf(patch.After, h.New) <= size || h.Old.Len()+h.New.Len() == 1 {
		return []snapshot.Hunk{h}
	}
	oldCut, newCut := e.cutPoint(patch.Before, h.Old), e.cutPoint(patch.After, h.New)
	if h.Old.Len() == 1 {
		oldCut = h.Old.End + 1
	}
	first, second := h, h
	first.Old.End, second.Old.Start = oldCut-1, oldCut
	first.New.End, second.New.Start = newCut-1, newCut
	return append(e.cutHunk(patch, first, size), e.cutHunk(patch, second, size)...)
}

// cutPoint is the first line of a span's second half: the start of the outermost declaration near its middle.
func (e *Engine) cutPoint(text *snapshot.Text, span snapshot.Span) int {
	middle := span.Start + span.Len()/2
	if span.Len() < 4 {
		return middle
	}
	near := snapshot.Span{Start: span.Start + span.Len()/4, End: span.End - span.Len()/4}
	decls := e.source.Syntax.Parse(text).Decls
	best, bestCost := middle, -1
	for _, d := range decls {
		if !near.Contains(d.Span.Start) {
			continue
		}
		cost := distance(d.Span.Start, middle)
		for parent := d.Parent; parent >= 0; parent = decls[parent].Parent {
			cost += span.Len()
		}
		if bestCost < 0 || cost < bestCost {
			best, bestCost = d.Span.Start, cost
		}
	}
	return best
}

func distance(a, b int) int { return max(a-b, b-a) }

func bytesOf(text *snapshot.Text, span snapshot.Span) int {
	total := 0
	for _, line := range text.Slice(span) {
		total += len(line) + lineOverhead
	}
	return total
}
