package report

import (
	"strings"
	"unicode"
)

// Untrusted text is never passed through as Markdown. Its code spans, fences and
// bullets are recognised and written afresh, and everything else is escaped.

const (
	// maxProseBytes bounds one message, fix or excerpt in Markdown.
	maxProseBytes = 6000
	// maxInlineBytes bounds one title, path, reason or note in Markdown.
	maxInlineBytes = 1500
)

// prose writes untrusted paragraphs.
func prose(text string) string {
	var lines, code []string
	inFence := false
	flush := func() {
		lines, code = append(lines, "", fenced(strings.Join(code, "\n")), ""), nil
	}
	for line := range strings.SplitSeq(visible(Clip(text, maxProseBytes)), "\n") {
		trimmed := strings.TrimSpace(line)
		switch {
		case isFence(line):
			if inFence {
				flush()
			}
			inFence = !inFence
		case inFence:
			code = append(code, line)
		case strings.HasPrefix(trimmed, "- "):
			lines = append(lines, "- "+escapeLine(trimmed[2:]))
		default:
			lines = append(lines, escapeLine(trimmed))
		}
	}
	if len(code) > 0 {
		flush()
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func isFence(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "```") && !strings.Contains(strings.TrimLeft(line, "`"), "`")
}

// inline writes untrusted text within a line.
func inline(text string) string {
	return escapeLine(visible(Clip(text, maxInlineBytes)))
}

func escapeLine(text string) string {
	var b strings.Builder
	afterCode := false
	writeCode := func(code string) {
		if afterCode {
			b.WriteByte(' ') // touching spans would merge their delimiters
		}
		b.WriteString(codeSpan(code))
		afterCode = true
	}
	parts := strings.Split(strings.Join(strings.Fields(text), " "), "`")
	if last := len(parts) - 1; last%2 == 1 {
		parts = append(parts[:last-1], parts[last-1]+"`"+parts[last])
	}
	for i, part := range parts {
		if i%2 == 1 && part != "" {
			writeCode(part)
			continue
		}
		for j, word := range strings.Split(part, " ") {
			if j > 0 {
				b.WriteByte(' ')
				afterCode = false
			}
			if autolinks(word) {
				writeCode(word)
			} else if word != "" {
				escapeWord(&b, word)
				afterCode = false
			}
		}
	}
	return b.String()
}

// autolinks reports whether a forge would make word a link, a mention or a
// reference. Escaping does not stop that; only a code span does.
func autolinks(word string) bool {
	lower := strings.ToLower(word)
	for _, marker := range []string{"#", "gh-"} {
		for _, rest := range strings.Split(lower, marker)[1:] {
			if rest != "" && unicode.IsDigit(rune(rest[0])) {
				return true
			}
		}
	}
	return strings.Contains(word, "@") || strings.Contains(word, "://") || strings.Contains(lower, "www.")
}

func escapeWord(b *strings.Builder, word string) {
	for _, r := range word {
		switch {
		case r == '<':
			b.WriteString("&lt;")
			continue
		case strings.ContainsRune("\\`*_[]>&|~$#!", r), b.Len() == 0 && strings.ContainsRune("-+=:/", r):
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
}

func codeSpan(text string) string {
	text = oneLine(Clip(text, maxInlineBytes))
	ticks := backticksLongerThan(text, 1)
	if len(ticks) > 1 || text == "" {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

func fenced(code string) string {
	fence := backticksLongerThan(code, 3)
	return fence + "text\n" + code + "\n" + fence
}

// backticksLongerThan returns a delimiter that nothing in text can close.
func backticksLongerThan(text string, least int) string {
	run := 0
	for _, r := range text {
		if r != '`' {
			run = 0
			continue
		}
		run++
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
