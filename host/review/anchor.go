package review

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mcp-review/internal/listing"
	"mcp-review/internal/snapshot"
	"mcp-review/report"
)

// Bounds on a model's words, well above what a finding needs.
const (
	maxTitleBytes   = 200
	maxMessageBytes = 4000
	maxQuoteBytes   = 500
	maxEvidence     = 10
	maxFindingLines = 200
)

// anchor puts an answered finding on a real line, or else on its file.
func (e *Engine) anchor(a answeredFinding) claim {
	c := claim{Finding: report.Finding{
		Severity: a.Severity, Category: a.Category, Source: report.FromModel, Path: e.resolvePath(a.Path),
		Title: e.words(strings.Join(strings.Fields(a.Title), " "), maxTitleBytes), Message: e.words(a.Message, maxMessageBytes), Fix: e.words(a.Fix, maxMessageBytes),
	}}
	if line, quote, _ := e.place(c.Path, a.citation); line > 0 {
		c.Line, c.EndLine, c.Quote = line, line, quote
		if text, err := e.source.headText(c.Path); err == nil && a.Line > 0 && a.EndLine > a.Line {
			c.EndLine = min(line+min(a.EndLine-a.Line, maxFindingLines), len(text.Lines))
		}
	}
	if c.Line == 0 {
		// It tells this finding from the file's other unplaced ones, so that dismissing it hides no other.
		c.Quote = QuoteOf(e.source.Mask("", a.Quote))
		if _, err := e.source.Snapshot.Entry(snapshot.Head, c.Path); errors.Is(err, snapshot.ErrNotFound) {
			c.Message += "\n\nThere is no such file after the change."
		}
	}
	for _, cited := range a.Evidence[:min(len(a.Evidence), maxEvidence)] {
		file := e.resolvePath(cited.Path)
		line, quote, removed := e.place(file, cited)
		evidence := report.Evidence{Path: file, Line: line, Quote: quote}
		switch {
		case removed:
			c.Hints = append(c.Hints, listing.Excerpt{Path: file, Start: line, End: line})
		case line > 0 && !slices.Contains(c.Evidence, evidence):
			c.Evidence = append(c.Evidence, evidence)
		}
	}
	return c
}

func (e *Engine) words(text string, limit int) string {
	return listing.Clip(e.source.Mask("", strings.TrimSpace(text)), limit)
}

// resolvePath accepts the ways in which models spell a path. The result never leaves the tree.
func (e *Engine) resolvePath(given string) string {
	snap := e.source.Snapshot
	clean := path.Clean("/" + strings.Trim(strings.ReplaceAll(given, `\`, "/"), "\"` "))[1:]
	for _, p := range []string{given, listing.Unquote(given), clean, strings.TrimPrefix(clean, "b/"), strings.TrimPrefix(clean, "a/")} {
		if _, changed := snap.Change(p); changed {
			return p
		}
		if _, err := snap.Entry(snapshot.Head, p); err == nil {
			return p
		}
	}
	var matches []string
	for _, c := range snap.Changes() {
		if c.OldPath == clean || strings.HasSuffix(c.Path, "/"+clean) || strings.HasSuffix(clean, "/"+c.Path) {
			matches = append(matches, c.Path)
		}
	}
	if len(matches) == 1 {
		return matches[0]
	}
	if clean == "" {
		return "."
	}
	return e.words(clean, maxQuoteBytes)
}

// place finds a citation's head line and that line's text. A quote of removed code
// gives the line that now stands there, with removed set. Line 0 means no match.
func (e *Engine) place(file string, cited citation) (line int, quote string, removed bool) {
	var lines []string
	if text, err := e.source.headText(file); err == nil {
		lines = text.Lines
	}
	patch, err := e.patch(file)
	changed := err == nil
	for _, form := range []string{cited.Quote, listingPrefix().ReplaceAllString(cited.Quote, "")} {
		line = Locate(lines, form, cited.Line, func(n int) bool { return changed && listing.IsAdded(patch, n) })
		if line > 0 {
			return line, QuoteOf(lines[line-1]), false
		}
		if !changed {
			continue
		}
		if at, found := locateRemoved(patch, form, cited.Line); found {
			if line = min(at, len(lines)); line > 0 {
				quote = QuoteOf(lines[line-1])
			}
			return line, quote, true
		}
	}
	return 0, "", false
}

// listingPrefix matches the number and mark that a listing puts before a line.
var listingPrefix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\s*(\d+[+:|]?\s|[+-])`) })

// locateRemoved finds the hunk nearest to a line that removed the quoted code.
func locateRemoved(patch *snapshot.Patch, quote string, near int) (line int, found bool) {
	for _, h := range patch.Hunks {
		if Locate(patch.Before.Slice(h.Old), quote, 1, nil) > 0 && (!found || distance(h.New.Start, near) < distance(line, near)) {
			line, found = h.New.Start, true
		}
	}
	return line, found
}

// QuoteOf is the form in which a finding keeps its line.
func QuoteOf(line string) string {
	line = strings.TrimSpace(line)
	return strings.ToValidUTF8(line[:min(len(line), maxQuoteBytes)], "")
}

// Locate returns the line nearest to near at which quote starts, ignoring white space, or 0.
// Between two equally near, a preferred one wins. The quote may be part of a line, or span several.
func Locate(lines []string, quote string, near int, preferred func(line int) bool) int {
	wanted := listing.Squeeze(quote)
	if wanted == "" {
		return 0
	}
	var joined strings.Builder
	ends := make([]int, len(lines))
	for i, line := range lines {
		joined.WriteString(listing.Squeeze(line))
		ends[i] = joined.Len()
	}
	best, text := 0, joined.String()
	for from := 0; ; {
		at := strings.Index(text[from:], wanted)
		if at < 0 {
			break
		}
		index, _ := slices.BinarySearch(ends, from+at+1)
		line := index + 1
		if gap := distance(line, near) - distance(best, near); best == 0 || gap < 0 || gap == 0 && preferred != nil && preferred(line) {
			best = line
		}
		from = ends[index]
	}
	// A quote of several lines often skips some.
	if first, _, several := strings.Cut(strings.TrimSpace(quote), "\n"); best == 0 && several {
		return Locate(lines, first, near, preferred)
	}
	return best
}
