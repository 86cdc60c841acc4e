package checks

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"mcp-review/report"
)

const (
	leftToRightEmbedding = '\u202A'
	popFormatting        = '\u202C'
	leftToRightOverride  = '\u202D'
	rightToLeftOverride  = '\u202E'
	leftToRightIsolate   = '\u2066'
	popIsolate           = '\u2069'

	// maxBidiFindings is per file: one look at it settles them all.
	maxBidiFindings = 10
)

// direction is what a line's direction controls do.
type direction struct {
	first rune
	// unclosed controls reach past the string or comment that holds them.
	unclosed bool
	// overridesLatin is set when an override reorders letters that code is written in.
	overridesLatin bool
	rightToLeft    bool
}

func isDirectionControl(c rune) bool {
	return (leftToRightEmbedding <= c && c <= rightToLeftOverride) || (leftToRightIsolate <= c && c <= popIsolate)
}

func mayHoldControls(text string) bool {
	return strings.Contains(text, "\xe2\x80") || strings.Contains(text, "\xe2\x81")
}

func readDirection(line string) direction {
	var d direction
	var open []rune
	overrides := 0
	for _, c := range line {
		switch {
		case c == popFormatting || c == popIsolate:
			if last := len(open) - 1; last >= 0 && (open[last] >= leftToRightIsolate) == (c == popIsolate) {
				if open[last] == rightToLeftOverride {
					overrides--
				}
				open = open[:last]
			}
		case isDirectionControl(c):
			if d.first == 0 {
				d.first = c
			}
			if c == rightToLeftOverride {
				overrides++
			}
			open = append(open, c)
		case c < unicode.MaxASCII:
			d.overridesLatin = d.overridesLatin || (overrides > 0 && unicode.IsLetter(c))
		case unicode.In(c, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana, unicode.Nko, unicode.Adlam):
			d.rightToLeft = true
		}
	}
	d.unclosed = len(open) > 0
	return d
}

// severity is "" for the ordinary use of the controls in text for people.
func (d direction) severity(file string) report.Severity {
	forPeople := isProse(file) || isTranslation(file)
	switch {
	case d.first == 0:
		return ""
	case d.overridesLatin:
		return criticalUnless(isTranslation(file) || isSample(file) || (forPeople && d.rightToLeft))
	case d.unclosed:
		return criticalUnless(d.rightToLeft || forPeople || isSample(file))
	case d.rightToLeft || forPeople:
		return ""
	}
	return report.Warning
}

func isTranslation(file string) bool {
	if hasExtension(file, ".po", ".pot", ".xlf", ".xliff", ".arb", ".ftl", ".strings", ".resx") {
		return true
	}
	return hasExtension(file, ".json", ".yml", ".yaml", ".xml", ".properties") &&
		inFolder(file, "locale", "locales", "i18n", "l10n", "lang", "translations")
}

func hiddenBidi(e edit) []report.Finding {
	if !mayHoldControls(e.after.Content) || !strings.ContainsFunc(e.after.Content, isDirectionControl) {
		return nil
	}
	added := e.addedLines()
	var findings []report.Finding
	for i, line := range e.after.Lines {
		if !added(i + 1) {
			continue
		}
		d := readDirection(line)
		if severity := d.severity(e.path); severity != "" {
			findings = append(findings, report.Finding{
				Severity: severity,
				Category: report.Security,
				Rule:     "bidi-control",
				Path:     e.path, Line: i + 1,
				Title:   "Hidden bidirectional character",
				Message: fmt.Sprintf("This line holds the invisible direction control %U, so it can be displayed in a different order from the one in which a compiler reads it.", d.first),
				Fix:     "Delete the character, or write it as an escape sequence.",
			})
		}
	}
	slices.SortStableFunc(findings, func(a, b report.Finding) int { return b.Severity.Rank() - a.Severity.Rank() })
	return findings[:min(len(findings), maxBidiFindings)]
}
