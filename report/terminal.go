package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

const (
	// maxProseWidth keeps paragraphs readable on a wide terminal. Code may use all of it.
	maxProseWidth = 110
	// minTextWidth is the least room that text gets, however narrow the terminal.
	minTextWidth = 16
	// maxCodeLineBytes bounds one line of an excerpt, which may be minified code.
	maxCodeLineBytes = 400
	// maxTerminalNames bounds the files named for one reason, unless the output is verbose.
	maxTerminalNames = 8
)

// screen lays out the terminal report. The verdict comes last, next to the prompt.
type screen struct {
	strings.Builder
	RenderOptions
	plain, bold, faint, red, yellow, green, cyan lipgloss.Style
}

func terminal(r *Report, o RenderOptions) string {
	s := &screen{RenderOptions: o}
	s.bold, s.faint = s.plain.Bold(true), s.plain.Faint(true)
	s.red, s.yellow = s.bold.Foreground(lipgloss.Red), s.bold.Foreground(lipgloss.Yellow)
	s.green, s.cyan = s.bold.Foreground(lipgloss.Green), s.plain.Foreground(lipgloss.Cyan)

	s.text("", s.faint, r.Range.describe())
	for _, f := range r.Findings {
		s.finding(f)
	}
	s.list("Fixed", s.green, mapped(r.Fixed, func(f Finding) string { return place(f.Path, f.Line) + ": " + f.Title }))
	if o.Verbose {
		s.list("Set aside", s.bold, mapped(r.Rejected, func(f Rejection) string {
			return place(f.Path, f.Line) + ": " + f.Title + " (" + f.Reason + ")"
		}))
		s.list("Done well", s.bold, r.Positive)
	}
	s.list("Skipped", s.bold, mapped(r.fileGroups(Skipped), s.files))
	s.list("Not reviewed", s.yellow, mapped(r.fileGroups(Unreviewed), s.files))
	s.list("Notes", s.bold, r.Notes)
	s.list("Faults", s.red, r.Problems())
	if o.Verbose {
		s.list("Figures", s.bold, r.Figures())
	}
	s.WriteByte('\n')
	s.text("", s.verdictStyle(r), r.Headline())
	for _, caveat := range r.Caveats() {
		s.text("", s.plain, caveat)
	}
	s.text("", s.faint, r.coverage())
	return breakCommands(s.String())
}

func (s *screen) verdictStyle(r *Report) lipgloss.Style {
	switch {
	case r.ExitCode() == ExitFinding:
		return s.red
	case r.Status == Incomplete:
		return s.yellow
	}
	return s.green
}

func (s *screen) finding(f Finding) {
	style := s.cyan.Bold(true)
	switch f.Severity {
	case Critical:
		style = s.red
	case Warning:
		style = s.yellow
	}
	s.WriteByte('\n')
	s.hanging(s.paint(style, oneLine(string(f.Severity)))+" ", s.bold, f.Heading())
	// The place is never wrapped, so that terminals and editors can open it.
	s.WriteString("  " + s.paint(s.cyan, place(f.Path, f.Line)) + "\n")
	s.excerpt(f, style)
	s.text("  ", s.plain, withoutFences(f.Message))
	if f.Fix != "" {
		s.hanging("  "+s.paint(s.green, "Fix:")+" ", s.plain, withoutFences(f.Fix))
	}
	for _, e := range f.Evidence {
		s.code("  "+s.paint(s.faint, "See ")+s.paint(s.cyan, place(e.Path, e.Line))+"  ", s.faint, strings.TrimSpace(e.Quote))
	}
	if f.VerdictReason != "" && (s.Verbose || f.Verdict == Uncertain) {
		s.text("  ", s.faint, "Second reading: "+f.VerdictReason)
	}
	details := f.labels()
	if f.Commit != "" {
		details = append(details, strings.TrimSpace(short(f.Commit)+" "+f.Author))
	}
	s.text("  ", s.faint, oneLine(strings.Join(append(details, "id "+f.ID), " · ")))
}

func (s *screen) excerpt(f Finding, mark lipgloss.Style) {
	digits := len(strconv.Itoa(f.Excerpt.Start + len(f.Excerpt.Lines) - 1))
	for i, line := range f.Excerpt.Lines {
		number := f.Excerpt.Start + i
		pointer, style := " ", s.faint
		if f.covers(number) {
			pointer, style = s.paint(mark, ">"), s.plain
		}
		s.code("  "+pointer+s.paint(s.faint, fmt.Sprintf(" %*d │ ", digits, number)), style, line)
	}
}

func (f Finding) covers(line int) bool {
	return line >= f.Line && line <= max(f.Line, f.EndLine)
}

// code writes one line of source after prefix, cut where wrapping would mislead.
func (s *screen) code(prefix string, style lipgloss.Style, line string) {
	line = oneLine(expandTabs(Clip(line, maxCodeLineBytes)))
	if s.Width > 0 {
		line = ansi.Truncate(line, s.Width-lipgloss.Width(prefix), "…")
	}
	s.WriteString(strings.TrimRight(prefix+s.paint(style, line), " ") + "\n")
}

func (s *screen) files(g fileGroup) string {
	limit := maxTerminalNames
	if s.Verbose {
		limit = len(g.paths)
	}
	return g.names(limit, oneLine) + ": " + g.reason
}

func (s *screen) list(title string, style lipgloss.Style, items []string) {
	if len(items) == 0 {
		return
	}
	s.WriteString("\n" + s.paint(style, title) + "\n")
	for _, item := range items {
		s.hanging("  - ", s.plain, item)
	}
}

func (s *screen) text(indent string, style lipgloss.Style, text string) {
	if text != "" {
		s.hanging(indent, style, text)
	}
}

// hanging writes wrapped text after prefix, with later lines indented to match.
func (s *screen) hanging(prefix string, style lipgloss.Style, text string) {
	indent := lipgloss.Width(prefix)
	// Markers are broken before wrapping too, so that the added space is counted.
	text = Inert(expandTabs(strings.TrimSpace(text)))
	if s.Width > 0 {
		text = wrap(text, max(min(s.Width, maxProseWidth)-indent, minTextWidth))
	}
	for line := range strings.SplitSeq(text, "\n") {
		s.WriteString(strings.TrimRight(prefix+s.paint(style, line), " ") + "\n")
		prefix = strings.Repeat(" ", indent)
	}
}

// wrap breaks lines at spaces only. The library also breaks at hyphens, which
// would split flags and paths, so they are hidden from it for the moment.
func wrap(text string, width int) string {
	const nonBreakingHyphen = "\u2011"
	return strings.ReplaceAll(ansi.Wrap(strings.ReplaceAll(text, "-", nonBreakingHyphen), width, ""), nonBreakingHyphen, "-")
}

func (s *screen) paint(style lipgloss.Style, text string) string {
	if !s.Color || text == "" {
		return text
	}
	return style.Render(text)
}

// withoutFences drops the Markdown fences that models put around code.
func withoutFences(text string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(text, "\n"), isFence), "\n")
}

func expandTabs(s string) string { return strings.ReplaceAll(s, "\t", "    ") }

func mapped[T any](list []T, describe func(T) string) []string {
	items := make([]string, len(list))
	for i, item := range list {
		items[i] = describe(item)
	}
	return items
}
