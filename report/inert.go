package report

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Inert makes untrusted text safe for terminals and CI logs. Line feeds and tabs
// stay; other control and direction characters are spelled out.
func Inert(s string) string {
	return breakCommands(visible(s))
}

// hidden reports whether r could steer a terminal, end a log line or reorder what a reader sees.
func hidden(r rune) bool {
	if r < utf8.RuneSelf {
		return (r < ' ' && r != '\n' && r != '\t') || r == unicode.MaxASCII
	}
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

func visible(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, hidden) {
		return s
	}
	var b strings.Builder
	b.Grow(len(s))
	for _, r := range strings.ReplaceAll(s, "\r\n", "\n") {
		if hidden(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// breakCommands defuses the two markers that a GitHub runner obeys: "::" at the
// start of a line and "##[" anywhere. Wrapping and joining can form new ones, so
// renderers apply it to their finished output.
func breakCommands(s string) string {
	var b strings.Builder
	b.Grow(len(s))
	for line := range strings.Lines(strings.ReplaceAll(s, "##[", "## [")) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			line = strings.Replace(line, "::", ": :", 1)
		}
		b.WriteString(line)
	}
	return b.String()
}

// oneLine is for text that must not start a line of its own, such as a path or a title.
func oneLine(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(visible(s), "\n", `\n`), "\t", `\t`)
}

// Clip shortens s to at most limit bytes, between characters, and marks the cut.
func Clip(s string, limit int) string {
	const mark = "…"
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:max(limit-len(mark), 0)], "") + mark
}
