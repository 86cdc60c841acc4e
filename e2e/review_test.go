package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"mcp-review/internal/testkit"
	"mcp-review/internal/testkit/gitrepo"
	"mcp-review/internal/testkit/modelstub"
	"mcp-review/report"
)

type files = map[string]string

// changed is a repository whose last commit turns before into after. An empty text deletes a file.
func changed(t *testing.T, before, after files) *gitrepo.Repo {
	t.Helper()
	repo := gitrepo.New(t)
	repo.Commit("Start", before)
	for path, text := range after {
		if text == "" {
			repo.Remove(path)
		} else {
			repo.Write(path, text)
		}
	}
	repo.Commit("Make the change", nil)
	return repo
}

// reviewWith runs a review whose finder reports the findings and whose verifier gives the verdict.
func reviewWith(t *testing.T, repo *gitrepo.Repo, verdict string, findings []modelstub.Finding, args ...string) (result, *modelstub.Server) {
	t.Helper()
	stub := modelstub.Start(t, func(r modelstub.Request) modelstub.Reply {
		if r.Schema == modelstub.FindingsSchema {
			return modelstub.Findings(findings...)
		}
		return modelstub.Verdicts(r, verdict)
	})
	return run(t, repo.Dir, stub.Env(), append([]string{"--output", "json", "--no-cache"}, args...)...), stub
}

func fatesOf(rep *report.Report) map[string]report.FileStatus {
	fates := map[string]report.FileStatus{}
	for _, f := range rep.Files {
		fates[f.Path] = f.Status
	}
	return fates
}

func TestReviewWritesEveryFormatAndFails(t *testing.T) {
	t.Parallel()
	repo, out := offByOneRepo(t, 0), filepath.Join(t.TempDir(), "not", "yet")
	stub := modelstub.Start(t, modelstub.Reviewer(modelstub.Finding{Path: offByOne.Path, Line: 3, Quote: offByOne.Quote, Fix: "Subtract one."}))
	r := run(t, repo.Dir, stub.Env(), "HEAD~1..HEAD", "--json", out+"/r.json", "--sarif", out+"/r.sarif", "--summary", out+"/r.md").exits(t, 1)
	ciMentions(t, r.Stdout, "last.go:3", offByOne.Quote, "Subtract one.", "2 requests")
	if strings.Contains(r.Stdout, "\x1b") {
		t.Error("a pipe got colour")
	}
	ciMentions(t, ciFile(t, out, "r.md"), "last.go", "Subtract one")
	saved := result{Stdout: ciFile(t, out, "r.json")}.report(t)
	if f := saved.Findings[0]; !f.Verified || f.Commit != repo.Git("rev-parse", "HEAD") || f.Author == "" || f.State != report.New {
		t.Errorf("finding: %+v", f)
	}
	if again := run(t, out, nil, "render", "r.json", "--output", "sarif").exits(t, 1); again.Stdout != ciFile(t, out, "r.sarif") {
		t.Error("render gives another SARIF than the run did")
	}
	run(t, out, nil, "render", "r.json", "--fail-on", "never").exits(t, 0)
	testkit.Validate(t, filepath.Join(testkit.Root(), "docs", "report.schema.json"), []byte(ciFile(t, out, "r.json")))
	testkit.Validate(t, testkit.Shared(t, "data/schemas/sarif-2.1.0.json"), []byte(ciFile(t, out, "r.sarif")))
}

func TestFirstRequestHoldsTheChangeAndItsContext(t *testing.T) {
	t.Parallel()
	body := strings.Repeat("\tn++\n", 20)
	repo := changed(t, files{
		"go.mod": "module shop\n", "AGENTS.md": "Prices are in cents.\n",
		"price.go": "package shop\n\n// Price is what the buyer pays.\nfunc Price(n int) int {\n" + body + "\treturn n\n}\n",
		"cart.go":  "package shop\n\nfunc Total() int { return Price(3) }\n",
	}, files{"price.go": "package shop\n\n// Price is what the buyer pays.\nfunc Price(n int) int {\n" + body + "\treturn n / 100\n}\n"})
	for _, args := range [][]string{nil, {"--focus", "security,tests"}, {"--only", "performance"}, {"--transport", "stdio"}} {
		r, stub := reviewWith(t, repo, "", nil, args...)
		r.exits(t, 0)
		requests := stub.Requests()
		if len(requests) != 1 || len(requests[0].Tools) != 16 {
			t.Fatalf("%v: %d requests, tools %v", args, len(requests), requests[0].Tools)
		}
		for _, once := range []string{"25+ \treturn n / 100", "- \treturn n\n", "what the buyer pays", "return Price(3)", "Prices are in cents", "Make the change"} {
			if n := strings.Count(requests[0].User, once); n != 1 {
				t.Errorf("%v: %q is there %d times:\n%s", args, once, n, requests[0].User)
			}
		}
		if stressed := strings.Contains(requests[0].System, "Security:"); stressed != slices.Contains(args, "--focus") {
			t.Errorf("%v: security stressed: %t", args, stressed)
		}
		if only := r.report(t).Only; (len(only) == 1) != slices.Contains(args, "--only") {
			t.Errorf("%v: scope %v", args, only)
		}
	}
}

func TestFindingsAreAnchored(t *testing.T) {
	t.Parallel()
	repo := changed(t, files{"src/a.py": "def f(x):\n    guard(x)\n    return x\n", "user.py": "import a\na.f(None)\n"},
		files{"src/a.py": "def f(x):\n    return x\n\ndef g(x):\n    x += 1\n    return x\n"})
	for name, c := range map[string]struct {
		given modelstub.Finding
		want  string
	}{
		"wrong line":       {modelstub.Finding{Path: "src/a.py", Line: 90, Quote: "x+=1"}, "src/a.py:5"},
		"first of two":     {modelstub.Finding{Path: "src/a.py", Line: 1, Quote: "return x"}, "src/a.py:2"},
		"second of two":    {modelstub.Finding{Path: "b/src/a.py", Line: 5, Quote: "return x"}, "src/a.py:6"},
		"listing's number": {modelstub.Finding{Path: "a.py", Line: 1, Quote: "5+     x += 1"}, "src/a.py:5"},
		"removed code":     {modelstub.Finding{Path: "./src/a.py", Line: 2, Quote: "guard(x)"}, "src/a.py:2"},
		"outside the diff": {modelstub.Finding{Path: "user.py", Line: 1, Quote: "a.f(None)"}, "user.py:2"},
		"invented quote":   {modelstub.Finding{Path: "src/a.py", Line: 2, Quote: "no such code"}, "src/a.py:0"},
		"invented file":    {modelstub.Finding{Path: "../../gone.py", Line: 2, Quote: "return x"}, "gone.py:0"},
	} {
		r, _ := reviewWith(t, repo, "confirmed", []modelstub.Finding{c.given, c.given})
		found := r.exits(t, 1).report(t).Findings
		if len(found) != 1 || fmt.Sprint(found[0].Path, ":", found[0].Line) != c.want ||
			strings.Contains(found[0].Message, "no such file") != (name == "invented file") {
			t.Errorf("%s: got %+v, want one at %s", name, found, c.want)
		}
	}
}

func TestEvidenceMustBeReal(t *testing.T) {
	t.Parallel()
	convention := offByOne
	convention.Category, convention.Evidence = "convention", []modelstub.Evidence{{Path: "NOTE", Line: 1, Quote: "an invented rule"}}
	cited := offByOne
	cited.Evidence = append([]modelstub.Evidence{{Path: "NOTE", Line: 7, Quote: "unchanged note"}}, convention.Evidence...)
	r, stub := reviewWith(t, offByOneRepo(t, 0), "confirmed", []modelstub.Finding{convention, cited})
	rep := r.exits(t, 1).report(t)
	if len(rep.Rejected) != 1 || rep.Rejected[0].Category != report.Convention ||
		!slices.Equal(rep.Findings[0].Evidence, []report.Evidence{{Path: "NOTE", Line: 1, Quote: "an unchanged note"}}) {
		t.Errorf("%+v", rep)
	}
	ciMentions(t, stub.Requests()[1].User, "Claims: 1", "1  an unchanged note", "3+ func Last")
}

func TestVerdictsDecideTheGate(t *testing.T) {
	t.Parallel()
	repo := offByOneRepo(t, 0)
	for verdict, want := range map[string]string{
		"confirmed": "exit 1 complete [critical true]", "uncertain": "exit 0 complete [warning false]",
		"rejected": "exit 0 complete []", "nonsense": "exit 3 incomplete [critical false]",
	} {
		r, _ := reviewWith(t, repo, verdict, []modelstub.Finding{offByOne})
		rep, shown := r.report(t), []string{}
		for _, f := range rep.Findings {
			shown = append(shown, fmt.Sprint(f.Severity, " ", f.Verified))
		}
		if got := fmt.Sprint("exit ", r.Code, " ", rep.Status, " ", shown); got != want || len(rep.Findings)+len(rep.Rejected) != 1 {
			t.Errorf("%s: got %s, want %s", verdict, got, want)
		}
	}
}

func TestIDSurvivesMovedLinesAndWording(t *testing.T) {
	t.Parallel()
	id := func(source, title string) string {
		finding := offByOne
		finding.Title = title
		r, _ := reviewWith(t, changed(t, files{"NOTE": "x\n"}, files{offByOne.Path: source}), "confirmed", []modelstub.Finding{finding})
		return r.report(t).Findings[0].ID
	}
	first := id(offByOneSource, "Out of range")
	if moved := id("// A header.\n\n"+offByOneSource, "Panics"); moved != first {
		t.Errorf("the id went from %s to %s", first, moved)
	}
	if id(strings.Replace(offByOneSource, "Last", "Final", 1), "Out of range") == first {
		t.Error("another function has the same id")
	}
}

func TestNoKeyIsNeverGreen(t *testing.T) {
	t.Parallel()
	repo := offByOneRepo(t, 0)
	r := run(t, repo.Dir, nil, "--allow-incomplete").exits(t, 3)
	ciMentions(t, r.Stdout, "ANTHROPIC_API_KEY", "--checks-only", "mcp-review mcp", "--base-url")
	ciMentions(t, run(t, repo.Dir, nil, "--checks-only").exits(t, 0).Stdout, "no model read the change")
	repo.Commit("Merge badly", files{"NOTE": mergeConflict})
	run(t, repo.Dir, nil).exits(t, 1)
}

func TestTheModelSeesGitObjectsOnly(t *testing.T) {
	t.Parallel()
	outside := gitrepo.At(t, t.TempDir())
	outside.Write("x", "PRIVATE outside\n")
	repo := changed(t, files{"a.txt": "first\n"}, files{"a.txt": "second\n"})
	if err := os.Symlink(filepath.Join(outside.Dir, "x"), filepath.Join(repo.Dir, "link")); err != nil {
		t.Fatal(err)
	}
	old := repo.Commit("Link", nil)
	repo.Commit("Later", files{"a.txt": "PRIVATE later\n"})
	repo.Write(".env", "PRIVATE untracked\n")
	repo.Git("config", "some.thing", "PRIVATE config")
	relative, _ := filepath.Rel(repo.Dir, filepath.Join(outside.Dir, "x"))
	stub := modelstub.Start(t, func(r modelstub.Request) modelstub.Reply {
		if r.Round > 0 {
			return modelstub.Findings()
		}
		calls := []modelstub.Call{{Name: "find_similar_patterns", Arguments: `{"pattern":"PRIVAT"}`}}
		for _, path := range []string{relative, filepath.Join(outside.Dir, "x"), ".git/config", ".env", "link", "a.txt"} {
			calls = append(calls, modelstub.Call{Name: "read_file", Arguments: fmt.Sprintf(`{"path":%q}`, path)})
		}
		return modelstub.Reply{Calls: calls}
	})
	run(t, repo.Dir, stub.Env(), old).exits(t, 0)
	last := stub.Requests()[1]
	if strings.Contains(string(last.Body), "PRIVATE") || !strings.Contains(last.ToolResults[6], "second") {
		t.Errorf("tool results: %q", last.ToolResults)
	}
}

func TestCannotStart(t *testing.T) {
	t.Parallel()
	repo := offByOneRepo(t, 0)
	for want, args := range map[string][]string{
		"--repo": {"--repo", t.TempDir()}, "nowhere": {"nowhere"}, "HEAD~1..HEAD": {"HEAD..HEAD~1"},
		"did you mean --staged": {"--stagd"}, `did you mean "critical"`: {"--fail-on", "critcal"}, "give one": {"--staged", "HEAD"},
		"ambiguous": {"--since", "01/02/2026"}, "writable folder": {"--json", "NOTE/r.json"}, "its own file": {"--json", "a", "--sarif", "./a"},
	} {
		r := run(t, repo.Dir, nil, args...).exits(t, 2)
		if r.Stdout != "" || strings.Count(r.Stderr, "\n") != 1 || !strings.Contains(r.Stderr, want) {
			t.Errorf("%v: want one line with %q, got %q", args, want, r.Stderr)
		}
	}
}

func TestInterruptStillWritesTheReports(t *testing.T) {
	t.Parallel()
	repo, asked, out := offByOneRepo(t, 0), make(chan bool, 1), filepath.Join(t.TempDir(), "r.json")
	stub := modelstub.Start(t, func(r modelstub.Request) modelstub.Reply {
		if r.Schema == modelstub.FindingsSchema {
			return modelstub.Findings(offByOne)
		}
		asked <- true
		return modelstub.Reply{Hang: true}
	})
	cmd := command(t, repo.Dir, stub.Env(), "--json", out)
	wait := start(t, cmd)
	<-asked
	if err := cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	wait().exits(t, 3)
	rep := result{Stdout: ciFile(t, out)}.report(t)
	if len(rep.Findings) != 1 || rep.Findings[0].Verdict != report.Missing || rep.Faults[0].Kind != report.FaultInterrupt {
		t.Errorf("%+v", rep)
	}
}

func TestDryRunAsksNothing(t *testing.T) {
	t.Parallel()
	repo := changed(t, files{"NOTE": "x\n"}, files{"go.sum": "x\n", offByOne.Path: offByOneSource})
	stub := modelstub.Start(t, modelstub.Reviewer())
	plain := run(t, repo.Dir, stub.Env(), "--dry-run").exits(t, 0).Stdout
	ciMentions(t, plain, "go.sum (lock file)", "general-1", "Estimated cost $")
	ciMentions(t, run(t, repo.Dir, nil, "--dry-run", "--verbose").exits(t, 0).Stdout, offByOne.Quote, "review.findings.v1")
	if len(stub.Requests()) > 0 || strings.Contains(plain, offByOne.Quote) {
		t.Errorf("%d requests:\n%s", len(stub.Requests()), plain)
	}
}

func TestUnplacedFindingsHaveTheirOwnIDs(t *testing.T) {
	t.Parallel()
	repo := changed(t, files{"gone.py": "def first(): pass\ndef second(): pass\n", "NOTE": "x\n"}, files{"gone.py": ""})
	id := func(quote string) string {
		r, _ := reviewWith(t, repo, "confirmed", []modelstub.Finding{{Path: "gone.py", Line: 1, Quote: quote}})
		return r.exits(t, 1).report(t).Findings[0].ID
	}
	if id("def first()") == id("def second()") {
		t.Error("dismissing one would hide the other")
	}
}
