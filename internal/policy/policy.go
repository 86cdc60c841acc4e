// Package policy decides which changed files a model reads. Marks count only
// if they were there before the change, so that a change cannot exempt itself.
package policy

import (
	"errors"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"mcp-review/internal/config"
	"mcp-review/internal/listing"
	"mcp-review/internal/snapshot"
	"mcp-review/report"
)

// MaxLineBytes bounds a changed line, which is the least that a job can hold.
const MaxLineBytes = 32 << 10

// Policy judges the changes of one snapshot.
type Policy struct {
	snap       *snapshot.Snapshot
	trusted    snapshot.Side
	ignore     []pattern
	attributes map[string][]attributeLine
}

// New takes the ignore patterns, written as in .gitignore.
func New(snap *snapshot.Snapshot, ignore []string) *Policy {
	p := &Policy{snap: snap, trusted: snapshot.Base, attributes: map[string][]attributeLine{}}
	if snap.Range().Rules != "" {
		p.trusted = snapshot.Rules
	}
	for _, line := range ignore {
		p.ignore = append(p.ignore, parsePattern(line))
	}
	return p
}

// Ignored reports whether the patterns cover a path. A file moved in from outside them is not covered, nor is the config.
func (p *Policy) Ignored(name string) bool {
	c, changed := p.snap.Change(name)
	if !changed {
		c = snapshot.Change{Path: name}
	}
	return !isConfig(name) && bothEnds(c, func(name string) bool { return ignores(p.ignore, name, false) })
}

func bothEnds(c snapshot.Change, holds func(name string) bool) bool {
	return holds(c.Path) && (c.Kind != snapshot.Renamed || holds(c.OldPath))
}

// Sorting is the fate of each change before any model is asked.
type Sorting struct {
	// Read lists the files that a model is to read.
	Read []string
	// Whole are those of Read that were moved in from a skipped place. Otherwise code could enter there, and never be read.
	Whole map[string]bool
	// Others are skipped, or cannot be read.
	Others []report.File
	// Hopeless are those of Others that no later run could read either.
	Hopeless map[string]bool
	Notes    []string
}

// Sort decides the fate of each change.
func (p *Policy) Sort(changes []snapshot.Change) Sorting {
	s := Sorting{Whole: map[string]bool{}, Hopeless: map[string]bool{}}
	var candidates []snapshot.Change
	for _, c := range changes {
		if isRule(c.Path) || isRule(c.OldPath) {
			s.Notes = append(s.Notes, p.ruleNote(c.Path))
		}
		if reason := p.skipByName(c); reason != "" {
			s.Others = append(s.Others, report.File{Path: c.Path, Status: report.Skipped, Reason: reason})
		} else {
			candidates = append(candidates, c)
		}
	}
	p.loadPatches(candidates)
	for _, c := range candidates {
		p.sortByContent(c, &s)
	}
	return s
}

// loadPatches fills the snapshot's cache on every core.
func (p *Policy) loadPatches(changes []snapshot.Change) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, c := range changes {
		group.Go(func() error {
			_, err := p.snap.Patch(c.Path)
			return err
		})
	}
	_ = group.Wait() // sortByContent meets each error again, with its file.
}

func (p *Policy) skipByName(c snapshot.Change) string {
	switch {
	case isConfig(c.Path):
	case p.Ignored(c.Path):
		return "matches an ignore pattern"
	case bothEnds(c, isLockFile):
		return "lock file"
	case bothEnds(c, func(name string) bool { return p.attribute(name, "linguist-vendored", p.inVendorFolder(name)) }):
		return "vendored"
	case bothEnds(c, func(name string) bool { return p.attribute(name, "linguist-generated", false) }):
		return "generated"
	}
	return ""
}

func (p *Policy) sortByContent(c snapshot.Change, s *Sorting) {
	set := func(status report.FileStatus, reason string) {
		s.Others = append(s.Others, report.File{Path: c.Path, Status: status, Reason: reason})
	}
	hopeless := func(reason string) {
		s.Hopeless[c.Path] = true
		set(report.Unreviewed, reason+"; add it to ignore if no one needs to read it")
	}
	patch, err := p.snap.Patch(c.Path)
	if err == nil && c.Kind == snapshot.Renamed && p.skipByName(snapshot.Change{Path: c.OldPath}) != "" && !p.staysGenerated(patch) {
		s.Whole[c.Path], patch = true, listing.AsNew(patch)
		// A pure move has a patch even when its text is past a limit.
		_, err = p.snap.Text(snapshot.Head, c.Path)
	}
	switch {
	case errors.Is(err, snapshot.ErrBinary):
		set(report.Skipped, "binary")
	case errors.Is(err, snapshot.ErrTooLarge), errors.Is(err, snapshot.ErrEncoding):
		hopeless(err.Error())
	case err != nil:
		set(report.Unreviewed, err.Error())
	case isPointer(patch.Before) && isPointer(patch.After) && (patch.Before.LFSPointer || patch.After.LFSPointer):
		set(report.Skipped, "binary: stored in Git LFS")
	case p.staysGenerated(patch):
		set(report.Skipped, "generated")
	case hasOverlongLine(patch):
		hopeless(fmt.Sprintf("a changed line is over %d KiB", MaxLineBytes>>10))
	default:
		s.Read = append(s.Read, c.Path)
		if c.Kind != snapshot.Added && hasGeneratedMarker(patch.After) && !hasGeneratedMarker(patch.Before) {
			s.Notes = append(s.Notes, "This change marks "+listing.Path(c.Path)+" as generated. It was reviewed; later changes to it will be skipped.")
		}
	}
}

func isPointer(text *snapshot.Text) bool { return text.LFSPointer || len(text.Lines) == 0 }

func (p *Policy) staysGenerated(patch *snapshot.Patch) bool {
	if isConfig(patch.Path) || !hasGeneratedMarker(patch.Before) || patch.Kind != snapshot.Deleted && !hasGeneratedMarker(patch.After) {
		return false
	}
	// On a branch, the base is itself an earlier push of the same author.
	trusted, err := p.snap.Text(p.trusted, patch.OldPath)
	return err == nil && hasGeneratedMarker(trusted) && p.attribute(patch.Path, "linguist-generated", true)
}

func hasOverlongLine(patch *snapshot.Patch) bool {
	long := func(line string) bool { return len(line) > MaxLineBytes }
	return slices.ContainsFunc(patch.Hunks, func(h snapshot.Hunk) bool {
		return slices.ContainsFunc(patch.Before.Slice(h.Old), long) || slices.ContainsFunc(patch.After.Slice(h.New), long)
	})
}

func isConfig(name string) bool { return slices.Contains(config.FileNames, strings.ToLower(name)) }

// isRule is true for the files that steer a review.
func isRule(name string) bool {
	base := strings.ToLower(path.Base(name))
	return isConfig(name) || slices.Contains([]string{".gitattributes", "agents.md", "claude.md", "review.md", "contributing.md", "copilot-instructions.md"}, base)
}

func (p *Policy) ruleNote(name string) string {
	note := "This change edits " + listing.Path(name) + ", which steers reviews."
	if p.trusted == snapshot.Rules {
		note += " It was reviewed by the rules from before the edit."
	}
	return note
}
