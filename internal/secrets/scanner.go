// Package secrets finds and masks credentials with gitleaks' rules and detector.
//
// The stock detector compiles every rule at start and runs a rule over the whole
// of any file that holds its keyword. Here a rule is compiled when its keyword is
// first seen, and the detector is shown only the lines where the rule can match.
package secrets

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// Placeholder stands where a secret was.
const Placeholder = "[REDACTED]"

// Secret is one occurrence of a credential.
type Secret struct {
	Rule string
	// Value must never be shown.
	Value         string
	Line, EndLine int
	// Loose is set when the value is only likely to be a credential, or is one made to be public.
	Loose bool

	// pieces are the single-line strings that hiding the secret takes.
	pieces []string
}

// Scanner is safe for concurrent use.
type Scanner struct{ rules func() *ruleSet }

// New returns a Scanner, which does no work until it is used.
func New() *Scanner { return &Scanner{rules: sync.OnceValue(loadRules)} }

// Find returns the secrets of a text in order. Neither a comment in the text nor
// the file's name can exempt one.
func (s *Scanner) Find(path, text string) []Secret {
	var found []Secret
	line, counted, preciseEnd := 1, 0, 0
	for _, m := range s.matches(path, text) {
		secret, ok := m.secret(text)
		if !ok || (m.rule.ID == genericRule && m.end <= preciseEnd) {
			continue
		}
		if m.rule.ID != genericRule {
			preciseEnd = max(preciseEnd, m.end)
		}
		line += strings.Count(text[counted:m.start], "\n")
		counted = m.start
		secret.Line, secret.EndLine = line, line+strings.Count(secret.Value, "\n")
		found = append(found, secret)
	}
	return found
}

// Mask replaces every occurrence of each secret in text, and keeps the line count.
func (s *Scanner) Mask(path, text string) string {
	return Hide(text, s.Find(path, text))
}

// Hide replaces every occurrence of the given secrets, wherever they were found.
func Hide(text string, found []Secret) string {
	if len(found) == 0 {
		return text
	}
	var pieces []string
	for _, secret := range found {
		pieces = append(pieces, secret.pieces...)
	}
	// Longest first, so that a secret that starts another leaves no tail behind.
	slices.SortFunc(pieces, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	var pairs []string
	for _, piece := range slices.Compact(pieces) {
		pairs = append(pairs, piece, Placeholder)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// ThirdParty reports whether gitleaks passes over the path as a dependency, a lock file or an asset.
func (s *Scanner) ThirdParty(path string) bool {
	return s.rules().thirdParty().MatchString(path)
}

// KeyStore reports whether the file's name alone says that it holds a private key.
func (s *Scanner) KeyStore(path string) bool {
	return slices.ContainsFunc(s.rules().byNameAlone, func(r *rule) bool { return r.appliesTo(path) })
}

// matches returns what the stock detector would, by position, with a precise rule before the generic one.
func (s *Scanner) matches(path, text string) []match {
	if text == "" {
		return nil
	}
	set := s.rules()
	doc := &document{text: text, hits: set.keywords.find(text)}
	var found []match
	for _, r := range set.triggeredBy(doc.hits) {
		if !r.appliesTo(path) {
			continue
		}
		for _, w := range r.windows(doc) {
			found = append(found, r.detect(text, w)...)
		}
	}
	slices.SortFunc(found, func(a, b match) int {
		return cmp.Or(a.start-b.start, a.rule.precedence()-b.rule.precedence(), b.end-a.end, strings.Compare(a.rule.ID, b.rule.ID))
	})
	return found
}
