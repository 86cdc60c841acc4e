package review

import (
	"context"
	"strconv"

	"mcp-review/internal/listing"
	"mcp-review/internal/snapshot"
	"mcp-review/report"
)

// IDLength is the number of hexadecimal digits in a finding's id.
const IDLength = 12

const (
	excerptReach = 2
	excerptLines = 12
)

// Identify gives a finding of any source its id, excerpt and introducing commit.
// Findings on one line are told apart by their order: taken holds the ids already given.
func (s Source) Identify(ctx context.Context, f *report.Finding, taken map[string]bool) {
	place := s.placeName(f)
	for n := 0; f.ID == "" || taken[f.ID]; n++ {
		f.ID = digest(place, strconv.Itoa(n))[:IDLength]
	}
	taken[f.ID], f.State = true, report.New
	if text, err := s.headText(f.Path); err == nil {
		f.Excerpt = ExcerptOf(text, *f)
	}
	if f.Commit == "" {
		c := s.introduced(ctx, *f)
		f.Commit, f.Author = string(c.ID), c.Author
	}
}

// placeName holds no line number and none of a model's wording, so that an id survives edits and reruns.
func (s Source) placeName(f *report.Finding) string {
	var declaration string
	occurrence := 0
	if text, err := s.headText(f.Path); err == nil && f.Line > 0 && f.Line <= len(text.Lines) {
		f.Quote = QuoteOf(text.Lines[f.Line-1])
		from := 1
		if d := s.Syntax.Parse(text).Enclosing(f.Line); d != nil {
			declaration, from = d.Container+"."+d.Name, d.Span.Start
		}
		for _, line := range text.Slice(snapshot.Span{Start: from, End: f.Line - 1}) {
			if QuoteOf(line) == f.Quote {
				occurrence++
			}
		}
	}
	return digest(f.Path, declaration, listing.Squeeze(f.Quote), strconv.Itoa(occurrence), f.Rule)
}

// ExcerptOf is the code to show with a finding.
func ExcerptOf(text *snapshot.Text, f report.Finding) report.Excerpt {
	if f.Line == 0 {
		return report.Excerpt{}
	}
	excerpt := report.Excerpt{Start: max(f.Line-excerptReach, 1)}
	end := min(max(f.Line, f.EndLine)+excerptReach, excerpt.Start+excerptLines-1)
	for _, line := range text.Slice(snapshot.Span{Start: excerpt.Start, End: end}) {
		excerpt.Lines = append(excerpt.Lines, listing.Clip(line, maxQuoteBytes))
	}
	return excerpt
}

// introduced blames the finding's line; for a caller left behind, the changed line that it cites;
// else the last commit to a file that is owed; else the range's last commit.
func (s Source) introduced(ctx context.Context, f report.Finding) snapshot.Commit {
	places := append([]report.Evidence{{Path: f.Path, Line: f.Line}}, f.Evidence...)
	if s.Owed != "" {
		places = append(places, report.Evidence{Path: s.Owed})
	}
	for _, place := range places {
		if c, found := s.Snapshot.Introduced(ctx, place.Path, place.Line); found {
			return c
		}
	}
	if commits := s.Snapshot.Commits(); len(commits) > 0 {
		return commits[len(commits)-1]
	}
	// A rewind has no commit of its own.
	return snapshot.Commit{ID: s.Snapshot.Range().Head}
}
