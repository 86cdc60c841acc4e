package review

import (
	"mcp-review/internal/listing"
	"mcp-review/internal/snapshot"
	"mcp-review/report"
)

// Options shape the plan.
type Options struct {
	// Focus is stressed in the general job; Only replaces that job.
	Focus, Only  []string
	ContextLines int
	MaxFiles     int
	// MaxBytes bounds the diff of the whole run, and JobSize that of one job.
	MaxBytes, JobSize int
	// MaxJobBytes, if set, bounds a job's whole text by shrinking its context.
	MaxJobBytes int
}

// State is all that an Engine knows. It survives a trip through JSON.
type State struct {
	Options Options
	Whole   map[string]bool `json:",omitempty"`
	Tasks   []*task
	Facts
}

// Facts are what is known with no model. Files lists every changed file; one that a task is about counts as reviewed until settled.
type Facts struct {
	Files    []report.File
	Findings []report.Finding
	Faults   []report.Fault
	Notes    []string
}

type taskStatus string

const (
	pending  taskStatus = "pending"
	answered taskStatus = "answered"
	failed   taskStatus = "failed"
)

// task is a job with what it is about and what became of it.
type task struct {
	ID     string
	Schema Schema
	// Reading is the job name of a find task.
	Reading string `json:",omitempty"`
	Parts   []part `json:",omitempty"`
	// Body and Intent make up the user text. Intent, the commit messages, stands apart for the cache key.
	Body, Intent string
	// Claims are a find task's suggestions, or what another task is to judge.
	Claims []claim `json:",omitempty"`

	Status     taskStatus
	AnswerHash string            `json:",omitempty"`
	Fault      *report.Fault     `json:",omitempty"`
	Confidence report.Confidence `json:",omitempty"`
	Positive   []string          `json:",omitempty"`

	// job is derived, and kept because hashing the text is not free.
	job *Job
}

// part is some of a file's hunks; for a file of ordinary size, all of them.
type part struct {
	Path  string
	Hunks []snapshot.Hunk `json:",omitempty"`
	Bytes int
}

// claim is a finding on its way through the engine.
type claim struct {
	report.Finding
	// Hints are places that the finder cited by removed lines, which cannot be evidence.
	Hints []listing.Excerpt `json:",omitempty"`
	// Outcome is the verdict of a recheck.
	Outcome string `json:",omitempty"`
}
