package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"znkr.io/diff"
	"znkr.io/diff/textdiff"
)

// Diff returns the runs of lines that differ.
func Diff(before, after []string) []Hunk {
	join := func(lines []string) string {
		if len(lines) == 0 {
			return ""
		}
		return strings.Join(lines, "\n") + "\n"
	}
	return diffContent(join(before), join(after))
}

func diffTexts(before, after *Text) []Hunk {
	terminated := func(t *Text) string {
		if t.NoFinalNewline {
			return cmp.Or(t.undecoded, t.Content) + "\n"
		}
		return cmp.Or(t.undecoded, t.Content)
	}
	return diffContent(terminated(before), terminated(after))
}

func diffContent(before, after string) []Hunk {
	if before == after {
		return nil
	}
	oldLines, newLines := strings.Count(before, "\n"), strings.Count(after, "\n")
	if oldLines == 0 || newLines == 0 {
		return []Hunk{{Old: Span{1, oldLines}, New: Span{1, newLines}}}
	}
	options := []diff.Option{diff.Context(0), textdiff.IndentHeuristic()}
	if oldLines+newLines > MaxFineDiffLines {
		options = append(options, diff.Fast())
	}
	var hunks []Hunk
	for _, h := range textdiff.Hunks(before, after, options...) {
		hunks = append(hunks, Hunk{Old: Span{h.LineNoX + 1, h.EndLineNoX}, New: Span{h.LineNoY + 1, h.EndLineNoY}})
	}
	return hunks
}

// Patch compares the two sides of a changed file. It fails as Text does if the
// new side cannot be read. If only the old side cannot, the whole file is new.
func (s *Snapshot) Patch(path string) (*Patch, error) {
	change, ok := s.Change(path)
	if !ok {
		return nil, fmt.Errorf("a change to %q was %w", path, ErrNotFound)
	}
	return s.patches.get(path, func() (*Patch, error) {
		defer func() {
			if s.cachedBytes.Load() > MaxCachedBytes {
				s.patches.drop(path)
			}
		}()
		return s.newPatch(change)
	})
}

func (s *Snapshot) newPatch(change Change) (*Patch, error) {
	p := &Patch{Change: change}
	if change.Old.Mode != change.New.Mode && change.Kind != Added && change.Kind != Deleted {
		p.Notes = append(p.Notes, fmt.Sprintf("mode changed from %s to %s", change.Old.Mode, change.New.Mode))
	}
	after, err := s.texts(change.New)
	if change.Old.ID == change.New.ID && (errors.Is(err, ErrTooLarge) || errors.Is(err, ErrEncoding)) {
		p.Before, p.After = &Text{Path: change.OldPath}, &Text{Path: change.Path}
		p.Notes = append(p.Notes, "content unchanged")
		return p, nil
	} else if err != nil {
		return nil, err
	}
	before, err := s.texts(change.Old)
	if change.Kind != Deleted && isNotText(err) {
		p.Notes = append(p.Notes, "the old version is not readable text, so every line is shown as new")
		before, err = s.texts(Entry{})
	}
	if err != nil {
		return nil, err
	}
	p.Before, p.After, p.Hunks = before.masked, after.masked, diffTexts(before.plain, after.plain)
	if before.plain.ID != after.plain.ID && before.plain.Content != "" && after.plain.Content != "" &&
		change.Old.Mode.IsFile() && change.New.Mode.IsFile() {
		p.Notes = append(p.Notes, formNotes(before.plain, after.plain)...)
	}
	if len(p.Hunks) == 0 && len(p.Notes) == 0 && change.Kind != Added && change.Kind != Deleted && change.Old.ID != change.New.ID {
		p.Notes = append(p.Notes, "only line endings or encoding changed")
	}
	return p, nil
}

func isNotText(err error) bool {
	return errors.Is(err, ErrBinary) || errors.Is(err, ErrTooLarge) || errors.Is(err, ErrEncoding)
}

// formNotes words the differences that decoding removes.
func formNotes(before, after *Text) []string {
	var notes []string
	for _, form := range []struct {
		was, is      bool
		gained, lost string
	}{
		{before.CRLF, after.CRLF, "line endings changed from LF to CRLF", "line endings changed from CRLF to LF"},
		{before.UTF16, after.UTF16, "encoding changed to UTF-16", "encoding changed from UTF-16"},
		{before.BOM, after.BOM, "byte-order mark added", "byte-order mark removed"},
		{before.NoFinalNewline, after.NoFinalNewline, "final newline removed", "final newline added"},
	} {
		if form.is && !form.was {
			notes = append(notes, form.gained)
		} else if form.was && !form.is {
			notes = append(notes, form.lost)
		}
	}
	return notes
}
