package checks

import (
	"errors"
	"slices"
	"strings"

	"mcp-review/internal/secrets"
	"mcp-review/internal/snapshot"
	"mcp-review/report"
)

// Holds reports whether the check that raised f in an earlier run still fires in the head version of its file.
func Holds(snap *snapshot.Snapshot, scanner *secrets.Scanner, f report.Finding) (bool, error) {
	entry, err := snap.Entry(snapshot.Head, f.Path)
	if errors.Is(err, snapshot.ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	isSecret := strings.HasPrefix(f.Rule, secretRulePrefix)
	if isSecret && f.Line == 0 {
		// A key store, or a secret that only the history holds: no edit takes those away.
		return true, nil
	}
	text, err := snap.Unmasked(entry)
	if err != nil {
		return false, err
	}
	if isSecret {
		// By value and not by quote, since editing the line around a secret does not remove it.
		return slices.ContainsFunc(scanner.Find(f.Path, text.Content), func(s secrets.Secret) bool { return strings.HasSuffix(f.ID, fingerprint(s)) }), nil
	}
	if format, ok := formatOf(f.Path); ok && f.Rule == format.rule() {
		return parseTemplate(format.parse, f.Path, text.Content) != nil, nil
	}
	whole := edit{path: f.Path, after: text, before: func() *snapshot.Text { return &snapshot.Text{} }}
	return slices.ContainsFunc(slices.Concat(conflictMarkers(whole), hiddenBidi(whole)), func(now report.Finding) bool {
		return now.Rule == f.Rule && now.Severity.Rank() >= f.Severity.Rank()
	}), nil
}
