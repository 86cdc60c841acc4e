package checks

import (
	"strings"

	"mcp-review/report"
)

const markerWidth = 7

// conflict is the marker lines of one merge conflict; any of them may have been removed.
type conflict struct {
	lines          []int
	opened, closed bool
	labelled       bool
	// fenced is set inside a Markdown code block, where a conflict may be an illustration.
	fenced bool
}

func conflictMarkers(e edit) []report.Finding {
	conflicts := findConflicts(e)
	if len(conflicts) == 0 {
		return nil
	}
	added := e.addedLines()
	var findings []report.Finding
	for _, c := range conflicts {
		first, last := c.lines[0], c.lines[len(c.lines)-1]
		whole := c.opened && c.closed && len(c.lines) > 2
		if (!added(first) && !added(last)) || (!whole && !c.labelled) {
			continue
		}
		findings = append(findings, report.Finding{
			Severity: criticalUnless(c.fenced || isSample(e.path) || (!whole && isProse(e.path))),
			Category: report.Bug,
			Rule:     "conflict-marker",
			Path:     e.path, Line: first, EndLine: last,
			Title:   "Unresolved merge conflict",
			Message: "A conflict marker from a merge or rebase was left in the file.",
			Fix:     "Keep the right side of the conflict and delete the marker lines.",
		})
	}
	return findings
}

func findConflicts(e edit) []conflict {
	var conflicts []conflict
	inside, fenced, prose := false, false, isProse(e.path)
	for i, line := range e.after.Lines {
		if prose && strings.HasPrefix(strings.TrimSpace(line), "```") && !inside {
			fenced = !fenced
		}
		sign, label := marker(line)
		if sign == 0 || (sign == '=' && (!inside || label != "")) {
			continue
		}
		if sign == '<' || !inside {
			conflicts = append(conflicts, conflict{opened: sign == '<', fenced: fenced})
		}
		c := &conflicts[len(conflicts)-1]
		c.lines = append(c.lines, i+1)
		c.labelled = c.labelled || label != ""
		c.closed = sign == '>'
		inside = !c.closed
	}
	return conflicts
}

// marker returns the character that a marker line is made of and the text after it, or 0.
func marker(line string) (sign byte, label string) {
	if len(line) < markerWidth || !strings.ContainsAny(line[:1], "<=>") {
		return 0, ""
	}
	run, label, _ := strings.Cut(line, " ")
	// A banner such as ">>>>>>> done <<<<<<<" is no marker.
	if run != strings.Repeat(line[:1], markerWidth) || strings.HasSuffix(label, "<<") || strings.HasSuffix(label, ">>") {
		return 0, ""
	}
	return line[0], label
}
