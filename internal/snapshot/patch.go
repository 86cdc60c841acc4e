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
	if err != nil {
		return s.unreadablePatch(p, err)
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

// unreadablePatch lets the old side decide what an unreadable new side means.
func (s *Snapshot) unreadablePatch(p *Patch, cause error) (*Patch, error) {
	binary := errors.Is(cause, ErrBinary)
	if !isNotText(cause) || p.Kind == Added || binary && hasBinaryName(p.Path) {
		return nil, cause
	}
	old, err := s.Unmasked(p.Old)
	switch {
	case binary && err == nil && p.Old.Mode.IsFile() && old.Content != "" && !old.LFSPointer:
		return nil, pathError(p.Path, fmt.Errorf("%w (it was text, and now holds binary data): save it as UTF-8, or ignore it", ErrEncoding))
	case !binary && p.Old.ID == p.New.ID && !errors.Is(err, ErrBinary): // else code could enter as an image, and be renamed
		p.Before, p.After = &Text{Path: p.OldPath}, &Text{Path: p.Path}
		p.Notes = append(p.Notes, "content unchanged")
		return p, nil
	}
	return nil, cause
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
