package ledger

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"mcp-review/internal/checks"
	"mcp-review/internal/snapshot"
	"mcp-review/report"
)

// Hold adds a finding that was made on snap's head, and returns its id in the ledger.
// Fresh is false when the ledger held the same defect, as grave or graver.
func (l *Ledger) Hold(snap *snapshot.Snapshot, f report.Finding) (id string, fresh bool) {
	f.State = report.Open
	return l.hold(Entry{Finding: f, Checked: blobsOf(snap, f)})
}

func (l *Ledger) hold(e Entry) (id string, fresh bool) {
	at := slices.IndexFunc(l.Findings, func(held Entry) bool { return sameDefect(&held.Finding, &e.Finding) })
	if at >= 0 {
		held := &l.Findings[at]
		if fresh = e.Severity.Rank() > held.Severity.Rank(); fresh {
			e.ID = held.ID
			*held = e
		}
		return held.ID, fresh
	}
	for l.Find(e.ID) != nil {
		// The second half is kept, since a secret's is its fingerprint.
		half := len(e.ID) / 2
		e.ID = fmt.Sprintf("%x", sha256.Sum256([]byte(e.ID)))[:half] + e.ID[half:]
	}
	l.Findings = append(l.Findings, e)
	return e.ID, true
}

// sameDefect goes by the line, not the id: a copy of a line, written above it, gets the id that the original was given.
func sameDefect(a, b *report.Finding) bool {
	if a.Path != b.Path || a.Category != b.Category || a.Rule != b.Rule {
		return false
	}
	if secret := checks.Fingerprint(*a); secret != "" {
		return secret == checks.Fingerprint(*b)
	}
	return a.Line == b.Line && (a.Line > 0 && (b.Source == report.FromModel || a.ID == b.ID) || a.Title == b.Title && a.Message == b.Message)
}

// Find is the held finding with that id, or nil.
func (l *Ledger) Find(id string) *Entry {
	for i := range l.Findings {
		if l.Findings[i].ID == id {
			return &l.Findings[i]
		}
	}
	return nil
}

// Close removes a held finding and returns it.
func (l *Ledger) Close(id string) (f report.Finding, held bool) {
	if e := l.Find(id); e != nil {
		f, held = e.Finding, true
		l.Findings = slices.DeleteFunc(l.Findings, func(e Entry) bool { return e.ID == id })
	}
	return f, held
}

// Due lists the findings whose file, or a file they cite, differs from when they were last judged.
func (l *Ledger) Due(snap *snapshot.Snapshot) []report.Finding {
	var due []report.Finding
	for _, e := range l.Findings {
		for path, blob := range e.Checked {
			if now, known := blobAt(snap, path); known && now != blob {
				due = append(due, e.Finding)
				break
			}
		}
	}
	return due
}

// Judged records that a held finding was checked again on snap's head and stays open.
func (l *Ledger) Judged(snap *snapshot.Snapshot, id string) {
	if e := l.Find(id); e != nil {
		e.Checked = blobsOf(snap, e.Finding)
	}
}

func blobsOf(snap *snapshot.Snapshot, f report.Finding) map[string]snapshot.ID {
	blobs := map[string]snapshot.ID{}
	for _, cited := range append([]report.Evidence{{Path: f.Path}}, f.Evidence...) {
		blobs[cited.Path], _ = blobAt(snap, cited.Path)
	}
	return blobs
}

// blobAt is not known when the tree could not be read, which must never pass for a deletion.
func blobAt(snap *snapshot.Snapshot, path string) (id snapshot.ID, known bool) {
	entry, err := snap.Entry(snapshot.Head, path)
	return entry.ID, err == nil || errors.Is(err, snapshot.ErrNotFound) || errors.Is(err, snapshot.ErrNotAFile)
}
