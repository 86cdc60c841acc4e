package report

// The SARIF mapping:
//
//   - A rule is a finding's source and its check or category. Security rules are split
//     by severity, because code scanning reads the score from the rule.
//   - The finding's id is the fingerprint, so an alert follows its code.
//   - New and open findings are results. Fixed ones are only named in the run's
//     properties: an alert closes by being absent.
//   - Caveats, faults, notes and unreviewed files are notifications of the invocation.

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/owenrumney/go-sarif/v2/sarif"
)

const (
	// maxSARIFResults is what GitHub keeps and GitLab accepts in one run.
	maxSARIFResults = 5000
	// maxSARIFMessageBytes keeps a result under the length at which GitLab drops it.
	maxSARIFMessageBytes = 2048
	maxRuleNameBytes     = 200
	toolName             = "mcp-review"
)

func writeSARIF(w io.Writer, r *Report) error {
	log, err := sarif.New(sarif.Version210)
	if err != nil {
		return err
	}
	run := sarif.NewRun(*sarif.NewTool(sarif.NewVersionedDriver(toolName, cmp.Or(r.ToolVersion, "unknown"))))
	// Without a category of its own, an upload would close the alerts of every earlier range.
	category := cmp.Or(r.Category, toolName+"/"+cmp.Or(r.Range.Head, "index"))
	run.AutomationDetails = sarif.NewRunAutomationDetails().WithID(category + "/")
	run.Invocations = []*sarif.Invocation{sarifInvocation(r)}
	run.Properties = sarif.Properties{
		"status": r.Status, "mode": r.Mode, "base": r.Range.Base, "head": r.Range.Head,
		"fixed": mapped(r.Fixed, func(f Finding) string { return f.ID }),
	}
	ruleIndex := map[string]int{}
	for _, f := range r.Findings[:min(len(r.Findings), maxSARIFResults)] {
		id := f.ruleID()
		if _, known := ruleIndex[id]; !known {
			ruleIndex[id] = len(run.Tool.Driver.Rules)
			run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, sarifRule(f))
		}
		run.Results = append(run.Results, sarifResult(f).WithRuleIndex(ruleIndex[id]))
	}
	log.AddRun(run)
	return WriteJSON(w, log)
}

func (f Finding) ruleName() string {
	return oneLine(Clip(cmp.Or(f.Rule, string(f.Category)), maxRuleNameBytes))
}

func (f Finding) ruleID() string {
	id := string(f.Source) + "/" + f.ruleName()
	if f.Category == Security {
		id += "/" + string(f.Severity)
	}
	return id
}

func sarifRule(f Finding) *sarif.ReportingDescriptor {
	summary := "Code review: " + f.ruleName()
	description := "A model raised this while reading the change. The alert's message gives the defect and its fix."
	switch f.Source {
	case FromCheck:
		summary = "Built-in check: " + f.ruleName()
		description = "A check that needs no model found this in the change."
	case FromAnalyzer:
		summary = "Analyzer: " + f.ruleName()
		description = "An analyzer that the workflow names reported this on a changed line."
	}
	properties := sarif.Properties{"tags": []Category{f.Category}}
	if f.Category == Security {
		properties["security-severity"] = bySeverity(f.Severity, "9.5", "5.5", "2.0")
	}
	return sarif.NewRule(f.ruleID()).
		WithShortDescription(sarif.NewMultiformatMessageString(summary)).
		WithFullDescription(sarif.NewMultiformatMessageString(description)).
		WithTextHelp(description + " If it is wrong, run: mcp-review dismiss ID --reason TEXT").
		WithProperties(properties)
}

func sarifResult(f Finding) *sarif.Result {
	start, end := f.Span()
	baseline := "new"
	if f.State == Open {
		baseline = "unchanged"
	}
	result := sarif.NewRuleResult(f.ruleID()).
		WithLevel(bySeverity(f.Severity, "error", "warning", "note")).
		WithMessage(sarifMessage(f.Heading()+"\n\n"+f.Explanation(), "\n\nid "+f.ID)).
		WithLocations([]*sarif.Location{sarifLocation(f.Path, start, end)}).
		WithBaselineState(baseline)
	result.PartialFingerprints = sarif.Properties{"primaryLocationLineHash": f.ID}
	result.Properties = sarif.Properties{"severity": f.Severity, "verified": f.Verified, "commit": f.Commit}
	for i, e := range f.Evidence {
		line := max(e.Line, 1)
		result.RelatedLocations = append(result.RelatedLocations,
			sarifLocation(e.Path, line, line).WithId(i+1).WithMessage(sarifMessage(cmp.Or(e.Quote, "Evidence"), "")))
	}
	return result
}

func sarifLocation(path string, start, end int) *sarif.Location {
	return sarif.NewLocationWithPhysicalLocation(sarif.NewPhysicalLocation().
		WithArtifactLocation(sarif.NewSimpleArtifactLocation(cmp.Or(escapePath(path), "."))).
		WithRegion(sarif.NewSimpleRegion(start, end).WithStartColumn(1)))
}

// sarifMessage breaks SARIF's own link syntax, and keeps the ending when the text is cut.
func sarifMessage(text, ending string) *sarif.Message {
	text = strings.ReplaceAll(visible(text), "](", "] (")
	return sarif.NewTextMessage(Clip(text, maxSARIFMessageBytes-len(ending)) + ending)
}

func sarifInvocation(r *Report) *sarif.Invocation {
	invocation := sarif.NewInvocation().WithExecutionSuccess(r.Status != Incomplete)
	notify := func(level string, messages []string) {
		for _, m := range messages {
			invocation.ToolExecutionNotifications = append(invocation.ToolExecutionNotifications,
				sarif.NewNotification().WithLevel(level).WithMessage(sarifMessage(m, "")))
		}
	}
	notify("error", r.Problems())
	notify("warning", r.Caveats())
	notify("warning", r.unreviewedNotices())
	if extra := len(r.Findings) - maxSARIFResults; extra > 0 {
		notify("warning", []string{fmt.Sprintf("The %d least severe findings are left out. The JSON report has them all.", extra)})
	}
	notify("note", r.Notes)
	return invocation
}

func bySeverity(s Severity, critical, warning, suggestion string) string {
	switch s {
	case Critical:
		return critical
	case Warning:
		return warning
	}
	return suggestion
}
