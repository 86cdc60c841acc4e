package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
)

// Format is a way to write a Report.
type Format string

// The formats.
const (
	Terminal    Format = "terminal"
	JSON        Format = "json"
	SARIF       Format = "sarif"
	Markdown    Format = "markdown"
	CodeQuality Format = "codequality"
)

// Formats lists every Format.
var Formats = []Format{Terminal, JSON, SARIF, Markdown, CodeQuality}

// RenderOptions adjust the formats that people read.
type RenderOptions struct {
	Color bool
	// Width is the terminal's, in columns. With 0, nothing is wrapped.
	Width   int
	Verbose bool
	// MaxBytes bounds Markdown, which then leaves out whole entries and says so. 0 is no bound.
	MaxBytes int
}

// Render writes r in one format, without changing r. Every format is safe to print in a CI log.
func Render(w io.Writer, r *Report, f Format, o RenderOptions) error {
	sorted := *r
	sorted.Findings = slices.Clone(r.Findings)
	sorted.Sort()
	switch f {
	case Terminal:
		_, err := io.WriteString(w, terminal(&sorted, o))
		return err
	case Markdown:
		_, err := io.WriteString(w, markdown(&sorted, o))
		return err
	case JSON:
		return WriteJSON(w, withoutNulls(sorted))
	case SARIF:
		return writeSARIF(w, &sorted)
	case CodeQuality:
		return WriteJSON(w, codeQuality(&sorted))
	}
	return fmt.Errorf("unknown report format %q: use one of %v", f, Formats)
}

// Sort puts the findings in order: most severe first, then new before open, then by place.
func (r *Report) Sort() {
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(
			cmp.Compare(b.Severity.Rank(), a.Severity.Rank()),
			cmp.Compare(a.State, b.State),
			cmp.Compare(a.Path, b.Path),
			cmp.Compare(a.Line, b.Line),
		)
	})
}
