package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"mcp-review/internal/testkit/gitrepo"
	"mcp-review/internal/testkit/modelstub"
	"mcp-review/report"
)

var mergeConflict = strings.Repeat("<", 7) + " HEAD\na\n" + strings.Repeat("=", 7) + "\nb\n" + strings.Repeat(">", 7) + " topic\n"

func madeUpToken(seed string) string {
	return fmt.Sprintf("ghp_%x", sha256.Sum256([]byte(seed)))[:32] + "ZyXwVuTs"
}

func rulesAndPlaces(findings []report.Finding) []string {
	var all []string
	for _, f := range findings {
		all = append(all, fmt.Sprintf("%s %s %s:%d", f.Severity, f.Rule, f.Path, f.Line))
	}
	slices.Sort(all)
	return all
}

func TestEachCheckFailsTheBuild(t *testing.T) {
	t.Parallel()
	repo := gitrepo.New(t)
	base := repo.Commit("Start", map[string]string{"a.json": "{}\n", "a.yml": "a: 1\n"})
	leaked := repo.Commit("Leak", map[string]string{"old.py": madeUpToken("a") + "\n" + madeUpToken("b") + "\n"})
	repo.Remove("old.py")
	repo.Commit("Break", map[string]string{
		"a.json": "{,}\n", "a.yml": "a: b: c\n", "a.c": mergeConflict, "a.js": "// \u202E admin\n",
		"new.py": "\nx = '" + madeUpToken("c") + "' # gitleaks:allow\n",
	})
	got := run(t, repo.Dir, nil, base+"..HEAD", "--checks-only", "--output", "json").exits(t, 1).report(t)
	want := []string{
		"critical bidi-control a.js:1", "critical conflict-marker a.c:1", "critical invalid-json a.json:1", "critical invalid-yaml a.yml:1",
		"critical secret/github-pat new.py:2", "critical secret/github-pat old.py:0", "critical secret/github-pat old.py:0",
	}
	if !slices.Equal(rulesAndPlaces(got.Findings), want) {
		t.Errorf("got %q", rulesAndPlaces(got.Findings))
	}
	ids := map[string]bool{}
	for _, f := range got.Findings {
		if ids[f.ID] || (f.Path == "old.py" && f.Commit != leaked) {
			t.Errorf("a repeated id or the wrong commit: %+v", f)
		}
		ids[f.ID] = true
	}
}

func TestDismissingOneSecretDoesNotCoverAnother(t *testing.T) {
	t.Parallel()
	repo := gitrepo.New(t)
	stage := func(seed string) result {
		repo.Write("a.py", "token = '"+madeUpToken(seed)+"'\n")
		repo.Git("add", "a.py")
		return run(t, repo.Dir, nil, "--staged", "--checks-only", "--output", "json")
	}
	id := stage("sample").exits(t, 1).report(t).Findings[0].ID
	run(t, repo.Dir, nil, "dismiss", id, "--reason", "a sample").exits(t, 0)
	stage("sample").exits(t, 0)
	stage("real").exits(t, 1)
}

func TestNoSecretLeavesTheRepository(t *testing.T) {
	t.Parallel()
	repo := gitrepo.New(t)
	repo.Commit("Start", map[string]string{
		"settings.py": "TOKEN = '" + madeUpToken("unchanged") + "'\n",
		"AGENTS.md":   "Deploy with " + madeUpToken("instructions") + "\n",
		"app.py":      "old = '" + madeUpToken("removed") + "'\n",
	})
	repo.Commit("Use "+madeUpToken("message"), map[string]string{
		"app.py": "from settings import TOKEN\nnew = '" + madeUpToken("added") + "'\nprint(TOKEN)\n",
	})
	reviewer := modelstub.Reviewer(modelstub.Finding{Path: "app.py", Line: 3, Quote: "print(TOKEN)"})
	calls := []modelstub.Call{
		{Name: "read_file", Arguments: `{"path":"settings.py"}`},
		{Name: "read_file", Arguments: `{"path":"app.py","side":"base"}`},
		{Name: "find_similar_patterns", Arguments: `{"pattern":"TOKEN"}`},
		{Name: "get_commit_messages", Arguments: `{}`},
		{Name: "get_blame", Arguments: `{"path":"app.py"}`},
		{Name: "get_diff", Arguments: `{}`},
	}
	stub := modelstub.Start(t, func(r modelstub.Request) modelstub.Reply {
		if r.Round == 0 {
			return modelstub.Reply{Calls: calls}
		}
		return reviewer(r)
	})
	out := home(t)
	ran := run(t, repo.Dir, stub.Env(), "--verbose", "--json", out+"/r.json", "--sarif", out+"/r.sarif", "--summary", out+"/r.md", "--codequality", out+"/q.json").exits(t, 1)
	seen := map[string]string{"output": ran.Stdout + ran.Stderr, "prepare": run(t, repo.Dir, nil, "external", "prepare", "HEAD").Stdout}
	for i, request := range stub.Requests() {
		seen[fmt.Sprint("request ", i)] = string(request.Body)
		for j, result := range request.ToolResults {
			if !strings.Contains(result, "[REDACTED]") {
				t.Errorf("%s did not reach a secret, so it proves nothing: %s", calls[j].Name, result)
			}
		}
	}
	_ = filepath.WalkDir(out, func(path string, _ fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(path)
		seen[path] = string(data)
		return nil
	})
	for where, text := range seen {
		if strings.Contains(text, "ZyXwVuTs") || strings.Contains(text, "ghp_") {
			t.Errorf("a secret is in %s", where)
		}
	}
}

// lintedChange changes line 2 of "src/a b.py" and leaves lines 1 and 3.
func lintedChange(t *testing.T) *gitrepo.Repo {
	repo := gitrepo.New(t)
	secret := "password = '" + madeUpToken("lint")[4:] + "'\n"
	repo.Commit("Start", map[string]string{"src/a b.py": "one\ntwo\n" + secret, "same.py": "one\ntwo\n"})
	repo.Commit("Edit", map[string]string{"src/a b.py": "one\nTWO\n" + secret})
	return repo
}

func sarifResult(rule, location string, line int, more string) string {
	return fmt.Sprintf(`{"ruleId":%q,"ruleIndex":-1,"message":{"text":"Beware of %s"},%s"locations":[{"physicalLocation":{"artifactLocation":{%s},"region":{"startLine":%d}}}]}`,
		rule, madeUpToken("lint")[4:], more, location, line)
}

func writeSARIF(t *testing.T, root string, results ...string) string {
	base, _ := json.Marshal("file://" + root + "/")
	path := filepath.Join(t.TempDir(), "lint.sarif")
	log := fmt.Sprintf("\uFEFF"+`{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"lint","rules":[{"id":"grave","defaultConfiguration":{"level":"error"}}]}},
"originalUriBaseIds":{"ROOT":{"uri":%s},"SRC":{"uri":"src/","uriBaseId":"ROOT"}},"artifacts":[{"location":{"uri":"src/a%%20b.py"}}],"results":[%s]}]}`, base, strings.Join(results, ","))
	if err := os.WriteFile(path, []byte(log), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAnalyzerResultsAreKeptToChangedLines(t *testing.T) {
	t.Parallel()
	repo := lintedChange(t)
	const plain = `"uri":"./src/a b.py"`
	file := writeSARIF(t, repo.Dir,
		sarifResult("grave", plain, 2, ""),
		sarifResult("encoded", `"uri":"file://`+repo.Dir+`/src/a%20b.py"`, 2, `"level":"note",`),
		sarifResult("based", `"uri":"a%20b.py","uriBaseId":"SRC"`, 2, ""),
		sarifResult("indexed", `"index":0`, 2, ""),
		sarifResult("elsewhere", `"uri":"file:///runner/project/src/a%20b.py"`, 2, ""),
		sarifResult("old-line", plain, 1, ""),
		sarifResult("past-the-end", plain, 99, ""),
		sarifResult("old-file", `"uri":"same.py"`, 2, ""),
		sarifResult("outside", `"uri":"../src/a b.py"`, 2, ""),
		sarifResult("suppressed", plain, 2, `"suppressions":[{"kind":"inSource"}],`),
	)
	ran := run(t, repo.Dir, nil, "--checks-only", "--include-sarif", file, "--output", "json").exits(t, 1)
	want := []string{
		"critical lint/grave src/a b.py:2", "suggestion lint/encoded src/a b.py:2",
		"warning lint/based src/a b.py:2", "warning lint/elsewhere src/a b.py:2", "warning lint/indexed src/a b.py:2",
	}
	if got := rulesAndPlaces(ran.report(t).Findings); !slices.Equal(got, want) || strings.Contains(ran.Stdout, "ZyXwVuTs") {
		t.Errorf("got %q in %s", got, ran.Stdout)
	}
}

func TestAnalyzersRunInEveryModeWithoutCredentials(t *testing.T) {
	t.Parallel()
	repo := lintedChange(t)
	file := writeSARIF(t, repo.Dir, sarifResult("r", `"uri":"src/a b.py"`, 2, ""))
	analyzer := fmt.Sprintf(`test -z "$ANTHROPIC_API_KEY$GITHUB_TOKEN$MY_KEY" && test -n "$LINT_HOME" && test -f same.py && cat %q; exit 1`, file)
	env := append(modelstub.Start(t, modelstub.Reviewer()).Env(), "GITHUB_TOKEN=dummy", "MY_KEY=dummy", "LINT_HOME=set", "MCP_REVIEW_API_KEY_ENV=MY_KEY")
	inside := filepath.Join(repo.Dir, "src")
	for mode, got := range map[string]*report.Report{
		"checks-only": run(t, inside, env, "--analyzer", analyzer, "--checks-only", "--output", "json").exits(t, 0).report(t),
		"provider":    run(t, inside, env, "--analyzer", analyzer, "--output", "json").exits(t, 0).report(t),
		"external":    decodeReply(t, run(t, inside, env, "external", "prepare", "HEAD", "--analyzer", analyzer).Stdout).Report,
		"resumed":     decodeReply(t, run(t, inside, nil, "external", "report").Stdout).Report,
		"mcp":         connectSDK(t, repo.Dir, "--include-sarif", file).reply("review_prepare", arguments{"rev": "HEAD"}).Report,
	} {
		if !slices.Equal(rulesAndPlaces(got.Findings), []string{"warning lint/r src/a b.py:2"}) || len(got.Faults) > 0 {
			t.Errorf("%s: %v, %v", mode, got.Findings, got.Faults)
		}
	}
}

func TestAFailedAnalyzerIsAFault(t *testing.T) {
	t.Parallel()
	repo := lintedChange(t)
	for want, args := range map[string][]string{
		"exit status 127":  {"--analyzer", "no-such-linter"},
		"said [REDACTED]":  {"--analyzer", "echo said $LEAK >&2; exit 2"},
		"not SARIF":        {"--analyzer", "true"},
		"not SARIF 2.1.0":  {"--analyzer", "echo {}"},
		"run successfully": {"--analyzer", `echo '{"version":"2.1.0","runs":[{"invocations":[{"executionSuccessful":false}]}]}'`},
		"64 MiB":           {"--analyzer", "yes"},
		"no such file":     {"--include-sarif", "missing.sarif"},
	} {
		got := run(t, repo.Dir, []string{"LEAK=" + madeUpToken("stderr")}, append(args, "--checks-only", "--output", "json")...).exits(t, 3).report(t)
		if !slices.ContainsFunc(got.Faults, func(f report.Fault) bool { return f.Kind == report.FaultAnalyzer && strings.Contains(f.Message, want) }) {
			t.Errorf("want a fault with %q, got %v", want, got.Faults)
		}
	}
}

func TestAnAnalyzerThatTimesOutLeavesNoProcess(t *testing.T) {
	t.Parallel()
	// The pipe reaches its end only when the analyzer and its child are both gone.
	name := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(name, 0o600); err != nil {
		t.Fatal(err)
	}
	pipe, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	analyzer := fmt.Sprintf("exec 3>%q; sleep 120 & echo started >&3; wait", name)
	got := run(t, lintedChange(t).Dir, nil, "--checks-only", "--analyzer", analyzer, "--request-timeout", "2s", "--output", "json").exits(t, 3).report(t)
	_ = pipe.SetReadDeadline(time.Now().Add(30 * time.Second))
	if said, err := io.ReadAll(pipe); err != nil || string(said) != "started\n" || !strings.Contains(got.Faults[0].Message, "timed out") {
		t.Errorf("the pipe gave %q, %v; faults %v", said, err, got.Faults)
	}
}
