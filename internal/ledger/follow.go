package ledger

import (
	"mcp-review/host/review"
	"mcp-review/internal/snapshot"
	"mcp-review/report"
)

// Follow moves the checkpoint to the head of moved, and takes findings and debts along through
// renames and edits. Its base should be the old checkpoint; with another, quotes alone find the lines.
// It returns the findings that closed because their file is gone.
func (l *Ledger) Follow(moved *snapshot.Snapshot) (deleted []report.Finding) {
	m := mover{snap: moved, exact: moved.Range().Base == l.Checkpoint, renamed: moved.Renames()}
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
		e.Evidence[i].Line, _ = m.line(now, cited.Line, cited.Quote)
	}
	e.Path, e.Checked = path, checked
	if line, text := m.line(path, e.Line, e.Quote); text != nil {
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
	for _, c := range m.snap.Changes() {
		if patch, err := m.snap.Patch(c.Path); err == nil {
			for _, h := range patch.Hunks {
				if review.Locate(patch.After.Slice(h.New), quote, 1, nil) > 0 {
					return c.Path
				}
			}
		}
	}
	return ""
}

// line is where a quoted line now stands. The text is nil when there was nothing to do.
func (m mover) line(path string, line int, quote string) (int, *snapshot.Text) {
	if _, changed := m.snap.Change(path); line == 0 || m.exact && !changed {
		return line, nil
	}
	text, err := m.snap.Text(snapshot.Head, path)
	if err != nil {
		return line, nil
	}
	if patch, err := m.snap.Patch(path); err == nil && m.exact {
		line = shifted(patch.Hunks, line)
	}
	if found := review.Locate(text.Lines, quote, line, nil); found > 0 {
		return found, text
	}
	return min(line, len(text.Lines)), text
}

// shifted maps a base line to the head; a changed line maps to the start of what replaced it.
func shifted(hunks []snapshot.Hunk, line int) int {
	offset := 0
	for _, h := range hunks {
		switch {
		case h.Old.Contains(line):
			return h.New.Start
		case h.Old.Start <= line:
			offset = h.New.End - h.Old.End
		}
	}
	return line + offset
}
