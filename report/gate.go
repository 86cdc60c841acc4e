package report

import "slices"

// The exit codes.
const (
	ExitPassed     = 0
	ExitFinding    = 1
	ExitCannotRun  = 2
	ExitIncomplete = 3
)

// Never is the FailOn value that no finding reaches.
const Never Severity = "never"

// Gate holds the settings that turn a report into an exit code.
type Gate struct {
	FailOn          Severity `json:"fail_on"`
	FailOnOpen      bool     `json:"fail_on_open"`
	AllowIncomplete bool     `json:"allow_incomplete"`
}

// Trips reports whether f fails the build.
func (g Gate) Trips(f Finding) bool {
	if g.FailOn == Never || f.Verdict == Missing || (f.State == Open && !g.FailOnOpen) {
		return false
	}
	return f.Severity.Rank() >= g.FailOn.Rank()
}

// ExitCode applies the report's gate.
func (r *Report) ExitCode() int {
	switch {
	case slices.ContainsFunc(r.Findings, r.Gate.Trips):
		return ExitFinding
	case r.Status != Incomplete:
		return ExitPassed
	case r.Gate.AllowIncomplete && !slices.ContainsFunc(r.Faults, func(f Fault) bool { return f.Kind == FaultKey }):
		return ExitPassed
	}
	return ExitIncomplete
}
