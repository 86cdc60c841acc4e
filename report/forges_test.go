package report_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v2/sarif"

	"mcp-review/internal/testkit"
	"mcp-review/report"
)

func sarifRun(t failer, r *report.Report) *sarif.Run {
	return decode[sarif.Report](t, render(t, r, report.SARIF, report.RenderOptions{})).Runs[0]
}

func TestSARIFMeetsTheSchema(t *testing.T) {
	schema := testkit.Shared(t, "data/schemas/sarif-2.1.0.json")
	for _, r := range []*report.Report{sample(t), {Status: report.Empty}} {
		testkit.Validate(t, schema, []byte(render(t, r, report.SARIF, report.RenderOptions{})))
	}
}

func TestSARIFMeetsTheForgesRules(t *testing.T) {
	r := sample(t)
	r.Findings[0].Message = strings.Repeat("é", 5000)
	run := sarifRun(t, r)
	if *run.AutomationDetails.ID != "mcp-review/main/" || len(run.Results) != len(r.Findings) {
		t.Fatalf("category %s, %d results", *run.AutomationDetails.ID, len(run.Results))
	}
	for i, want := range []struct {
		rule, level, uri, baseline string
		line                       int
	}{
		{"model/bug", "error", "orders/list.go", "new", 42},
		{"model/security/warning", "warning", "auth/session%20store.go", "unchanged", 7},
		{"analyzer/cover/missing", "note", "orders/store.go", "new", 1},
	} {
		got := run.Results[i]
		at, rule := got.Locations[0].PhysicalLocation, run.Tool.Driver.Rules[*got.RuleIndex]
		if *got.RuleID != want.rule || rule.ID != want.rule || *got.Level != want.level || *got.BaselineState != want.baseline ||
			*at.ArtifactLocation.URI != want.uri || *at.Region.StartLine != want.line || *at.Region.EndLine < want.line {
			t.Errorf("result %d is not %+v", i, want)
		}
		if got.PartialFingerprints["primaryLocationLineHash"] != r.Findings[i].ID || len(*got.Message.Text) > 2048 {
			t.Errorf("result %d: fingerprint %v, message of %d bytes", i, got.PartialFingerprints, len(*got.Message.Text))
		}
		if *rule.ShortDescription.Text == "" || *rule.FullDescription.Text == "" || *rule.Help.Text == "" {
			t.Errorf("rule %s lacks a text", rule.ID)
		}
		if _, scored := rule.Properties["security-severity"].(string); scored != (r.Findings[i].Category == report.Security) {
			t.Errorf("rule %s: security score %v", rule.ID, scored)
		}
	}
}

func TestSARIFMarksAnIncompleteRun(t *testing.T) {
	for status, want := range map[report.Status]bool{report.Complete: true, report.Empty: true, report.Incomplete: false} {
		run := sarifRun(t, &report.Report{Status: status})
		if *run.Invocations[0].ExecutionSuccessful != want || run.Results == nil || run.Tool.Driver.Rules == nil {
			t.Errorf("%s: %+v", status, run)
		}
	}
}

func TestSARIFWithoutACategoryClosesNoEarlierAlert(t *testing.T) {
	first := sarifRun(t, &report.Report{Range: report.Range{Head: "a"}})
	second := sarifRun(t, &report.Report{Range: report.Range{Head: "b"}})
	if *first.AutomationDetails.ID == *second.AutomationDetails.ID {
		t.Errorf("both ranges upload as %s", *first.AutomationDetails.ID)
	}
}

func TestSARIFKeepsTheGravestWhenThereAreTooMany(t *testing.T) {
	r := &report.Report{Findings: slices.Repeat([]report.Finding{{Severity: report.Suggestion}}, 5000)}
	r.Findings = append(r.Findings, report.Finding{Severity: report.Critical})
	run := sarifRun(t, r)
	if len(run.Results) != 5000 || *run.Results[0].Level != "error" || len(run.Invocations[0].ToolExecutionNotifications) != 1 {
		t.Errorf("%d results, the first a %s", len(run.Results), *run.Results[0].Level)
	}
}

type qualityIssue struct {
	Description, Fingerprint, Severity string
	CheckName                          string `json:"check_name"`
	Location                           struct {
		Path  string
		Lines struct{ Begin int }
	}
}

func TestCodeQualityMeetsGitLabsRules(t *testing.T) {
	if clean := render(t, &report.Report{Status: report.Complete}, report.CodeQuality, report.RenderOptions{}); clean != "[]\n" {
		t.Errorf("a clean review gives %q", clean)
	}
	out := render(t, sample(t), report.CodeQuality, report.RenderOptions{})
	var severities []string
	for _, issue := range decode[[]qualityIssue](t, out) {
		severities = append(severities, issue.Severity)
		if issue.CheckName == "" || issue.Fingerprint == "" || issue.Description == "" || issue.Location.Path == "" || issue.Location.Lines.Begin < 1 {
			t.Errorf("GitLab would drop %+v", issue)
		}
	}
	if want := []string{"critical", "major", "minor", "info"}; !slices.Equal(severities, want) {
		t.Errorf("got %v, want %v", severities, want)
	}
	schema := testkit.Shared(t, "data/schemas/gitlab-code-quality-item.json")
	for _, issue := range decode[[]json.RawMessage](t, out) {
		testkit.Validate(t, schema, issue)
	}
}
