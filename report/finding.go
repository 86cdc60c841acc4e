package report

// Severity is how much a finding matters.
type Severity string

// The severities, gravest first.
const (
	Critical   Severity = "critical"
	Warning    Severity = "warning"
	Suggestion Severity = "suggestion"
)

// Rank orders severities: graver is higher, and anything else is 0.
func (s Severity) Rank() int {
	switch s {
	case Critical:
		return 3
	case Warning:
		return 2
	case Suggestion:
		return 1
	}
	return 0
}

// Category is the kind of a finding.
type Category string

// The categories.
const (
	Bug           Category = "bug"
	Security      Category = "security"
	Performance   Category = "performance"
	Compatibility Category = "compatibility"
	Tests         Category = "tests"
	Convention    Category = "convention"
	Docs          Category = "docs"
)

// Categories lists every Category.
var Categories = []Category{Bug, Security, Performance, Compatibility, Tests, Convention, Docs}

// Source is what raised a finding.
type Source string

// The sources of findings.
const (
	FromModel    Source = "model"
	FromCheck    Source = "check"
	FromAnalyzer Source = "analyzer"
)

// Verdict is the outcome of the second reading.
type Verdict string

// The verdicts. Suggestions, checks and analyzer results need none and leave it empty.
const (
	Confirmed Verdict = "confirmed"
	Uncertain Verdict = "uncertain"
	Rejected  Verdict = "rejected"
	// Missing means that the second reading was due and did not happen.
	Missing Verdict = "missing"
)

// State tells a finding of this range from one carried by the ledger.
type State string

// The states.
const (
	New  State = "new"
	Open State = "open"
)

// Finding is one defect. Lines count from 1, are inclusive and are in the head
// version of the file. Line 0 means the file as a whole, which may not exist.
type Finding struct {
	ID       string   `json:"id"`
	Severity Severity `json:"severity"`
	Category Category `json:"category"`
	Path     string   `json:"path"`
	Line     int      `json:"line"`
	EndLine  int      `json:"end_line"`
	Title    string   `json:"title"`
	Message  string   `json:"message"`
	Fix      string   `json:"fix,omitempty"`
	// Quote is the text that the finding sits on; it finds the place again after edits.
	Quote    string     `json:"quote,omitempty"`
	Excerpt  Excerpt    `json:"excerpt,omitzero"`
	Evidence []Evidence `json:"evidence"`
	Source   Source     `json:"source"`
	// Rule names the check or the analyzer's rule.
	Rule          string  `json:"rule,omitempty"`
	Verified      bool    `json:"verified"`
	Verdict       Verdict `json:"verdict,omitempty"`
	VerdictReason string  `json:"verdict_reason,omitempty"`
	Commit        string  `json:"commit,omitempty"`
	Author        string  `json:"author,omitempty"`
	State         State   `json:"state"`
}

// Excerpt is the code around a finding, from line Start on.
type Excerpt struct {
	Start int      `json:"start"`
	Lines []string `json:"lines"`
}

// Evidence is a line that a finding cites.
type Evidence struct {
	Path  string `json:"path"`
	Line  int    `json:"line"`
	Quote string `json:"quote"`
}

// Rejection is a finding that was set aside, and why.
type Rejection struct {
	Finding
	Reason string `json:"reason"`
}
