package ledger

import (
	"slices"
	"strings"
	"sync"

	"mcp-review/host/review"
	"mcp-review/internal/listing"
	"mcp-review/internal/snapshot"
	"mcp-review/report"
)

// Follow moves the checkpoint to the head of moved, and takes findings and debts along through
// renames and edits. Its base should be the old checkpoint; with another, quotes alone find the lines.
// It returns the findings that closed because their file is gone.
func (l *Ledger) Follow(moved *snapshot.Snapshot) (deleted []report.Finding) {
	m := mover{snap: moved, exact: moved.Range().Base == l.Checkpoint, renamed: moved.Renames()}
	m.added = sync.OnceValue(m.addedCode)
	for i, d := range l.Owed {
		l.Owed[i].Path = m.renamed.Apply(d.Path)
	}
	kept := l.Findings[:0]
	for _, e := range l.Findings {
		if m.move(&e) {
			kept = append(kept, e)
		} else {
			e.VerdictReason = "its file was deleted"
			deleted = append(deleted, e.Finding)
		}
	}
	l.Findings, l.Checkpoint = kept, moved.Range().Head
	return deleted
}

type mover struct {
	snap    *snapshot.Snapshot
	exact   bool
	renamed snapshot.Renames
	added   func() []string
}

// move is false when the finding's file was deleted.
func (m mover) move(e *Entry) bool {
	path := m.renamed.Apply(e.Path)
	if blob, known := blobAt(m.snap, path); known && blob == "" && e.Checked[e.Path] != "" {
		if path = m.newHome(e.Quote); path == "" {
			return false
		}
	}
	checked := map[string]snapshot.ID{path: e.Checked[e.Path]}
	for i, cited := range e.Evidence {
		now := m.renamed.Apply(cited.Path)
		if cited.Path == e.Path {
			now = path
		}
		checked[now] = e.Checked[cited.Path]
		e.Evidence[i].Path = now
		e.Evidence[i].Line, _ = m.line(cited.Path, now, cited.Line, cited.Quote)
	}
	line, text := m.line(e.Path, path, e.Line, e.Quote)
	e.Path, e.Checked = path, checked
	if text != nil {
		e.Line, e.EndLine = line, min(line+e.EndLine-e.Line, len(text.Lines))
		e.Excerpt = review.ExcerptOf(text, e.Finding)
	}
	return true
}

// newHome finds the code of a deleted file in another changed one: a move with too many edits to count as a rename.
func (m mover) newHome(quote string) string {
	const distinctive = 12
	if len(quote) < distinctive {
		return ""
	}
	wanted := listing.Squeeze(quote)
	if at := slices.IndexFunc(m.added(), func(code string) bool { return strings.Contains(code, wanted) }); at >= 0 {
		return m.snap.Changes()[at].Path
	}
	return ""
}

// addedCode is what each change wrote, without white space.
func (m mover) addedCode() []string {
	code := make([]string, len(m.snap.Changes()))
	for i, c := range m.snap.Changes() {
		if patch, err := m.snap.Patch(c.Path); err == nil {
			code[i] = listing.Squeeze(strings.Join(addedLines(patch), ""))
		}
	}
	return code
}

// addedLines is the head version with every other line blank.
func addedLines(patch *snapshot.Patch) []string {
	lines := make([]string, len(patch.After.Lines))
	for i, line := range patch.After.Lines {
		if listing.IsAdded(patch, i+1) {
			lines[i] = line
		}
	}
	return lines
}

// line is where a quoted line of oldPath now stands in path. The text is nil when there was nothing to do.
func (m mover) line(oldPath, path string, line int, quote string) (int, *snapshot.Text) {
	if _, changed := m.snap.Change(path); line == 0 || m.exact && !changed {
		return line, nil
	}
	text, err := m.snap.Text(snapshot.Head, path)
	if err != nil {
		return line, nil
	}
	candidates := text.Lines
	if patch, err := m.snap.Patch(path); err == nil && m.exact && patch.OldPath == oldPath && line <= len(patch.Before.Lines) {
		var kept bool
		if line, kept = shifted(patch.Hunks, line); kept {
			return line, text
		}
		// An edited line may have moved, but not onto a twin that was there before.
		candidates = addedLines(patch)
	}
	if found := review.Locate(candidates, quote, line, nil); found > 0 {
		return found, text
	}
	return min(line, len(text.Lines)), text
}

// shifted maps a base line to the head; a line that was not kept maps to the start of what replaced it.
func shifted(hunks []snapshot.Hunk, line int) (now int, kept bool) {
	offset := 0
	for _, h := range hunks {
		switch {
		case h.Old.Contains(line):
			return h.New.Start, false
		case h.Old.Start <= line:
			offset = h.New.End - h.Old.End
		}
	}
	return line + offset, true
}
