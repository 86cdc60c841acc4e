// Package checks holds the checks that need no model: secrets, conflict markers,
// JSON and YAML that stopped parsing, and hidden bidirectional characters.
package checks

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"mcp-review/internal/secrets"
	"mcp-review/internal/snapshot"
	"mcp-review/report"
)

// edit is a changed file, unmasked. Nothing of it may go into a finding.
type edit struct {
	path   string
	after  *snapshot.Text
	before func() *snapshot.Text
}

// addedLines returns a test for whether the edit wrote a line.
func (e edit) addedLines() func(line int) bool {
	added := make([]bool, len(e.after.Lines)+1)
	for _, hunk := range snapshot.Diff(e.before().Lines, e.after.Lines) {
		for line := hunk.New.Start; line <= hunk.New.End; line++ {
			added[line] = true
		}
	}
	return func(line int) bool { return added[line] }
}

type run struct {
	snap    *snapshot.Snapshot
	scanner *secrets.Scanner
	ignored func(path string) bool
	faults  []report.Fault
	// unreadable keeps a blob from being reported twice.
	unreadable map[snapshot.ID]bool
	// listed holds the paths that the review names as past its limits.
	listed map[string]bool
}

// Run applies every check to the files that are not ignored. It leaves to the caller
// each finding's Quote, Excerpt and State, and the ID of all but secrets.
func Run(ctx context.Context, snap *snapshot.Snapshot, scanner *secrets.Scanner, ignored func(path string) bool) ([]report.Finding, []report.Fault) {
	r := &run{snap: snap, scanner: scanner, ignored: ignored, unreadable: map[snapshot.ID]bool{}, listed: map[string]bool{}}
	leaks := newLeaks(r)
	var findings []report.Finding
	for _, change := range snap.Changes() {
		if ctx.Err() != nil || !r.wants(change) {
			continue
		}
		after := r.read(change.New, true)
		leaks.readHead(change, after)
		if after == nil {
			continue
		}
		e := edit{path: change.Path, after: after, before: func() *snapshot.Text { return r.readBase(change.Old) }}
		findings = append(findings, slices.Concat(conflictMarkers(e), brokenSyntax(e), hiddenBidi(e))...)
	}
	leaks.readHistory(ctx)
	findings = append(findings, leaks.findings(ctx)...)
	for i := range findings {
		f := &findings[i]
		f.Source, f.EndLine, f.Evidence = report.FromCheck, max(f.Line, f.EndLine), []report.Evidence{}
	}
	if err := ctx.Err(); err != nil {
		kind := report.FaultInterrupt
		if errors.Is(err, context.DeadlineExceeded) {
			kind = report.FaultTimeout
		}
		r.faults = append(r.faults, report.Fault{Kind: kind, Message: "the built-in checks were stopped before they finished"})
	}
	return findings, r.faults
}

func (r *run) wants(change snapshot.Change) bool {
	return change.Kind != snapshot.Deleted && change.New.Mode != snapshot.Submodule && !r.ignored(change.Path)
}

// read returns nil for a file with no text to check, and records a fault if it should have had some.
// The review itself lists a file that is past its limits, so that needs no fault where listed is set.
func (r *run) read(entry snapshot.Entry, listed bool) *snapshot.Text {
	text, err := r.snap.Unmasked(entry)
	switch {
	case err == nil:
		return text
	case errors.Is(err, snapshot.ErrBinary), errors.Is(err, snapshot.ErrNotAFile):
	case listed && (errors.Is(err, snapshot.ErrTooLarge) || errors.Is(err, snapshot.ErrEncoding)):
		r.listed[entry.Path] = true
	case !r.unreadable[entry.ID]:
		r.unreadable[entry.ID] = true
		r.fault("the built-in checks could not read version %s of %q: %v", entry.ID.Short(), entry.Path, err)
	}
	return nil
}

// readBase never returns nil: against an empty text, everything counts as added.
func (r *run) readBase(entry snapshot.Entry) *snapshot.Text {
	if entry.ID != "" {
		if text := r.read(entry, true); text != nil {
			return text
		}
	}
	return &snapshot.Text{}
}

func (r *run) fault(format string, args ...any) {
	r.faults = append(r.faults, report.Fault{Kind: report.FaultHistory, Message: fmt.Sprintf(format, args...)})
}

// isSample reports whether the file is of a kind that is often malformed on purpose.
func isSample(file string) bool {
	folders := []string{"testdata", "test-data", "test_data", "fixtures", "fixture", "__fixtures__", "__snapshots__"}
	return hasExtension(file, ".patch", ".diff", ".snap", ".golden", ".txtar") || inFolder(file, folders...)
}

func isProse(file string) bool {
	return hasExtension(file, ".md", ".mdx", ".markdown", ".rst", ".adoc", ".txt")
}

func hasExtension(file string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(file)))
}

func inFolder(file string, names ...string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(path.Dir(file)), "/"), func(folder string) bool {
		return slices.Contains(names, folder)
	})
}

func criticalUnless(doubtful bool) report.Severity {
	if doubtful {
		return report.Warning
	}
	return report.Critical
}
