package analyzer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mcp-review/internal/listing"
	"mcp-review/internal/secrets"
	"mcp-review/internal/snapshot"
	"mcp-review/report"
)

const (
	maxTitleBytes   = 120
	maxMessageBytes = 2000
)

// The types below are the part of SARIF 2.1.0 that is read. go-sarif's own
// refuse valid reports, such as those with the index -1 for "none".

type sarifRun struct {
	Tool struct {
		Driver     component
		Extensions []component
	}
	Invocations        []struct{ ExecutionSuccessful *bool }
	OriginalURIBaseIDs map[string]artifactLocation
	Artifacts          []struct{ Location artifactLocation }
	Results            []result
}

type component struct {
	Name  string
	Rules []rule
}

type rule struct {
	ID                   string
	ShortDescription     message
	MessageStrings       map[string]message
	DefaultConfiguration struct{ Level string }
	Properties           struct {
		Tags             []string
		SecuritySeverity json.RawMessage `json:"security-severity"`
	}
}

type message struct {
	Text, Markdown, ID string
	Arguments          []string
}

type result struct {
	RuleID                     string
	Rule                       struct{ ID string }
	RuleIndex                  *int
	Kind, Level, BaselineState string
	Message                    message
	Suppressions               []struct{ Status string }
	Locations                  []struct {
		PhysicalLocation struct {
			ArtifactLocation artifactLocation
			Region           struct{ StartLine, EndLine int }
		}
	}
}

// convert returns the results that it could read even when it also returns an error.
func convert(data []byte, snap *snapshot.Snapshot, o Options) ([]report.Finding, error) {
	var log struct {
		Version string
		Runs    []sarifRun
	}
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &log); err != nil {
		return nil, fmt.Errorf("the output is not SARIF: %w", err)
	}
	if !strings.HasPrefix(log.Version, "2.1") || log.Runs == nil {
		return nil, errors.New(`the output is not SARIF 2.1.0: it needs "version" and "runs"`)
	}
	var findings []report.Finding
	var failure error
	for _, run := range log.Runs {
		for _, invocation := range run.Invocations {
			if ok := invocation.ExecutionSuccessful; ok != nil && !*ok {
				failure = errors.New("its SARIF says that it did not run successfully")
			}
		}
		findings = append(findings, run.findings(snap, o)...)
	}
	return findings, failure
}

func (run *sarifRun) findings(snap *snapshot.Snapshot, o Options) []report.Finding {
	rules := map[string]rule{}
	for _, c := range append(run.Tool.Extensions, run.Tool.Driver) {
		for _, r := range c.Rules {
			rules[r.ID] = r
		}
	}
	files := newLocator(run, snap, o.Dir)
	hide := newHider(snap, o.Mask)
	var findings []report.Finding
	for _, res := range run.Results {
		if !res.isProblem() {
			continue
		}
		place := res.Locations[0].PhysicalLocation
		// A file with no patch is binary, or is listed as unreviewed.
		patch, err := snap.Patch(files.path(place.ArtifactLocation))
		lines := snapshot.Span{Start: place.Region.StartLine, End: max(place.Region.StartLine, place.Region.EndLine)}
		if err != nil || !touches(patch, lines) {
			continue
		}
		id := cmp.Or(res.RuleID, res.Rule.ID)
		if i := res.RuleIndex; id == "" && i != nil && *i >= 0 && *i < len(run.Tool.Driver.Rules) {
			id = run.Tool.Driver.Rules[*i].ID
		}
		r := rules[id]
		name := hide(patch, strings.Trim(run.Tool.Driver.Name+"/"+id, "/"))
		text := cmp.Or(hide(patch, res.text(r)), name)
		title, _, _ := strings.Cut(text, "\n")
		f := report.Finding{
			Severity: res.severity(r), Category: r.category(), Source: report.FromAnalyzer, Rule: listing.Clip(name, maxTitleBytes),
			Path: patch.Path, Title: listing.Clip(title, maxTitleBytes), Message: listing.Clip(text, maxMessageBytes), Evidence: []report.Evidence{},
		}
		if lines.Start > 0 {
			f.Line, f.EndLine = lines.Start, min(lines.End, len(patch.After.Lines))
		}
		findings = append(findings, f)
	}
	return findings
}

// newHider masks a tool's words about a file. A tool may repeat a secret of the
// file without the text around it that gives it away.
func newHider(snap *snapshot.Snapshot, mask snapshot.Masker) func(*snapshot.Patch, string) string {
	scanner := secrets.New()
	known := map[string][]secrets.Secret{}
	return func(patch *snapshot.Patch, text string) string {
		found, done := known[patch.Path]
		if !done && strings.Contains(patch.After.Content, secrets.Placeholder) {
			if raw, err := snap.Unmasked(patch.New); err == nil {
				found = scanner.Find(patch.Path, raw.Content)
			}
		}
		known[patch.Path] = found
		return strings.TrimSpace(mask(patch.Path, secrets.Hide(text, found)))
	}
}

// touches reports whether the change wrote one of the lines. A result with no lines is about the whole file.
func touches(patch *snapshot.Patch, lines snapshot.Span) bool {
	if patch.Kind == snapshot.Deleted {
		return false
	}
	return lines.Start <= 0 || slices.ContainsFunc(patch.Hunks, func(h snapshot.Hunk) bool {
		return h.New.Len() > 0 && h.New.Start <= lines.End && lines.Start <= h.New.End
	})
}

func (res *result) isProblem() bool {
	for _, s := range res.Suppressions {
		if s.Status == "" || s.Status == "accepted" {
			return false
		}
	}
	return len(res.Locations) > 0 && res.BaselineState != "absent" && res.Kind != "pass" && res.Kind != "notApplicable"
}

func (res *result) text(r rule) string {
	text := cmp.Or(res.Message.Text, res.Message.Markdown, r.MessageStrings[res.Message.ID].Text, r.ShortDescription.Text)
	var pairs []string
	for i, argument := range res.Message.Arguments {
		pairs = append(pairs, "{"+strconv.Itoa(i)+"}", argument)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func (res *result) severity(r rule) report.Severity {
	if res.Kind != "" && res.Kind != "fail" {
		return report.Suggestion
	}
	switch cmp.Or(res.Level, r.DefaultConfiguration.Level) {
	case "error":
		return report.Critical
	case "note", "none":
		return report.Suggestion
	}
	return report.Warning
}

func (r rule) category() report.Category {
	if r.Properties.SecuritySeverity != nil || slices.Contains(r.Properties.Tags, "security") {
		return report.Security
	}
	return report.Bug
}
