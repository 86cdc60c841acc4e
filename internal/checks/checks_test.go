package checks

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcp-review/internal/secrets"
	"mcp-review/internal/snapshot"
	"mcp-review/internal/testkit/gitrepo"
	"mcp-review/report"
)

type files = map[string]string

func snapshotOf(t *testing.T, repo *gitrepo.Repo, spec string) *snapshot.Snapshot {
	t.Helper()
	opened, err := snapshot.Open(repo.Dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = opened.Close() })
	changed, err := opened.ParseRange(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	snap, err := opened.Snapshot(t.Context(), changed, secrets.New().Mask)
	if err != nil {
		t.Fatal(err)
	}
	return snap
}

func check(t *testing.T, repo *gitrepo.Repo, spec string) ([]report.Finding, []report.Fault) {
	t.Helper()
	return Run(t.Context(), snapshotOf(t, repo, spec), secrets.New(), func(path string) bool { return path == "ignored.txt" })
}

func summaries(findings []report.Finding, path string) string {
	var all []string
	for _, f := range findings {
		if f.Path == path {
			all = append(all, fmt.Sprint(f.Severity, " ", f.Rule, " ", f.Line))
		}
	}
	return strings.Join(all, "; ")
}

func token(seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 1))
	return fmt.Sprintf("ghp_%016x%016xWxYz", random.Uint64(), random.Uint64())
}

func key(seed uint64) string {
	line := token(seed)[4:] + token(seed + 100)[4:] + "\n"
	return "-----BEGIN " + "PRIVATE KEY-----\n" + line + line + "-----END " + "PRIVATE KEY-----\n"
}

func TestEdits(t *testing.T) {
	t.Parallel()
	opening, middle, closing := strings.Repeat("<", 7)+" HEAD\n", strings.Repeat("=", 7)+"\n", strings.Repeat(">", 7)+" topic\n"
	conflict := opening + "a\n" + middle + "b\n" + closing
	bomb := "a0: &a0 [x, x]\n"
	for i := range 60 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
	}
	cases := map[string]struct{ before, after, want string }{
		"conflict.go":       {"x\n", "x\n" + conflict, "critical conflict-marker 2"},
		"conflict-crlf.c":   {"", strings.ReplaceAll(conflict, "\n", "\r\n"), "critical conflict-marker 1"},
		"conflict.md":       {"", conflict, "critical conflict-marker 1"},
		"leftover.py":       {"x\n", "x\n" + closing, "critical conflict-marker 2"},
		"old-conflict.go":   {conflict, conflict + "y\n", ""},
		"tutorial.md":       {"", "```\n" + conflict + "```\n", "warning conflict-marker 2"},
		"heading.rst":       {"", "Heading\n" + middle, ""},
		"testdata/merge.go": {"", conflict, "warning conflict-marker 1"},
		"ignored.txt":       {"", conflict + token(1), ""},

		"broken.json":           {"{}", "{\n\"a\": 1\n\"b\": 2\n}", "critical invalid-json 3"},
		"comma.JSON":            {"[1]", "[1,\n]", "critical invalid-json 2"},
		"emptied.json":          {"[1]", "\n", "critical invalid-json 1"},
		"new.json":              {"", "{", ""},
		"never-parsed.json":     {"{", "{{", ""},
		"bom.json":              {"{}", "\uFEFF{\"a\": 1,\r\n\"a\": 2}", ""},
		"tsconfig.app.json":     {"{}", "{\n// why\n\"a\": [1,],\n}", ""},
		"tsconfig.json":         {"{ // why\n}", "{ // why\n", "critical invalid-json 1"},
		"commented.json":        {"{}", "{ /* why */ }", "warning invalid-json 1"},
		"package.json":          {"{}", "{ /* why */ }", "critical invalid-json 1"},
		"had-comments.json":     {"{ /* a */ }", "{ /* b */ \"a\": 1, }", ""},
		"had-comments-bad.json": {"{ /* a */ }", "{ /* b */ \"a\" 1 }", "critical invalid-json 1"},
		"template.json":         {"{}", `{"a": {{ count }}}`, ""},
		"broken.yml":            {"a: 1\n", "a: 1\n---\nb: c: d\n", "critical invalid-yaml 3"},
		"alias.yml":             {"a: 1\n", "a: 1\nb: *gone\n", "critical invalid-yaml 2"},
		"workflow.yml":          {"a: ${{ b }}\n", "a: ${{ b }}\n  c: d\n", "critical invalid-yaml 2"},
		"liberal.yaml":          {"a: 1\n", "%YAML 1.2\n---\na: !Ref x\na: 2\n---\n- b\n", ""},
		"chart.yaml":            {"a: 1\n", "{{- if .On }}\na: {{ .A }}-x\n{{- end }}\n", ""},
		"bomb.yaml":             {"a: 1\n", bomb, ""},

		"trojan.js":       {"", "/*\u202E } \u2066if (admin)\u2069 \u2066 admins only */\n", "critical bidi-control 1"},
		"disguised.js":    {"", "x = \"\u05D0\u202E ;nimda\u202C\"\n", "critical bidi-control 1"},
		"unclosed.py":     {"", "x = 'a\u2067' ;return\n", "critical bidi-control 1"},
		"hebrew.go":       {"", "s := \"\u202B\u05E9\u05DC\u05D5\u05DD\u202C \u200F\"\n", ""},
		"arabic.go":       {"", "s := \"\u202B\u0645\u0631\u062D\u0628\u0627\"\n", "warning bidi-control 1"},
		"locales/ar.json": {"", "{\"a\": \"\u2068{name}\u2069\"}\n", ""},
		"old-bidi.js":     {"'\u202Ea'\n", "'\u202Ea'\nb\n", ""},

		"two.py":            {"", token(2) + "\n" + token(3) + " # gitleaks:allow\n" + token(2), "critical secret/github-pat 1; critical secret/github-pat 2"},
		"generic.py":        {"", "password = '" + token(4)[4:] + "'\n", "warning secret/generic-api-key 1"},
		"kept.py":           {token(5) + "\n", "a\n  " + token(5) + "\n", ""},
		"moved-from.py":     {token(6) + "\n", "b\n", ""},
		"moved-to.py":       {"c\n", token(6) + "\n", ""},
		"unchanged.py":      {token(7), token(7), ""},
		"copied.py":         {"d\n", token(7) + "\n", ""},
		"node_modules/a.js": {"", token(8), "warning secret/github-pat 1"},
		"deploy/id_rsa":     {"", key(9), "critical secret/private-key 1"},
		"tls_test.go":       {"", key(10) + token(11), "warning secret/private-key 1; critical secret/github-pat 5"},
		"client.p12":        {"", "\x00\x01", "warning secret/pkcs12-file 0"},
	}
	before, after := files{}, files{}
	for path, c := range cases {
		if after[path] = c.after; c.before != "" {
			before[path] = c.before
		}
	}
	repo := gitrepo.New(t)
	repo.Commit("before", before)
	repo.Commit("after", after)
	findings, faults := check(t, repo, "HEAD")
	for path, c := range cases {
		if got := summaries(findings, path); got != c.want {
			t.Errorf("%s: got %q, want %q", path, got, c.want)
		}
	}
	if len(faults) > 0 || strings.Contains(fmt.Sprint(findings), "ghp_") {
		t.Errorf("faults %v, findings %v", faults, findings)
	}

	unfixed := snapshotOf(t, repo, "HEAD")
	for path := range after {
		after[path] = "{}\n"
	}
	repo.Commit("fix", after)
	fixed := snapshotOf(t, repo, "HEAD")
	for _, f := range findings {
		if holds, err := Holds(unfixed, secrets.New(), f); !holds || err != nil {
			t.Errorf("%s in %s does not hold before its fix: %v", f.Rule, f.Path, err)
		}
		if holds, err := Holds(fixed, secrets.New(), f); holds != (f.Line == 0) || err != nil {
			t.Errorf("%s in %s after its fix: %v, %v", f.Rule, f.Path, holds, err)
		}
	}
}

func TestSecretsRemovedWithinTheRange(t *testing.T) {
	t.Parallel()
	repo := gitrepo.New(t)
	base := repo.Commit("base", files{"a.py": "a\n"})
	repo.Git("checkout", "-qb", "topic")
	added := repo.Commit("add", files{"gone.py": token(1) + "\n" + token(2) + "\n"})
	repo.Remove("gone.py")
	repo.Commit("remove", nil)
	repo.Git("checkout", "-q", "main")
	repo.Commit("other", files{"a.py": "b\n"})
	repo.Git("merge", "-q", "--no-edit", "topic")

	findings, faults := check(t, repo, base+"..HEAD")
	want := "critical secret/github-pat 0; critical secret/github-pat 0"
	if got := summaries(findings, "gone.py"); got != want || len(faults) > 0 ||
		slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Commit != added }) {
		t.Errorf("got %v, %v", findings, faults)
	}
}

func TestAVersionThatCannotBeReadIsAFault(t *testing.T) {
	t.Parallel()
	repo := gitrepo.New(t)
	base := repo.Commit("base", files{"a.py": "a\n"})
	repo.Commit("add", files{"a.py": "b\n"})
	blob := strings.TrimSpace(repo.Git("rev-parse", "HEAD:a.py"))
	repo.Commit("replace", files{"a.py": "c\n"})
	if err := os.Remove(filepath.Join(repo.Dir, ".git", "objects", blob[:2], blob[2:])); err != nil {
		t.Fatal(err)
	}
	if _, faults := check(t, repo, base+"..HEAD"); len(faults) != 1 || !strings.Contains(faults[0].Message, "a.py") {
		t.Errorf("got %v", faults)
	}
}
