package config

import (
	"cmp"
	"strings"
	"time"

	"mcp-review/report"
)

// Option is one setting. Its name gives the flag, the action input, the variable and the file key.
type Option struct {
	Name, Help, Default string
	// Placeholder names the value in help; it is empty for a switch.
	Placeholder string
	// Input marks an input of the GitHub action.
	Input bool
	// Secret options have no flag, since arguments are visible to other users, and are never shown.
	Secret bool
	File   FileScope
	// fileKey overrides the key derived from Name.
	fileKey string
	value
}

// FileScope says which config files may hold an option.
type FileScope int

// The scopes.
const (
	NoFile FileScope = iota
	// AnyFile includes the repository's own.
	AnyFile
	// OperatorFile options could redirect the model or run a program, so a repository may not set them.
	OperatorFile
)

// Variable is the option's environment variable.
func (o Option) Variable() string {
	return "MCP_REVIEW_" + strings.ToUpper(strings.ReplaceAll(o.Name, "-", "_"))
}

// Key is the option's name in a config file.
func (o Option) Key() string { return cmp.Or(o.fileKey, strings.ReplaceAll(o.Name, "-", "_")) }

func (o Option) show(values []string) string {
	if o.Secret || o.Name == "base-url" && strings.ContainsAny(values[0], "@?") {
		return "(hidden)"
	}
	return strings.Join(values, ", ")
}

// JobNames are the readings that --focus and --only can name.
var JobNames = []string{"general", "security", "performance", "consistency", "tests"}

// Options lists every option, in the order of the help.
func Options() []Option {
	return []Option{
		{Name: "range", Placeholder: "RANGE", Input: true, Help: "commits to review: REV, A..B or A...B",
			value: text(func(s *Settings) *string { return &s.Range })},
		{Name: "staged", Help: "review the staged change",
			value: toggle(func(s *Settings) *bool { return &s.Staged })},
		{Name: "last", Placeholder: "N", Help: "review the last N commits",
			value: number(1, func(s *Settings) *int { return &s.Last })},
		{Name: "since", Placeholder: "DATE", Help: `review commits since yesterday, "2 weeks ago", 3d or 2026-12-01`,
			value: text(func(s *Settings) *string { return &s.Since })},
		{Name: "watch", Help: "keep running, and review each new commit",
			value: toggle(func(s *Settings) *bool { return &s.Watch })},
		{Name: "repo", Placeholder: "DIR", Input: true, Help: "the repository, or a folder in it",
			value: text(func(s *Settings) *string { return &s.Repo })},
		{Name: "config", Placeholder: "FILE", Input: true, Help: "the operator's config file, applied over the repository's",
			value: text(func(s *Settings) *string { return &s.ConfigFile })},

		{Name: "model", Placeholder: "MODEL", Input: true, File: AnyFile, Help: "a model alias or id (default sonnet)",
			value: text(func(s *Settings) *string { return &s.Model })},
		{Name: "provider", Placeholder: "NAME", Input: true, File: AnyFile, Help: "the API's format: anthropic or openai",
			value: choice([]string{"anthropic", "openai"}, func(s *Settings) *string { return &s.Provider })},
		{Name: "base-url", Placeholder: "URL", Input: true, File: OperatorFile, Help: "the API's address",
			value: text(func(s *Settings) *string { return &s.BaseURL })},
		{Name: "api-key-env", Placeholder: "NAME", Input: true, File: OperatorFile, Help: "the variable that holds the API key",
			value: text(func(s *Settings) *string { return &s.APIKeyEnv })},
		{Name: "api-key", Placeholder: "KEY", Input: true, Secret: true, Help: "the API key",
			value: text(func(s *Settings) *string { return &s.APIKey })},
		{Name: "token", Placeholder: "TOKEN", Input: true, Secret: true, Help: "the GitHub token for history, the ledger, uploads and comments",
			value: text(func(s *Settings) *string { return &s.Token })},
		{Name: "checks-only", Input: true, Help: "run the built-in checks and no model",
			value: toggle(func(s *Settings) *bool { return &s.ChecksOnly })},

		{Name: "focus", Placeholder: "A,B", Input: true, File: AnyFile, Help: "stress security, performance, consistency or tests",
			value: choices(JobNames, func(s *Settings) *[]string { return &s.Focus })},
		{Name: "only", Placeholder: "JOB,JOB", Input: true, Help: "run these jobs instead of the general one",
			value: choices(JobNames, func(s *Settings) *[]string { return &s.Only })},
		{Name: "ignore", Placeholder: "GLOB", Input: true, File: AnyFile, Help: "skip paths, written as in .gitignore",
			value: patterns(func(s *Settings) *[]string { return &s.Ignore })},
		{Name: "conventions", Placeholder: "RULE", Input: true, File: AnyFile, Help: "a project rule in words, or a file of them",
			value: list(splitLines, func(s *Settings) *[]string { return &s.Conventions })},
		{Name: "max-files", Placeholder: "N", Default: "1000", Input: true, File: AnyFile, Help: "most files to send to the model",
			value: number(1, func(s *Settings) *int { return &s.MaxFiles })},
		{Name: "max-tokens", Placeholder: "N", Default: "4000000", Input: true, File: AnyFile, Help: "most tokens to spend in a run",
			value: number(1, func(s *Settings) *int { return &s.MaxTokens })},
		{Name: "tool-rounds", Placeholder: "N", Default: "2", Input: true, File: AnyFile, Help: "most look-up rounds in a job",
			value: number(0, func(s *Settings) *int { return &s.ToolRounds })},
		{Name: "context-lines", Placeholder: "N", Default: "3", Input: true, File: AnyFile, Help: "least unchanged lines around each hunk",
			value: number(0, func(s *Settings) *int { return &s.ContextLines })},
		{Name: "job-size", Placeholder: "BYTES", Default: "60000", Input: true, File: AnyFile, Help: "most bytes of diff in one job",
			value: number(1000, func(s *Settings) *int { return &s.JobSize })},
		{Name: "timeout", Placeholder: "D", Default: "20m", Input: true, File: AnyFile, Help: "time limit of a run",
			value: duration(func(s *Settings) *time.Duration { return &s.Timeout })},
		{Name: "request-timeout", Placeholder: "D", Default: "5m", Input: true, File: AnyFile, Help: "time limit of one model request",
			value: duration(func(s *Settings) *time.Duration { return &s.RequestTimeout })},

		{Name: "output", Placeholder: "FORMAT", Default: "terminal", Help: "standard output: terminal, json, sarif, markdown or codequality",
			value: choice(report.Formats, func(s *Settings) *report.Format { return &s.Output })},
		{Name: "json", Placeholder: "FILE", Input: true, Help: "write the JSON report",
			value: text(func(s *Settings) *string { return &s.JSON })},
		{Name: "sarif", Placeholder: "FILE", Input: true, Help: "write a SARIF report",
			value: text(func(s *Settings) *string { return &s.SARIF })},
		{Name: "summary", Placeholder: "FILE", Input: true, Help: "write a Markdown summary",
			value: text(func(s *Settings) *string { return &s.Summary })},
		{Name: "codequality", Placeholder: "FILE", Input: true, Help: "write a GitLab Code Quality report",
			value: text(func(s *Settings) *string { return &s.CodeQuality })},
		{Name: "fail-on", Placeholder: "SEVERITY", Default: "critical", Input: true, File: AnyFile, Help: "exit 1 at critical, warning, suggestion or never",
			value: choice([]report.Severity{report.Critical, report.Warning, report.Suggestion, report.Never},
				func(s *Settings) *report.Severity { return &s.Gate.FailOn })},
		{Name: "fail-on-open", Input: true, File: AnyFile, Help: "count the ledger's open findings too",
			value: toggle(func(s *Settings) *bool { return &s.Gate.FailOnOpen })},
		{Name: "allow-incomplete", Input: true, Help: "exit 0 instead of 3, unless the key is missing or rejected",
			value: toggle(func(s *Settings) *bool { return &s.Gate.AllowIncomplete })},
		{Name: "upload-sarif", Input: true, Help: "send the findings to GitHub code scanning",
			value: toggle(func(s *Settings) *bool { return &s.UploadSARIF })},
		{Name: "comment", Input: true, Help: "keep one comment on the commit or pull request",
			value: toggle(func(s *Settings) *bool { return &s.Comment })},

		{Name: "analyzer", Placeholder: "COMMAND", Input: true, File: OperatorFile, fileKey: "analyzers", Help: "run a command that prints SARIF (not sandboxed)",
			value: list(splitLines, func(s *Settings) *[]string { return &s.Analyzers })},
		{Name: "include-sarif", Placeholder: "FILE", Input: true, Help: "add another tool's results on the changed lines",
			value: list(splitCommas, func(s *Settings) *[]string { return &s.IncludeSARIF })},
		{Name: "state-dir", Placeholder: "DIR", Input: true, Help: "keep the ledger in this folder",
			value: text(func(s *Settings) *string { return &s.StateDir })},
		{Name: "state-ref", Input: true, Help: "keep the ledger under refs/mcp-review/ on the remote",
			value: toggle(func(s *Settings) *bool { return &s.StateRef })},
		{Name: "no-cache", Input: true, File: AnyFile, Help: "neither read nor store cached answers",
			value: toggle(func(s *Settings) *bool { return &s.NoCache })},
		{Name: "transport", Placeholder: "KIND", Default: "inprocess", Help: "run the tool servers inprocess or over stdio",
			value: choice([]string{"inprocess", "stdio"}, func(s *Settings) *string { return &s.Transport })},
		{Name: "dry-run", Help: "show the plan and its cost, and make no request",
			value: toggle(func(s *Settings) *bool { return &s.DryRun })},
		{Name: "verbose", Input: true, Help: "show times, rounds and tokens; with --dry-run, the prompts",
			value: toggle(func(s *Settings) *bool { return &s.Verbose })},
	}
}
