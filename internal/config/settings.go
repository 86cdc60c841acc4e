// Package config declares every option once and resolves its value from flags,
// action inputs, the environment and config files.
package config

import (
	"time"

	"mcp-review/report"
)

// Settings are the resolved options of a run.
type Settings struct {
	Repo, ConfigFile string

	Range, Since  string
	Last          int
	Staged, Watch bool

	Model, Provider, BaseURL, APIKeyEnv string
	APIKey, Token                       string
	ChecksOnly                          bool

	Focus, Only, Ignore, Conventions                       []string
	MaxFiles, MaxTokens, ToolRounds, ContextLines, JobSize int
	Timeout, RequestTimeout                                time.Duration

	Output                            report.Format
	JSON, SARIF, Summary, CodeQuality string
	Gate                              report.Gate
	UploadSARIF, Comment              bool

	Analyzers, IncludeSARIF []string
	Servers                 []Server
	Dismissed               []Dismissal

	StateDir          string
	StateRef, NoCache bool
	Transport         string
	DryRun, Verbose   bool

	// Origins says where each option that is not at its default was set.
	Origins []Origin
}

// Origin is where an option got its value.
type Origin struct {
	Option string `json:"option"`
	Value  string `json:"value"`
	Source string `json:"source"`
}

// Server is an extra stdio MCP server.
type Server struct {
	Name    string
	Command string
	Args    []string
	// Env lists what the server may see: NAME passes a variable on, NAME=VALUE sets one.
	Env     []string
	Timeout time.Duration
}

// Dismissal sets a finding aside.
type Dismissal struct {
	ID     string `yaml:"id"`
	Reason string `yaml:"reason"`
}

// A Layer is what one source says: a file, the environment, the inputs or the flags.
type Layer struct {
	assignments []assignment
	servers     []Server
	Dismissed   []Dismissal
}

type assignment struct {
	option Option
	values []string
	source string
}

// add checks the values at once, so that a bad one is reported even when a later layer overrides it.
func (l *Layer) add(o Option, values []string, source string) error {
	if err := o.set(&Settings{}, values); err != nil {
		return &Error{Source: source, Problem: err.Error()}
	}
	l.assignments = append(l.assignments, assignment{o, values, source})
	return nil
}

// Error is a setting that cannot be used.
type Error struct{ Source, Problem string }

func (e *Error) Error() string { return e.Source + ": " + e.Problem }

// Resolve applies layers over the defaults. A later layer wins.
func Resolve(layers ...Layer) Settings {
	var s Settings
	last := map[string]assignment{}
	for _, l := range layers {
		for _, a := range l.assignments {
			last[a.option.Name] = a
		}
		s.Servers = append(s.Servers, l.servers...)
		s.Dismissed = append(s.Dismissed, l.Dismissed...)
	}
	for _, o := range Options() {
		// Layers hold only checked values, and a test checks the defaults.
		if a, ok := last[o.Name]; ok {
			_ = o.set(&s, a.values)
			s.Origins = append(s.Origins, Origin{o.Name, o.show(a.values), a.source})
		} else if o.Default != "" {
			_ = o.set(&s, []string{o.Default})
		}
	}
	return s
}

// IsSet reports whether any source gave the named option a value.
func (s *Settings) IsSet(name string) bool {
	for _, o := range s.Origins {
		if o.Option == name {
			return true
		}
	}
	return false
}
