package report

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// maxQualityDescriptionBytes keeps an entry readable in a merge request.
const maxQualityDescriptionBytes = 2048

// qualityIssue is one entry of a GitLab Code Quality report.
type qualityIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
			End   int `json:"end"`
		} `json:"lines"`
	} `json:"location"`
}

// codeQuality lists new and open findings. GitLab works out what was fixed from what is absent.
func codeQuality(r *Report) []qualityIssue {
	issues := make([]qualityIssue, 0, len(r.Findings)+1)
	for _, f := range r.Findings {
		issue := newQualityIssue(f.Heading()+": "+f.Explanation(), f.ruleID(), f)
		issue.Fingerprint, issue.Severity = f.ID, bySeverity(f.Severity, "critical", "major", "minor")
		issues = append(issues, issue)
	}
	// The format has no place for facts about the run, and an empty list reads as a
	// clean review, so they share one entry at the repository's root.
	if notices := slices.Concat(r.Caveats(), r.Problems(), r.Notes, r.unreviewedNotices()); len(notices) > 0 {
		issue := newQualityIssue(strings.Join(notices, " | "), toolName+"/run", Finding{})
		issue.Fingerprint, issue.Severity = fmt.Sprintf("%x", sha256.Sum256([]byte(r.Range.Head+issue.Description))), "info"
		issues = append(issues, issue)
	}
	return issues
}

func newQualityIssue(description, check string, at Finding) qualityIssue {
	issue := qualityIssue{
		Description: Clip(strings.Join(strings.Fields(visible(description)), " "), maxQualityDescriptionBytes),
		CheckName:   check,
	}
	issue.Location.Path = cmp.Or(strings.TrimPrefix(at.Path, "./"), ".")
	issue.Location.Lines.Begin, issue.Location.Lines.End = at.Span()
	return issue
}
