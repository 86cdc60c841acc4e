package report_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"mcp-review/internal/testkit"
	"mcp-review/report"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func sample(t testing.TB) *report.Report {
	t.Helper()
	saved, err := os.ReadFile("testdata/report.json")
	if err != nil {
		t.Fatal(err)
	}
	r, err := report.Load(strings.NewReader(string(saved)))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

type failer interface{ Fatal(...any) }

func render(t failer, r *report.Report, format report.Format, o report.RenderOptions) string {
	var out strings.Builder
	if err := report.Render(&out, r, format, o); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func decode[T any](t failer, text string) (value T) {
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err, text)
	}
	return value
}

func TestFormatsForPeopleMatchGoldenFiles(t *testing.T) {
	for path, got := range map[string]string{
		"testdata/terminal.txt": render(t, sample(t), report.Terminal, report.RenderOptions{Width: 80, Verbose: true}),
		"testdata/summary.md":   render(t, sample(t), report.Markdown, report.RenderOptions{}),
	} {
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, _ := os.ReadFile(path); string(want) != got {
			t.Errorf("%s differs; if that is intended, run go test ./report -update\n%s", path, got)
		}
	}
}

func TestTerminalFitsItsWidthAndColourChangesNoText(t *testing.T) {
	for _, width := range []int{40, 61, 80, 140} {
		plain := render(t, sample(t), report.Terminal, report.RenderOptions{Width: width, Verbose: true})
		coloured := render(t, sample(t), report.Terminal, report.RenderOptions{Width: width, Verbose: true, Color: true})
		if coloured == plain || ansi.Strip(coloured) != plain {
			t.Errorf("width %d: colour should add escapes and nothing else\n%s\n%s", width, coloured, plain)
		}
		for line := range strings.SplitSeq(plain, "\n") {
			if ansi.StringWidth(line) > width {
				t.Errorf("wider than %d: %q", width, line)
			}
		}
	}
}

func TestEveryFormatSaysWhatTheRunLeftOut(t *testing.T) {
	r := sample(t)
	r.Mode, r.Only, r.Status = report.ChecksOnly, []string{"security"}, report.Incomplete
	r.Findings[0].Verdict = report.Missing
	r.Faults = []report.Fault{{Kind: report.FaultProvider, Message: "overloaded"}, {Kind: report.FaultProvider, Message: "overloaded"}}
	for _, format := range []report.Format{report.Terminal, report.Markdown, report.SARIF, report.CodeQuality} {
		out := render(t, r, format, report.RenderOptions{})
		for _, want := range []string{
			"no model read the change", "only security", "incomplete", "1 unverified finding",
			"overloaded (2 times)", "old rules applied", "billing/tax rates.go", "still open",
		} {
			if !strings.Contains(out, want) {
				t.Errorf("%s does not say %q", format, want)
			}
		}
	}
}

func TestHeadlineFollowsTheExitCode(t *testing.T) {
	critical := report.Finding{Severity: report.Critical, State: report.New}
	open := report.Finding{Severity: report.Critical, State: report.Open}
	for want, r := range map[string]report.Report{
		"Review passed: no findings":                   {Status: report.Complete},
		"Checks passed: no findings":                   {Status: report.Complete, Mode: report.ChecksOnly},
		"Review incomplete: no findings":               {Status: report.Incomplete, Gate: report.Gate{AllowIncomplete: true}},
		"Review failed: 1 critical":                    {Status: report.Incomplete, Findings: []report.Finding{critical}},
		"Nothing to review; 1 still open":              {Status: report.Empty, Findings: []report.Finding{open}},
		"Review failed: no new findings; 1 still open": {Status: report.Empty, Findings: []report.Finding{open}, Gate: report.Gate{FailOnOpen: true}},
		"Review passed: no new findings; 1 fixed":      {Status: report.Complete, Fixed: []report.Finding{open}},
	} {
		if got := r.Headline(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestFilesWithOneReasonShareALine(t *testing.T) {
	r := &report.Report{Mode: report.ChecksOnly, Files: []report.File{{Path: "read.go", Status: report.Skipped, Reason: report.ChecksOnlyReason}}}
	for i := range 10 {
		r.Files = append(r.Files, report.File{Path: fmt.Sprint(i), Status: report.Skipped, Reason: "binary"})
	}
	out := render(t, r, report.Terminal, report.RenderOptions{})
	if !strings.Contains(out, "Skipped\n  - 0, 1, 2, 3, 4, 5, 6, 7 and 2 more: binary\n\n") || !strings.Contains(out, "1 file checked, 10 skipped") {
		t.Error(out)
	}
	if out := render(t, r, report.Terminal, report.RenderOptions{Verbose: true}); !strings.Contains(out, "8, 9: binary") {
		t.Error(out)
	}
}

func TestUnknownPricesAreNotShownAsFree(t *testing.T) {
	r := sample(t)
	r.Usage.Cost = nil
	if out := render(t, r, report.Terminal, report.RenderOptions{}); !strings.Contains(out, "cost unknown") {
		t.Error(out)
	}
}

func TestMarkdownIsCutBetweenEntries(t *testing.T) {
	r := sample(t)
	for i := range 400 {
		f := r.Findings[0]
		f.Severity, f.Title = report.Warning, fmt.Sprint("Filler ", i)
		r.Findings = append([]report.Finding{f}, r.Findings...)
		r.Files = append(r.Files, report.File{Path: fmt.Sprint("vendor/", i), Status: report.Skipped, Reason: "vendored"})
	}
	for _, limit := range []int{12_000, 64_000} {
		out := render(t, r, report.Markdown, report.RenderOptions{MaxBytes: limit})
		if len(out) > limit || len(out) < limit/2 {
			t.Errorf("%d bytes for a limit of %d", len(out), limit)
		}
		for _, want := range []string{"## Review failed", "The last page panics", "more left out", "billing/tax rates.go", "$0.03"} {
			if !strings.Contains(out, want) {
				t.Errorf("limit %d: %q was cut", limit, want)
			}
		}
		if strings.Count(out, "```")%2 != 0 || strings.Count(out, "<details>") != strings.Count(out, "</details>") {
			t.Errorf("limit %d: a block is left open", limit)
		}
	}
}

func TestJSONMeetsItsSchemaAndLoadsAgain(t *testing.T) {
	schema := filepath.Join(testkit.Root(), "docs", "report.schema.json")
	saved := render(t, sample(t), report.JSON, report.RenderOptions{})
	testkit.Validate(t, schema, []byte(saved))
	loaded, err := report.Load(strings.NewReader("\ufeff" + strings.ReplaceAll(saved, "\n", "\r\n")))
	if err != nil || !reflect.DeepEqual(loaded, sample(t)) {
		t.Errorf("the report changed on the way: %v", err)
	}

	bare := &report.Report{Status: report.Empty, Confidence: report.High, Mode: report.ChecksOnly, Gate: report.Gate{FailOn: report.Never}}
	bare.Findings = []report.Finding{{Severity: report.Warning, Category: report.Bug, Source: report.FromCheck, State: report.New}}
	testkit.Validate(t, schema, []byte(render(t, bare, report.JSON, report.RenderOptions{})))
}

func TestSchemaNamesEveryField(t *testing.T) {
	schema, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", "report.schema.json"))
	if err != nil {
		t.Fatal(err)
	}
	var walk func(reflect.Type)
	walk = func(typ reflect.Type) {
		if typ.Kind() == reflect.Slice {
			typ = typ.Elem()
		}
		if typ.Kind() != reflect.Struct {
			return
		}
		for field := range typ.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name != "" && name != "-" && !strings.Contains(string(schema), `"`+name+`": {`) {
				t.Errorf("docs/report.schema.json lacks %s.%s", typ.Name(), name)
			}
			walk(field.Type)
		}
	}
	walk(reflect.TypeFor[report.Report]())
}

func TestLoadRefusesWhatItCannotJudge(t *testing.T) {
	for input, want := range map[string]string{
		``:                                "not a report",
		`[]`:                              "not a report",
		`{"version":"2.1.0","runs":[]}`:   "not a report",
		`{"version":1,"status":"comp`:     "not a report",
		`{"version":1}`:                   "unknown status",
		`{"version":2,"findings":"many"}`: "newer mcp-review",
		`{"version":1,"status":"complete","findings":[{"severity":"high"}]}`: "unknown severity",
	} {
		if _, err := report.Load(strings.NewReader(input)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", input, err, want)
		}
	}
}
