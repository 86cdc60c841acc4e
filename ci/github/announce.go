package github

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sethvargo/go-githubactions"

	"mcp-review/report"
)

// The runner's limits. It drops what exceeds them.
const (
	maxAnnotationsPerLevel = 10
	maxAnnotationBytes     = 4000
	maxTitleBytes          = 255
	maxSummaryBytes        = 1<<20 - 1<<10
)

// Paths are the report files that the run wrote. Any may be empty.
type Paths struct{ JSON, SARIF, Summary, CodeQuality string }

// Output is one output of the action.
type Output struct{ Name, Value string }

// Announce writes annotations to log, and the job summary and the outputs to the runner's files.
func (j *Job) Announce(log io.Writer, r *report.Report, paths Paths) error {
	_, err := io.WriteString(log, annotations(r))
	return errors.Join(err, j.writeSummary(r), j.writeOutputs(r, paths))
}

func annotations(r *report.Report) string {
	var b strings.Builder
	used := map[string]int{}
	annotate := func(level, title, message string, properties githubactions.CommandProperties) {
		if used[level]++; used[level] > maxAnnotationsPerLevel {
			return
		}
		properties["title"] = report.Clip(report.Inert(title), maxTitleBytes)
		command := githubactions.Command{Name: level, Properties: properties, Message: report.Clip(report.Inert(message), maxAnnotationBytes)}
		b.WriteString(command.String() + "\n")
	}
	// What the run could not do goes first, so that findings cannot crowd it out.
	if problems := r.Problems(); len(problems) > 0 {
		level := "error"
		if r.ExitCode() == report.ExitPassed {
			level = "warning"
		}
		annotate(level, "mcp-review: incomplete", strings.Join(problems, "\n"), githubactions.CommandProperties{})
	}
	if notices := slices.Concat(r.Caveats(), r.Notes); len(notices) > 0 {
		annotate("warning", "mcp-review", strings.Join(notices, "\n"), githubactions.CommandProperties{})
	}
	sorted := report.Report{Findings: slices.Clone(r.Findings)}
	sorted.Sort()
	for _, f := range sorted.Findings {
		properties := githubactions.CommandProperties{"file": report.Inert(f.Path)}
		if f.Line > 0 {
			start, end := f.Span()
			properties["line"], properties["endLine"] = strconv.Itoa(start), strconv.Itoa(end)
		}
		annotate(annotationLevel(f, r.Gate), f.Heading(), f.Explanation(), properties)
	}
	return b.String()
}

func annotationLevel(f report.Finding, gate report.Gate) string {
	switch {
	case f.State == report.Open && !gate.Trips(f):
		return "notice"
	case f.Severity == report.Critical:
		return "error"
	case f.Severity == report.Warning:
		return "warning"
	}
	return "notice"
}

func (j *Job) writeSummary(r *report.Report) error {
	room := maxSummaryBytes
	// The limit is on the step's whole file, which a script may have written to already.
	if info, err := os.Stat(j.context.StepSummary); err == nil {
		room = max(room-int(info.Size()), 1)
	}
	var summary strings.Builder
	if err := report.Render(&summary, r, report.Markdown, report.RenderOptions{MaxBytes: room}); err != nil {
		return err
	}
	return appendToRunnerFile("GITHUB_STEP_SUMMARY", summary.String())
}

// Outputs lists the action's outputs for a report.
func Outputs(r *report.Report, paths Paths) []Output {
	c := r.Count()
	return []Output{
		{"status", string(r.Status)},
		{"exit-code", strconv.Itoa(r.ExitCode())},
		{"findings", strconv.Itoa(c.New())},
		{"critical", strconv.Itoa(c.Critical)},
		{"warnings", strconv.Itoa(c.Warnings)},
		{"suggestions", strconv.Itoa(c.Suggestions)},
		{"open", strconv.Itoa(c.Open)},
		{"fixed", strconv.Itoa(c.Fixed)},
		{"base", r.Range.Base},
		{"head", r.Range.Head},
		{"json", paths.JSON},
		{"sarif", paths.SARIF},
		{"summary", paths.Summary},
		{"codequality", paths.CodeQuality},
	}
}

func (j *Job) writeOutputs(r *report.Report, paths Paths) error {
	for _, path := range []*string{&paths.JSON, &paths.SARIF, &paths.Summary, &paths.CodeQuality} {
		// Later steps see the workspace at another place than this container does.
		if inside, err := filepath.Rel(j.Event.Workspace, *path); err == nil && filepath.IsAbs(*path) && filepath.IsLocal(inside) {
			*path = inside
		}
	}
	var b strings.Builder
	for _, output := range Outputs(r, paths) {
		if strings.ContainsAny(output.Value, "\r\n") {
			// The library's delimiter is fixed, so a value could hold it and set other outputs.
			delimiter := rand.Text()
			fmt.Fprintf(&b, "%s<<%s\n%s\n%s\n", output.Name, delimiter, output.Value, delimiter)
		} else {
			fmt.Fprintf(&b, "%s=%s\n", output.Name, output.Value)
		}
	}
	return appendToRunnerFile("GITHUB_OUTPUT", b.String())
}

// appendToRunnerFile does nothing on a runner that lacks the feature.
func appendToRunnerFile(variable, text string) error {
	path := os.Getenv(variable)
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err == nil {
		_, err = file.WriteString(text)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("writing to %s: %w", variable, err)
	}
	return nil
}
