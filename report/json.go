package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Load reads a report that was saved as JSON.
func Load(in io.Reader) (*Report, error) {
	data, err := io.ReadAll(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, fmt.Errorf("reading the report: %w", err)
	}
	// A field of the wrong type does not stop decoding, so the version is known either way.
	r := Report{Gate: Gate{FailOn: Critical}}
	err = json.Unmarshal(data, &r)
	if r.Version > FormatVersion {
		return nil, fmt.Errorf("the report has format version %d and this build reads %d: use a newer mcp-review", r.Version, FormatVersion)
	}
	if err == nil {
		err = r.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("not a report written by --json: %w", err)
	}
	return &r, nil
}

// validate refuses values that would pass the gate only because they are not understood.
func (r *Report) validate() error {
	switch {
	case r.Version != FormatVersion:
		return errors.New("it has no format version")
	case !slices.Contains([]Status{Complete, Incomplete, Empty}, r.Status):
		return fmt.Errorf("unknown status %q", r.Status)
	}
	for _, f := range r.Findings {
		if f.Severity.Rank() == 0 {
			return fmt.Errorf("unknown severity %q", f.Severity)
		}
	}
	return nil
}

// WriteJSON escapes whatever a terminal or a CI runner would act on. The decoded value is unchanged.
func WriteJSON[T any](w io.Writer, value T) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(w, visible(strings.ReplaceAll(encoded.String(), "##[", `##\u005b`)))
	return err
}

func withoutNulls(r Report) Report {
	r.Version = FormatVersion
	r.Range.Commits = filled(r.Range.Commits)
	r.Files, r.Faults = filled(r.Files), filled(r.Faults)
	r.Positive, r.Notes = filled(r.Positive), filled(r.Notes)
	r.Findings, r.Fixed, r.Rejected = filled(r.Findings), filled(r.Fixed), filled(r.Rejected)
	for i := range r.Findings {
		r.Findings[i].fillLists()
	}
	for i := range r.Fixed {
		r.Fixed[i].fillLists()
	}
	for i := range r.Rejected {
		r.Rejected[i].fillLists()
	}
	return r
}

func (f *Finding) fillLists() {
	f.Evidence = filled(f.Evidence)
	if len(f.Excerpt.Lines) == 0 {
		f.Excerpt = Excerpt{}
	}
}

// filled returns a copy of list that is never nil.
func filled[T any](list []T) []T {
	return append([]T{}, list...)
}
