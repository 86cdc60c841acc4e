package evidence

import (
	"fmt"

	"mcp-review/internal/listing"
)

const (
	enclosingWhy = "around the change"
	headingWhy   = "start of the function below"
)

// reason is the lead that gave a line most of its worth. The lines around a hunk have one with no role.
type reason struct {
	*lead
	strength float64
}

func (r reason) named() bool { return r.lead != nil && r.role != nil }

func (r reason) String() string {
	switch {
	case !r.named():
		return enclosingWhy
	case r.definition && r.doubtful && r.role != delegate:
		return "defines another " + r.term
	case r.definition:
		return fmt.Sprintf(r.role.definitionWhy, r.term)
	case r.doubtful:
		return "perhaps " + fmt.Sprintf(r.role.usesWhy, r.term)
	}
	return fmt.Sprintf(r.role.usesWhy, r.term)
}

// excerpts returns the taken lines, with a new label wherever a function has a
// reason of its own. Lines that merely continue the diff have none.
func (s *sheet) excerpts() (excerpts []listing.Excerpt) {
	for start := 1; start <= len(s.lines); start++ {
		if !s.taken[start] {
			continue
		}
		end := start
		for s.taken[end+1] && (s.function(end+1) == s.function(start) || isBlank(s.lines[end])) {
			end++
		}
		why := s.label(start, end)
		if last := len(excerpts) - 1; s.taken[start-1] && (why == "" || why == excerpts[last].Why) {
			excerpts[last].End = end
		} else {
			excerpts = append(excerpts, listing.Excerpt{Path: s.path, Start: start, End: end, Why: why})
		}
		start = end
	}
	return excerpts
}

// label prefers a reason whose own line is among those that it labels, so that it is true of them.
func (s *sheet) label(start, end int) string {
	var held, best reason
	for _, r := range s.reasons[start : end+1] {
		if r.strength > best.strength {
			best = r
		}
		if r.named() && start <= r.line && r.line <= end && r.strength > held.strength {
			held = r
		}
	}
	d := s.function(start)
	changed := d != nil && s.changed[d]
	switch {
	case held.named() && (!changed || held.role.urgent):
		return held.String()
	case s.shown(start - 1):
		return ""
	case changed || s.inDiff[end+1]:
		return enclosingWhy
	case start == end && d != nil && d.Line == start:
		return headingWhy
	case best.named():
		return "near code that " + best.String()
	}
	return enclosingWhy
}
