package modelstub

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The values of Request.Schema.
const (
	FindingsSchema = "review.findings.v1"
	VerdictsSchema = "review.verdicts.v1"
	RecheckSchema  = "review.rechecks.v1"
)

// Finding is a finding as a model reports it. Severity defaults to critical,
// Category to bug, and Title and Message to plain words.
type Finding struct {
	Severity string     `json:"severity"`
	Category string     `json:"category"`
	Path     string     `json:"path"`
	Line     int        `json:"line"`
	Quote    string     `json:"quote"`
	Title    string     `json:"title"`
	Message  string     `json:"message"`
	Fix      string     `json:"fix,omitempty"`
	Evidence []Evidence `json:"evidence,omitempty"`
}

// Evidence is a line that a Finding cites.
type Evidence struct {
	Path  string `json:"path"`
	Line  int    `json:"line"`
	Quote string `json:"quote"`
}

var claimCount = regexp.MustCompile(`(?m)^Claims: (\d+)`)

// Findings answers a find job.
func Findings(findings ...Finding) Reply {
	filled := make([]Finding, len(findings))
	for i, f := range findings {
		f.Severity = cmp.Or(f.Severity, "critical")
		f.Category = cmp.Or(f.Category, "bug")
		f.Title = cmp.Or(f.Title, "A scripted defect")
		f.Message = cmp.Or(f.Message, "This line gives a wrong result.")
		filled[i] = f
	}
	return Reply{Text: encode(object{"confidence": "high", "positive": []string{}, "findings": filled})}
}

// Verdicts answers a verify or recheck job, with the same verdict for each claim.
func Verdicts(r Request, verdict string) Reply {
	claims := 0
	if match := claimCount.FindStringSubmatch(r.User); match != nil {
		claims, _ = strconv.Atoi(match[1])
	}
	verdicts := make([]object, claims)
	for i := range verdicts {
		verdicts[i] = object{"index": i, "verdict": verdict, "reason": "The scripted verdict is " + verdict + "."}
	}
	return Reply{Text: encode(object{"verdicts": verdicts})}
}

// Reviewer reports each finding whose path and quote it is shown, confirms every
// claim, and on a recheck says present for as long as it is shown a quote.
func Reviewer(findings ...Finding) func(Request) Reply {
	return func(r Request) Reply {
		switch r.Schema {
		case VerdictsSchema:
			return Verdicts(r, "confirmed")
		case RecheckSchema:
			_, now, _ := strings.Cut(r.User, "## Code now")
			if slices.ContainsFunc(findings, func(f Finding) bool { return standsIn(now, f.Quote) }) {
				return Verdicts(r, "present")
			}
			return Verdicts(r, "fixed")
		}
		return Findings(slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool {
			return !strings.Contains(r.User, f.Path) || !standsIn(r.User, f.Quote)
		})...)
	}
}

// standsIn reports whether a job shows the quote on a line that the change did not remove.
func standsIn(job, quote string) bool {
	for line := range strings.Lines(job) {
		if strings.Contains(line, quote) && !strings.HasPrefix(line, "- ") {
			return true
		}
	}
	return false
}
