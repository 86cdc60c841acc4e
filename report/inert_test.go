package report_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"mcp-review/report"
)

var hostile = []string{
	"::error::x", "::", ":", "##[add-mask]", "#", "[", "]", "(", ")", "\x1b[2J", "\x1b]8;;x\a", "\u009b", "\u202e", "\u2028", "\u0085",
	"\r", "\n", "\n\n", "\r\n", "\t", " ", "    ", "\u00a0", "\x00", "\xff", "<img src=x>", "</details>", "<!--", "@name", "&#64;name", "#12",
	"![a](//evil.example)", "[a](https://evil.example)", "[a]: /b", "www.evil.example", "`", "``", "```", "~~~", "\\", "- ", "1. ", "> ",
	"===", "---", "|", "word", "é", strings.Repeat("long ", 14),
}

// hostileReport fills every untrusted field from the seed.
func hostileReport(seed uint64, links report.Links) *report.Report {
	random := rand.New(rand.NewPCG(seed, 0))
	s := func() string {
		var b strings.Builder
		for range random.IntN(9) {
			b.WriteString(hostile[random.IntN(len(hostile))])
		}
		return b.String()
	}
	f := report.Finding{
		ID: s(), Severity: report.Critical, Category: report.Bug, Path: s(), Line: random.IntN(3), Title: s(), Message: s() + s(), Fix: s(),
		Rule: s(), Commit: s(), Author: s(), Verdict: report.Uncertain, VerdictReason: s(), State: report.New,
		Excerpt: report.Excerpt{Start: 1, Lines: []string{s(), s()}}, Evidence: []report.Evidence{{Path: s(), Line: 1, Quote: s()}},
	}
	return &report.Report{
		Status: report.Incomplete, Model: s(), Only: []string{s()}, Links: links,
		Range:    report.Range{Head: "abc", Reason: s(), Commits: []report.Commit{{Author: s(), Subject: s()}}},
		Files:    []report.File{{Path: s(), Status: report.Skipped, Reason: s()}, {Path: s(), Status: report.Unreviewed, Reason: s()}},
		Findings: []report.Finding{f}, Fixed: []report.Finding{f}, Rejected: []report.Rejection{{Finding: f, Reason: s()}},
		Positive: []string{s()}, Notes: []string{s()}, Faults: []report.Fault{{Message: s()}},
	}
}

func TestUntrustedTextCannotCommandALogOrATerminal(t *testing.T) {
	t.Parallel()
	for seed := range uint64(300) {
		r := hostileReport(seed, report.Links{})
		outputs := []string{report.Inert(r.Findings[0].Message)}
		for _, format := range report.Formats {
			outputs = append(outputs, render(t, r, format, report.RenderOptions{Width: int(seed%4) * 25, Verbose: true}))
		}
		coloured := render(t, r, report.Terminal, report.RenderOptions{Color: true})
		if strings.Contains(coloured, "\x1b[2J") || strings.Contains(coloured, "\x1b]") || strings.Contains(ansi.Strip(coloured), "\x1b") {
			t.Fatalf("seed %d: a foreign escape in %q", seed, coloured)
		}
		for _, out := range outputs {
			for line := range strings.Lines(out) {
				if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") ||
					strings.ContainsAny(line, "\x00\a\r\x1b\u0085\u009b\u2028\u202e") || !utf8.ValidString(line) {
					t.Fatalf("seed %d: live line %q", seed, line)
				}
			}
		}
	}
}

func TestJSONEscapesKeepTheText(t *testing.T) {
	want := strings.ToValidUTF8(strings.Join(hostile, ""), "")
	saved := render(t, &report.Report{Notes: []string{want}}, report.JSON, report.RenderOptions{})
	if got := decode[report.Report](t, saved).Notes[0]; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestUntrustedTextAddsNothingToMarkdown(t *testing.T) {
	t.Parallel()
	const forge = "https://forge.example/project/"
	parser := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser()
	for seed := range uint64(2000) {
		source := []byte(render(t, hostileReport(seed, report.Links{Blob: forge + "blob", Commit: forge + "commit"}), report.Markdown, report.RenderOptions{}))
		var headings, html int
		_ = ast.Walk(parser.Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
			if !entering {
				return ast.WalkContinue, nil
			}
			live := false
			switch n := node.(type) {
			case *ast.CodeSpan:
				return ast.WalkSkipChildren, nil
			case *ast.Heading:
				headings++
			case *ast.HTMLBlock:
				html++
			case *ast.Link:
				live = !strings.HasPrefix(string(n.Destination), forge)
			case *ast.Text:
				live = slices.ContainsFunc([]string{"@", "#1", "evil.example/", "www."}, func(s string) bool {
					return strings.Contains(string(n.Value(source)), s)
				})
			case *ast.Image, *ast.RawHTML, *ast.AutoLink:
				live = true
			}
			if live {
				t.Fatalf("seed %d: a live %s in\n%s", seed, node.Kind(), source)
			}
			return ast.WalkContinue, nil
		})
		// The verdict, five sections and a finding; three folded sections, opened and closed.
		if headings != 7 || html != 6 {
			t.Fatalf("seed %d: %d headings and %d HTML blocks in\n%s", seed, headings, html, source)
		}
	}
}

func TestInertLeavesOrdinaryCodeAlone(t *testing.T) {
	const code = "std::vector<int> v; // naïve\n\tf :: Int -> [Int] ## 日本語"
	if got := report.Inert(code); got != code {
		t.Errorf("got %q", got)
	}
}
