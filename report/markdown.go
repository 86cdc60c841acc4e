package report

import (
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// maxMarkdownNames bounds the files named for one reason.
const maxMarkdownNames = 50

// section is a titled run of entries. When space is short, entries are left out whole.
type section struct {
	title   string
	entries []string
	// count is what the title shows, where an entry stands for several things.
	count  int
	folded bool
}

func markdown(r *Report, o RenderOptions) string {
	head := "## " + r.Headline() + "\n\n"
	for _, caveat := range r.Caveats() {
		head += "> " + inline(caveat) + "\n\n"
	}
	foot := "---\n\n" + inline(r.Range.describe()) + "\n\n" + r.coverage()
	if r.Model != "" && r.Mode != ChecksOnly {
		foot += " · " + codeSpan(r.Model)
	}
	foot += "\n"

	var fresh, open []string
	for _, f := range r.Findings {
		if f.State == Open {
			open = append(open, r.markdownFinding(f))
		} else {
			fresh = append(fresh, r.markdownFinding(f))
		}
	}
	files := func(g fileGroup) string {
		return "- " + g.names(maxMarkdownNames, codeSpan) + ": " + inline(g.reason) + "\n"
	}
	brief := func(f Finding) string { return "- " + codeSpan(place(f.Path, f.Line)) + ": " + inline(f.Title) }
	sections := []section{
		{title: "Faults", entries: mapped(r.Problems(), bullet)},
		{title: "New findings", entries: fresh},
		{title: "Still open", entries: open},
		{title: "Fixed", entries: mapped(r.Fixed, func(f Finding) string { return brief(f) + "\n" })},
		{title: "Not reviewed", entries: mapped(r.fileGroups(Unreviewed), files), count: len(r.filesWith(Unreviewed))},
		{title: "Notes", entries: mapped(r.Notes, bullet)},
		{title: "Skipped", entries: mapped(r.fileGroups(Skipped), files), count: len(r.filesWith(Skipped)), folded: true},
		{title: "Set aside", folded: true, entries: mapped(r.Rejected, func(f Rejection) string {
			return brief(f.Finding) + " — " + inline(f.Reason) + "\n"
		})},
		{title: "Done well", entries: mapped(r.Positive, bullet), folded: true},
	}
	if o.Verbose {
		sections = append(sections, section{title: "Figures", entries: mapped(r.Figures(), bullet)})
	}
	head, foot = breakCommands(head), breakCommands(foot)
	room := math.MaxInt
	if o.MaxBytes > 0 {
		room = o.MaxBytes - len(head) - len(foot)
	}
	return head + fit(sections, room) + foot
}

// fit gives earlier sections first call on room, but keeps a share for each later one.
func fit(sections []section, room int) string {
	sections = slices.DeleteFunc(sections, func(s section) bool { return len(s.entries) == 0 })
	share := room / (4 * max(len(sections), 1))
	var b strings.Builder
	for i, s := range sections {
		b.WriteString(s.within(room - b.Len() - share*(len(sections)-1-i)))
	}
	return b.String()
}

func (s section) within(room int) string {
	const cutNotice = "\n%d more left out for space. The JSON report has them all.\n"
	count := max(s.count, len(s.entries))
	opening, closing := fmt.Sprintf("### %s (%d)\n\n", s.title, count), "\n"
	if s.folded {
		opening = fmt.Sprintf("<details><summary>%s (%d)</summary>\n\n", s.title, count)
		closing = "\n</details>\n\n"
	}
	room -= len(closing) + len(fmt.Sprintf(cutNotice, len(s.entries)))
	var b strings.Builder
	b.WriteString(opening)
	for i, entry := range s.entries {
		entry = breakCommands(entry)
		if b.Len()+len(entry) > room {
			fmt.Fprintf(&b, cutNotice, len(s.entries)-i)
			break
		}
		b.WriteString(entry)
	}
	return b.String() + closing
}

func bullet(text string) string { return "- " + inline(text) + "\n" }

func (r *Report) markdownFinding(f Finding) string {
	details := append([]string{r.permalink(f.Path, f.Line, f.EndLine)}, mapped(append(f.labels(), f.standing()...), inline)...)
	if f.Commit != "" {
		origin := "introduced in " + link(codeSpan(short(f.Commit)), r.Links.Commit, url.PathEscape(f.Commit))
		if f.Author != "" {
			origin += " by " + inline(f.Author)
		}
		details = append(details, origin)
	}
	blocks := []string{
		"#### " + inline(string(f.Severity)+": "+f.Title),
		strings.Join(append(details, "id "+codeSpan(f.ID)), " · "),
		markdownExcerpt(f),
		prose(f.Message),
	}
	if f.Fix != "" {
		blocks = append(blocks, "**Fix**", prose(f.Fix))
	}
	if f.Verdict == Uncertain && f.VerdictReason != "" {
		blocks = append(blocks, "**Second reading:** "+inline(f.VerdictReason))
	}
	if len(f.Evidence) > 0 {
		blocks = append(blocks, "**Evidence**", strings.Join(mapped(f.Evidence, func(e Evidence) string {
			return "- " + r.permalink(e.Path, e.Line, 0) + ": " + codeSpan(strings.TrimSpace(e.Quote))
		}), "\n"))
	}
	return strings.Join(slices.DeleteFunc(blocks, func(b string) bool { return b == "" }), "\n\n") + "\n\n"
}

func markdownExcerpt(f Finding) string {
	if len(f.Excerpt.Lines) == 0 {
		return ""
	}
	digits := len(strconv.Itoa(f.Excerpt.Start + len(f.Excerpt.Lines) - 1))
	lines := make([]string, len(f.Excerpt.Lines))
	for i, line := range f.Excerpt.Lines {
		pointer := " "
		if f.covers(f.Excerpt.Start + i) {
			pointer = ">"
		}
		lines[i] = fmt.Sprintf("%s %*d | %s", pointer, digits, f.Excerpt.Start+i, oneLine(expandTabs(Clip(line, maxCodeLineBytes))))
	}
	return fenced(Clip(strings.Join(lines, "\n"), maxProseBytes))
}

func (r *Report) permalink(path string, line, endLine int) string {
	label := codeSpan(place(path, line))
	if r.Range.Head == "" {
		return label
	}
	target := url.PathEscape(r.Range.Head) + "/" + escapePath(path)
	if line > 0 {
		target += "#L" + strconv.Itoa(line)
		if endLine > line {
			target += "-L" + strconv.Itoa(endLine)
		}
	}
	return link(label, r.Links.Blob, target)
}

// link joins a prefix from Links and an escaped path. A saved report may hold any prefix, so it is checked.
func link(label, prefix, path string) string {
	base, err := url.Parse(prefix)
	if err != nil || (base.Scheme != "https" && base.Scheme != "http") || strings.ContainsAny(prefix, " ()<>\\`") {
		return label
	}
	return "[" + label + "](" + base.String() + "/" + path + ")"
}

// escapePath percent-encodes a repository path as a relative URI that cannot leave its base.
func escapePath(path string) string {
	segments := strings.Split(strings.TrimLeft(path, "/"), "/")
	for i, segment := range segments {
		if segment == ".." {
			segments[i] = "%252E%252E"
		} else {
			segments[i] = strings.ReplaceAll(url.QueryEscape(segment), "+", "%20")
		}
	}
	return strings.Join(segments, "/")
}
