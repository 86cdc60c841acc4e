package secrets

import (
	"slices"
	"strings"
)

// PrivateKeyRule is the Rule of a key in PEM or PGP armour.
const PrivateKeyRule = "private-key"

const (
	// minKeyLine is the shortest unbroken base64 that is taken for key material wherever it stands.
	minKeyLine = 32
	// minPiece is the shortest part of a multi-line secret that is hidden; shorter ones occur by chance.
	minPiece = 8
	// maxTokenTail bounds how far a token is followed past the end of its match.
	maxTokenTail = 4096
)

// match is a value that the detector reported.
type match struct {
	rule *rule
	span
}

// secret works out what must be hidden. It reports false for key armour with no key inside.
func (m match) secret(text string) (Secret, bool) {
	// Copies, so that a Secret does not keep its whole file in memory.
	value := strings.Clone(text[m.start:m.end])
	s := Secret{Rule: m.rule.ID, Value: value, Loose: m.rule.isLoose(value)}
	switch {
	case m.rule.ID == PrivateKeyRule:
		s.pieces = keyMaterial(value)
	case strings.Contains(value, "\n"):
		for line := range strings.Lines(value) {
			if line = strings.TrimSpace(line); len(line) >= minPiece {
				s.pieces = append(s.pieces, line)
			}
		}
	default:
		// Some rules match only the start of a token.
		end := m.end
		for end < min(len(text), m.end+maxTokenTail) && (isLetter(text[end]) || isDigit(text[end])) {
			end++
		}
		s.pieces = []string{value, strings.Clone(text[m.start:end])}
	}
	return s, len(s.pieces) > 0
}

// Signature is the part of the secret that stays the same when it is indented, quoted or wrapped anew.
// A secret is present in a text if all of these strings are.
func (s Secret) Signature() []string {
	if s.pieces[0] == s.Value {
		return s.pieces[:1]
	}
	return s.pieces
}

// keyMaterial returns the base64 between two lines of key armour. The rule matches
// anything between them, and hiding all that would hide code from the review.
func keyMaterial(block string) []string {
	var pieces []string
	// After a short stand-in for a key, the match runs on to some later armour.
	block, _, _ = strings.Cut(block, "-----END")
	block = strings.NewReplacer(`\n`, "\n", `\r`, "\n").Replace(block)
	runs := strings.FieldsFunc(block, func(c rune) bool {
		return c > 'z' || (!isLetter(byte(c)) && !isDigit(byte(c)) && c != '+' && c != '/' && c != '=')
	})
	afterFullLine := false
	for _, run := range runs {
		full := len(run) >= minKeyLine && strings.Trim(run, run[:1]) != ""
		if full || (afterFullLine && len(run) >= minPiece) {
			pieces = append(pieces, run)
		}
		afterFullLine = full
	}
	if !strings.ContainsAny(strings.Join(pieces, ""), "0123456789") {
		return nil // long identifiers
	}
	return pieces
}

// These rules know no format that an issuer gives its tokens, or match what is mostly a sample.
var looseRules = []string{
	genericRule, "curl-auth-header", "curl-auth-user", "hashicorp-tf-password",
	"jwt", "jwt-base64", "kubernetes-secret-yaml", "nuget-config-password",
}

func (r *rule) isLoose(value string) bool {
	if slices.Contains(looseRules, r.ID) {
		return true
	}
	if strings.HasSuffix(r.ID, "-client-id") || strings.Contains(r.ID, "-pub-") || strings.Contains(r.ID, "-public-") {
		return true
	}
	if r.ID == "sourcegraph-access-token" {
		// Without its prefix this is any commit id in a file that names the vendor.
		return !strings.HasPrefix(strings.ToLower(value), "sgp_")
	}
	// Where a rule goes by the name before the value, a value with no digit is most often an identifier.
	return strings.Contains(r.Regex, nameOpening) && !strings.ContainsAny(value, "0123456789")
}
