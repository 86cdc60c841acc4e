package review

import (
	"cmp"
	"slices"
	"strings"

	"mcp-review/report"
)

const maxPositive = 5

// Outcome is what the answers so far amount to.
type Outcome struct {
	Confidence report.Confidence
	Facts
	Rejected []report.Rejection
	Positive []string
	// Rechecked holds the open findings that got a verdict.
	Rechecked []Recheck
	// Pending counts unanswered jobs.
	Pending int
}

// Recheck is the verdict on an open finding.
type Recheck struct {
	ID     string
	Fixed  bool
	Reason string
}

// Settle sums up. A file is reviewed only when every job about it, and every verification that came of those, is answered.
func (e *Engine) Settle() Outcome {
	e.mu.Lock()
	defer e.mu.Unlock()
	s := e.state
	o := Outcome{Confidence: report.High, Facts: Facts{Files: slices.Clone(s.Files), Faults: slices.Clone(s.Faults), Notes: slices.Clone(s.Notes)}}
	unfinished := map[string]string{}
	for _, t := range e.state.Tasks {
		if t.Status != answered {
			for _, p := range t.Parts {
				unfinished[p.Path] = cmp.Or(unfinished[p.Path], t.whyUnfinished())
			}
		}
		o.add(t)
	}
	o.Findings = slices.Concat(s.Findings, o.Findings)
	for i, f := range o.Files {
		if reason := unfinished[f.Path]; reason != "" {
			o.Files[i].Status, o.Files[i].Reason = report.Unreviewed, reason
		}
	}
	return o
}

func (t *task) whyUnfinished() string {
	switch {
	case t.Status == pending:
		return "job " + t.ID + " has no answer yet"
	case t.Schema == VerdictsSchema:
		return "its job's findings were not verified (" + string(t.Fault.Kind) + " fault)"
	}
	return "not read (" + string(t.Fault.Kind) + " fault)"
}

func (o *Outcome) add(t *task) {
	if t.Status == pending {
		o.Pending++
	}
	if t.Fault != nil && !slices.ContainsFunc(o.Faults, func(f report.Fault) bool { return f.Message == t.Fault.Message }) {
		o.Faults = append(o.Faults, *t.Fault)
	}
	if t.Confidence == report.Low || t.Confidence == report.Medium && o.Confidence == report.High {
		o.Confidence = t.Confidence
	}
	for _, remark := range t.Positive {
		if len(o.Positive) < maxPositive && !slices.Contains(o.Positive, remark) {
			o.Positive = append(o.Positive, remark)
		}
	}
	for _, c := range t.Claims {
		switch {
		case t.Schema == RecheckSchema && c.Outcome != "":
			o.Rechecked = append(o.Rechecked, Recheck{c.ID, c.Outcome == recheckFixed, c.VerdictReason})
		case t.Schema == RecheckSchema:
		case c.Verdict == report.Rejected:
			o.Rejected = append(o.Rejected, report.Rejection{Finding: c.Finding, Reason: c.VerdictReason})
		default:
			o.Findings = merge(o.Findings, c.Finding)
		}
	}
}

// merge adds f, or folds it into a finding of the same kind on the same line. The weightier one leads, and no words are lost.
func merge(findings []report.Finding, f report.Finding) []report.Finding {
	at := slices.IndexFunc(findings, func(other report.Finding) bool {
		return other.Path == f.Path && other.Line == f.Line && (other.Verdict == report.Missing) == (f.Verdict == report.Missing) &&
			(strings.EqualFold(other.Title, f.Title) || f.Line > 0 && other.Category == f.Category)
	})
	if at < 0 {
		return append(findings, f)
	}
	kept := findings[at]
	if f.Severity.Rank() > kept.Severity.Rank() || f.Severity == kept.Severity && f.Verified && !kept.Verified {
		kept, f = f, kept
	}
	if !strings.Contains(kept.Message, f.Message) {
		kept.Message += "\n\nAlso: " + f.Title + ". " + f.Message
	}
	for _, evidence := range f.Evidence {
		if !slices.Contains(kept.Evidence, evidence) {
			kept.Evidence = append(slices.Clip(kept.Evidence), evidence)
		}
	}
	findings[at] = kept
	return findings
}
