package github_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcp-review/ci/github"
	"mcp-review/report"
)

// detect runs Detect with these variables and none of the machine's own.
func detect(t *testing.T, name, eventPath string, variables ...string) (*github.Job, error) {
	t.Helper()
	for _, variable := range os.Environ() {
		if key, _, _ := strings.Cut(variable, "="); strings.HasPrefix(key, "GITHUB_") {
			t.Setenv(key, "")
		}
	}
	for _, variable := range append(variables, "GITHUB_ACTIONS=true", "GITHUB_EVENT_NAME="+name, "GITHUB_EVENT_PATH="+eventPath, "GITHUB_SHA=c0ffee") {
		key, value, _ := strings.Cut(variable, "=")
		t.Setenv(key, value)
	}
	return github.Detect("token")
}

func write(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAnnouncementsStayWithinTheRunnersLimits(t *testing.T) {
	summary := write(t, strings.Repeat("An earlier line.\n", 5000))
	job, err := detect(t, "schedule", write(t, "{}"), "GITHUB_STEP_SUMMARY="+summary)
	if err != nil {
		t.Fatal(err)
	}
	r := &report.Report{Status: report.Incomplete, Faults: []report.Fault{{Message: "the provider is down"}}, Notes: []string{"a note"}}
	r.Findings = []report.Finding{{Severity: report.Critical, State: report.Open, Path: "old.go", Title: "Known"}}
	for i := range 600 {
		severity := []report.Severity{report.Suggestion, report.Warning, report.Critical}[i%3]
		r.Findings = append(r.Findings, report.Finding{
			Severity: severity, State: report.New, Path: "a.go", Line: i + 1, Title: fmt.Sprint(severity, i), Message: strings.Repeat("é", 4000),
		})
	}
	var log strings.Builder
	if err := job.Announce(&log, r, github.Paths{}); err != nil {
		t.Fatal(err)
	}

	levels := map[string]int{}
	for line := range strings.Lines(log.String()) {
		levels[strings.Fields(line)[0]]++
		if _, message, _ := strings.Cut(line[2:], "::"); len(message) > 4096 {
			t.Errorf("a message of %d bytes", len(message))
		}
	}
	if fmt.Sprint(levels) != "map[::error:10 ::notice:10 ::warning:10]" {
		t.Errorf("annotations: %v", levels)
	}
	for _, want := range []string{"the provider is down", "a note", "::notice file=old.go,title=Known (still open)::"} {
		if !strings.Contains(log.String(), want) {
			t.Errorf("no annotation holds %q", want)
		}
	}
	if strings.LastIndex(log.String(), "title=critical") > strings.Index(log.String(), "title=warning") {
		t.Error("a warning comes before a critical finding")
	}

	written, err := os.ReadFile(summary)
	if err != nil || len(written) >= 1<<20 || len(written) < 1<<19 || !strings.Contains(string(written), "more left out") {
		t.Errorf("a summary of %d bytes, %v", len(written), err)
	}
}

func TestAnnounceReportsAFileItCannotWrite(t *testing.T) {
	job, err := detect(t, "schedule", write(t, "{}"), "GITHUB_OUTPUT="+t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	if err := job.Announce(&strings.Builder{}, &report.Report{}, github.Paths{}); err == nil || !strings.Contains(err.Error(), "GITHUB_OUTPUT") {
		t.Errorf("got %v", err)
	}
}
