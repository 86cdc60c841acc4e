package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Counts tallies a report's findings. The three severities count new findings only.
type Counts struct {
	Critical, Warnings, Suggestions int
	Open, Fixed, Unverified         int
}

// New is the number of findings that this range introduced.
func (c Counts) New() int { return c.Critical + c.Warnings + c.Suggestions }

// Count tallies the findings.
func (r *Report) Count() Counts {
	c := Counts{Fixed: len(r.Fixed)}
	for _, f := range r.Findings {
		if f.Verdict == Missing {
			c.Unverified++
		}
		switch {
		case f.State == Open:
			c.Open++
		case f.Severity == Critical:
			c.Critical++
		case f.Severity == Warning:
			c.Warnings++
		default:
			c.Suggestions++
		}
	}
	return c
}

// Headline is the verdict in one line. It holds no untrusted text.
func (r *Report) Headline() string {
	subject := "Review"
	if r.Mode == ChecksOnly {
		subject = "Checks"
	}
	c := r.Count()
	var ledger string
	if c.Open > 0 {
		ledger += fmt.Sprintf("; %d still open", c.Open)
	}
	if c.Fixed > 0 {
		ledger += fmt.Sprintf("; %d fixed", c.Fixed)
	}
	outcome := "passed"
	switch {
	case r.ExitCode() == ExitFinding:
		outcome = "failed"
	case r.Status == Incomplete:
		outcome = "incomplete"
	case r.Status == Empty && c.New() == 0:
		return "Nothing to review" + ledger
	}
	return subject + " " + outcome + ": " + c.newFindings() + ledger
}

func (c Counts) newFindings() string {
	var parts []string
	if c.Critical > 0 {
		parts = append(parts, fmt.Sprintf("%d critical", c.Critical))
	}
	if c.Warnings > 0 {
		parts = append(parts, Plural(c.Warnings, "warning"))
	}
	if c.Suggestions > 0 {
		parts = append(parts, Plural(c.Suggestions, "suggestion"))
	}
	if len(parts) == 0 && c.Open+c.Fixed > 0 {
		return "no new findings"
	}
	return cmp.Or(strings.Join(parts, ", "), "no findings")
}

// Caveats are the ways in which this run says less than a full review would.
func (r *Report) Caveats() []string {
	var caveats []string
	if r.Mode == ChecksOnly {
		caveats = append(caveats, "Built-in checks only: no model read the change.")
	}
	if len(r.Only) > 0 {
		caveats = append(caveats, "Scope: only "+strings.Join(r.Only, ", ")+". Nothing else was looked for.")
	}
	if r.Status == Incomplete {
		caveats = append(caveats, "The run is incomplete, so there may be more to find.")
	}
	if n := r.Count().Unverified; n > 0 {
		caveats = append(caveats, Plural(n, "unverified finding")+": the second reading did not happen.")
	}
	return caveats
}

// Problems are the faults' messages, each once: an outage gives every job the same one.
func (r *Report) Problems() []string {
	var messages []string
	times := map[string]int{}
	for _, f := range r.Faults {
		if times[f.Message]++; times[f.Message] == 1 {
			messages = append(messages, f.Message)
		}
	}
	for i, m := range messages {
		if times[m] > 1 {
			messages[i] = fmt.Sprintf("%s (%d times)", m, times[m])
		}
	}
	return messages
}

// coverage gives what was read and what it cost, in one line.
func (r *Report) coverage() string {
	parts, u := []string{r.fileTally()}, r.Usage
	switch {
	case r.Mode == ByAssistant:
		parts = append(parts, "read by the connected assistant")
	case u.Requests > 0:
		parts = append(parts, Plural(u.Requests, "request"), u.cost())
	case u.CachedAnswers > 0:
		parts = append(parts, "answered from the cache", "$0")
	}
	return strings.Join(append(parts, fmt.Sprintf("%.1fs", u.APISeconds+u.ToolSeconds+u.OverheadSeconds)), " · ")
}

// Figures are the details that --verbose adds.
func (r *Report) Figures() []string {
	u := r.Usage
	return []string{
		fmt.Sprintf("Model: %s, confidence %s, %s", cmp.Or(r.Model, "none"), r.Confidence, u.cost()),
		fmt.Sprintf("Time: API %.2fs, tools %.2fs, overhead %.2fs", u.APISeconds, u.ToolSeconds, u.OverheadSeconds),
		fmt.Sprintf("Requests: %d (%d bytes), %s, %s, %s", u.Requests, u.RequestBytes,
			Plural(u.ToolRounds, "tool round"), Plural(u.ToolCalls, "tool call"), Plural(u.CachedAnswers, "cache hit")),
		fmt.Sprintf("Tokens: %d in, %d out, %d read from the prompt cache, %d written to it",
			u.InputTokens, u.OutputTokens, u.CacheReadTokens, u.CacheWriteTokens),
	}
}

func (u Usage) cost() string {
	switch {
	case u.Requests == 0:
		return "$0"
	case u.Cost == nil:
		return "cost unknown"
	case *u.Cost > 0 && *u.Cost < 0.01:
		return fmt.Sprintf("$%.4f", *u.Cost)
	}
	return fmt.Sprintf("$%.2f", *u.Cost)
}

func (r Range) describe() string {
	span := cmp.Or(short(r.Base), "empty tree") + ".." + cmp.Or(short(r.Head), "index")
	if len(r.Commits) > 0 {
		span += ", " + Plural(len(r.Commits), "commit")
	}
	if r.Reason != "" {
		span += " (" + r.Reason + ")"
	}
	return span
}

// place is path:line, or the path alone for a finding about a whole file.
func place(path string, line int) string {
	if line < 1 {
		return oneLine(path)
	}
	return oneLine(path) + ":" + strconv.Itoa(line)
}

// Span is the finding's lines for a format that must have some: a whole file is its first line.
func (f Finding) Span() (start, end int) {
	start = max(f.Line, 1)
	return start, max(f.EndLine, start)
}

// standing says how far a finding differs from a new, confirmed one.
func (f Finding) standing() []string {
	var marks []string
	if f.State == Open {
		marks = append(marks, "still open")
	}
	switch f.Verdict {
	case Missing:
		marks = append(marks, "unverified")
	case Uncertain:
		marks = append(marks, "uncertain")
	}
	return marks
}

// labels are the category and the rule.
func (f Finding) labels() []string {
	labels := []string{string(f.Category)}
	if f.Rule != "" {
		labels = append(labels, f.Rule)
	}
	return labels
}

// Heading is the title on one line, with a mark if the finding is still open or not confirmed.
func (f Finding) Heading() string {
	title := cmp.Or(oneLine(f.Title), "Untitled finding")
	if marks := f.standing(); len(marks) > 0 {
		return title + " (" + strings.Join(marks, ", ") + ")"
	}
	return title
}

// Explanation is the message and the fix as plain text.
func (f Finding) Explanation() string {
	if f.Fix == "" {
		return visible(f.Message)
	}
	return visible(f.Message + "\n\nFix: " + f.Fix)
}

func short(id string) string {
	const length = 8
	return strings.ToValidUTF8(id[:min(len(id), length)], "")
}

// Plural counts a noun whose plural ends in s.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
