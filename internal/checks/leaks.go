package checks

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"sync"

	"mcp-review/internal/secrets"
	"mcp-review/internal/snapshot"
	"mcp-review/internal/syntax"
	"mcp-review/report"
)

const (
	secretRulePrefix = "secret/"
	keyStoreRule     = "pkcs12-file"
)

// sighting is a secret in one version of one file.
type sighting struct {
	secrets.Secret
	path string
	// commit is zero for a sighting in the head version.
	commit snapshot.Commit
}

// leak is one secret that the range adds, with each place where it was seen.
type leak struct {
	// atHead has the first sighting in each file; origin, the first in any commit.
	atHead []sighting
	origin *sighting
	// inBase is set when the secret turns out to be older than the range.
	inBase bool
}

func (l *leak) first() sighting {
	if len(l.atHead) > 0 {
		return l.atHead[0]
	}
	return *l.origin
}

// leaks gathers the secrets of the head and of every commit before it.
type leaks struct {
	*run
	all         []*leak
	bySignature map[string]*leak
	scanned     map[snapshot.Entry][]secrets.Secret
	keyStores   []report.Finding
}

func newLeaks(r *run) *leaks {
	return &leaks{run: r, bySignature: map[string]*leak{}, scanned: map[snapshot.Entry][]secrets.Secret{}}
}

func signature(s secrets.Secret) string { return strings.Join(s.Signature(), "\n") }

// fingerprint ends a secret's id. The masked line cannot tell one secret from another,
// and dismissing a sample must not cover the real value that later takes its place.
func fingerprint(s secrets.Secret) string { return shortHash(signature(s)) }

// shortHash is too short to work a value back from.
func shortHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:3])
}

func (l *leaks) leakOf(s secrets.Secret) *leak {
	key := signature(s)
	if l.bySignature[key] == nil {
		l.bySignature[key] = &leak{}
		l.all = append(l.all, l.bySignature[key])
	}
	return l.bySignature[key]
}

func (l *leaks) scan(entry snapshot.Entry, text *snapshot.Text) []secrets.Secret {
	var found []secrets.Secret
	if text != nil {
		found = l.scanner.Find(entry.Path, text.Content)
	}
	if len(found) > 0 && l.scanner.ThirdParty(entry.Path) {
		found = slices.DeleteFunc(found, func(s secrets.Secret) bool { return s.Loose })
	}
	l.scanned[entry] = found
	return found
}

func (l *leaks) readHead(change snapshot.Change, text *snapshot.Text) {
	l.noteKeyStore(change, snapshot.Commit{})
	for _, s := range l.scan(change.New, text) {
		leak := l.leakOf(s)
		if n := len(leak.atHead); n == 0 || leak.atHead[n-1].path != change.Path {
			leak.atHead = append(leak.atHead, sighting{Secret: s, path: change.Path})
		}
	}
}

// readHistory reads each version that a commit of the range wrote, once.
func (l *leaks) readHistory(ctx context.Context) {
	for _, commit := range l.snap.Commits() {
		if ctx.Err() != nil {
			return
		}
		changes, err := l.snap.CommitChanges(commit)
		if err != nil {
			l.fault("commit %s was not checked for secrets: %v", commit.ID.Short(), err)
		}
		for _, change := range changes {
			if l.wants(change) && ctx.Err() == nil {
				l.readVersion(commit, change)
			}
		}
	}
}

func (l *leaks) readVersion(commit snapshot.Commit, change snapshot.Change) {
	l.noteKeyStore(change, commit)
	found, done := l.scanned[change.New]
	if !done {
		found = l.scan(change.New, l.read(change.New, l.listed[change.Path]))
	}
	for _, s := range found {
		if leak := l.leakOf(s); leak.origin == nil {
			leak.origin = &sighting{s, change.Path, commit}
		}
	}
}

func (l *leaks) noteKeyStore(change snapshot.Change, commit snapshot.Commit) {
	if change.Old.ID == change.New.ID || !l.scanner.KeyStore(change.Path) ||
		slices.ContainsFunc(l.keyStores, func(f report.Finding) bool { return f.Path == change.Path }) {
		return
	}
	l.keyStores = append(l.keyStores, report.Finding{
		Severity: report.Warning, Category: report.Security, Rule: secretRulePrefix + keyStoreRule,
		Path: change.Path, Commit: string(commit.ID), Author: commit.Author,
		Title:   "Key store added",
		Message: "A PKCS #12 file usually holds a private key.",
		Fix:     "If the key is real, revoke it and keep its replacement outside the repository.",
	})
}

// markInBase finds the secrets that were only kept, moved or copied.
func (l *leaks) markInBase(ctx context.Context) {
	for _, change := range l.snap.Changes() {
		if change.Old.ID == "" || ctx.Err() != nil || !slices.ContainsFunc(l.all, func(k *leak) bool { return !k.inBase }) {
			continue
		}
		// A base version that cannot be read excuses nothing.
		if text, err := l.snap.Unmasked(change.Old); err == nil {
			for _, s := range l.scanner.Find(change.Old.Path, text.Content) {
				if leak := l.bySignature[signature(s)]; leak != nil {
					leak.inBase = true
				}
			}
		}
	}
	// Only a finding that would fail the build is worth a pass over the whole tree.
	grave := slices.DeleteFunc(slices.Clone(l.all), func(k *leak) bool { return k.inBase || k.first().Loose })
	if len(grave) == 0 || l.snap.Range().Base == "" {
		return
	}
	var mu sync.Mutex
	unchanged := func(entry snapshot.Entry) bool { _, changed := l.snap.Change(entry.Path); return !changed }
	_, _ = l.snap.Scan(ctx, unchanged, func(_ snapshot.Entry, content []byte) {
		for _, leak := range grave {
			if !slices.ContainsFunc(leak.first().Signature(), func(piece string) bool { return !bytes.Contains(content, []byte(piece)) }) {
				mu.Lock()
				leak.inBase = true
				mu.Unlock()
			}
		}
	})
}

func (l *leaks) findings(ctx context.Context) []report.Finding {
	l.markInBase(ctx)
	var findings []report.Finding
	for _, leak := range l.all {
		if leak.inBase {
			continue
		}
		for _, s := range leak.atHead {
			f := l.describe(s, leak.origin)
			f.Line, f.EndLine = s.Line, s.EndLine
			f.Message = fmt.Sprintf("This change adds a value that matches the secret rule %s. Anyone who can read the repository can use it.", s.Rule)
			findings = append(findings, f)
		}
		if s := leak.origin; len(leak.atHead) == 0 {
			f := l.describe(*s, s)
			f.Title += " and left in history"
			f.Message = fmt.Sprintf("Commit %s added a value that matches the secret rule %s, on line %d. A later commit removed it, but it can still be read from the history.",
				s.commit.ID.Short(), s.Rule, s.Line)
			findings = append(findings, f)
		}
	}
	return append(findings, l.keyStores...)
}

func (l *leaks) describe(s sighting, origin *sighting) report.Finding {
	// Tests of TLS and SSH make their own keys. A token comes from an issuer, and so works wherever it is kept.
	testKey := s.Rule == secrets.PrivateKeyRule && (isSample(s.path) || syntax.IsTest(s.path))
	f := report.Finding{
		ID:       shortHash(s.path) + fingerprint(s.Secret),
		Severity: criticalUnless(s.Loose || testKey || l.scanner.ThirdParty(s.path)),
		Category: report.Security,
		Rule:     secretRulePrefix + s.Rule,
		Path:     s.path,
		Title:    "Secret (" + s.Rule + ") added",
		Fix:      "Revoke the credential, and read its replacement from the environment or a secret store. Deleting the line does not remove it from the history.",
	}
	if s.Loose {
		f.Title = "Possible secret (" + s.Rule + ") added"
	}
	if origin != nil {
		f.Commit, f.Author = string(origin.commit.ID), origin.commit.Author
	}
	return f
}
