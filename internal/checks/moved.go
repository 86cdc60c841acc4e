package checks

import (
	"strings"

	"mcp-review/internal/secrets"
	"mcp-review/internal/snapshot"
	"mcp-review/report"
)

// Fingerprint tells the secret that a finding is about from any other, wherever it is kept. It is "" for other findings.
func Fingerprint(f report.Finding) string {
	if f.Source != report.FromCheck || !strings.HasPrefix(f.Rule, secretRulePrefix) {
		return ""
	}
	return f.ID[len(f.ID)/2:]
}

// SecretPlaces finds the secrets in the head versions of the changed files, by fingerprint.
func SecretPlaces(snap *snapshot.Snapshot, scanner *secrets.Scanner) map[string]report.Evidence {
	places := map[string]report.Evidence{}
	for _, change := range snap.Changes() {
		if text, err := snap.Unmasked(change.New); err == nil {
			for _, s := range scanner.Find(change.Path, text.Content) {
				places[fingerprint(s)] = report.Evidence{Path: change.Path, Line: s.Line}
			}
		}
	}
	return places
}
