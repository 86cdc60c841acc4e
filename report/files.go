package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// ChecksOnlyReason is why a checks-only run skips the files that a model would have read.
const ChecksOnlyReason = "checks only: no model read it"

// filesWith leaves out what a checks-only run skipped for that reason alone: its caveat covers those.
func (r *Report) filesWith(status FileStatus) []File {
	return slices.DeleteFunc(slices.Clone(r.Files), func(f File) bool {
		return f.Status != status || (status == Skipped && f.Reason == ChecksOnlyReason)
	})
}

// fileGroup is the files that share a fate and a reason.
type fileGroup struct {
	reason string
	paths  []string
}

func (r *Report) fileGroups(status FileStatus) []fileGroup {
	var groups []fileGroup
	index := map[string]int{}
	for _, f := range r.filesWith(status) {
		reason := cmp.Or(f.Reason, string(f.Status))
		if f.Backlog {
			reason += " (owed by an earlier run)"
		}
		if _, known := index[reason]; !known {
			index[reason] = len(groups)
			groups = append(groups, fileGroup{reason: reason})
		}
		group := &groups[index[reason]]
		group.paths = append(group.paths, f.Path)
	}
	return groups
}

// names lists up to limit paths, and counts the rest.
func (g fileGroup) names(limit int, quote func(string) string) string {
	names := strings.Join(mapped(g.paths[:min(len(g.paths), limit)], quote), ", ")
	if more := len(g.paths) - limit; more > 0 {
		names += fmt.Sprintf(" and %d more", more)
	}
	return names
}

func (r *Report) unreviewedNotices() []string {
	const maxNames = 20
	return mapped(r.fileGroups(Unreviewed), func(g fileGroup) string {
		return "Not reviewed: " + g.names(maxNames, oneLine) + ": " + g.reason
	})
}

// fileTally counts the files by fate.
func (r *Report) fileTally() string {
	skipped, unreviewed := len(r.filesWith(Skipped)), len(r.filesWith(Unreviewed))
	tally := fmt.Sprintf("%d of %s reviewed", len(r.filesWith(Reviewed)), Plural(len(r.Files), "file"))
	if r.Mode == ChecksOnly {
		tally = Plural(len(r.Files)-skipped-unreviewed, "file") + " checked"
	}
	if skipped > 0 {
		tally += fmt.Sprintf(", %d skipped", skipped)
	}
	if unreviewed > 0 {
		tally += fmt.Sprintf(", %d unreviewed", unreviewed)
	}
	return tally
}
