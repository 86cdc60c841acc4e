package main

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"mcp-review/eval/corpus"
	"mcp-review/internal/testkit"
	"mcp-review/internal/testkit/gitrepo"
	"mcp-review/internal/testkit/modelstub"
)

const (
	caseID   = "known-case"
	label    = "The divisor can be zero."
	fixTitle = "Guard the divisor"
	finding  = `{"confidence":"high","positive":[],"findings":[{"severity":"critical","category":"bug","path":"mean.py","line":2,` +
		`"quote":"total / count","title":"Division by zero","message":"An empty list has no count."}]}`
	matched = `{"verdicts":[{"index":0,"verdict":"confirmed","defects":[1],"reason":"same"}]}`
)

// setUp makes a corpus of one regression whose clone also holds the fix.
func setUp(t *testing.T) (flags []string, work, fix string) {
	t.Helper()
	repo := gitrepo.New(t)
	base := repo.Commit("Add mean", map[string]string{"mean.py": "def mean(total, count):\n    return 0\n"})
	head := repo.Commit("Compute it", map[string]string{"mean.py": "def mean(total, count):\n    return total / count\n"})
	fix = repo.Commit(fixTitle, map[string]string{"mean.py": "def mean(total, count):\n    return total / (count or 1)\n"})
	dir := t.TempDir()
	repo.Git("clone", "--quiet", ".", filepath.Join(dir, "owner", "stats"))
	line, _ := json.Marshal(corpus.Case{ID: caseID, Kind: corpus.Regression, Repo: "owner/stats", Base: base, Head: head, Defects: []corpus.Defect{{Description: label}}})
	write(t, filepath.Join(dir, "corpus.jsonl"), string(line))
	return []string{"-corpus", filepath.Join(dir, "corpus.jsonl"), "-clones", dir, "-binary", testkit.Binary(t)}, filepath.Join(dir, "it's work"), fix
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := writeFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
}

func step(t *testing.T, want string, args ...string) {
	t.Helper()
	var out strings.Builder
	if err := run(t.Context(), args, &out); err != nil || !strings.Contains(out.String(), want) {
		t.Fatalf("%s: want %q; error %v, output:\n%s", args[0], want, err, &out)
	}
}

func onlyFolder(t *testing.T, work, tree string) string {
	t.Helper()
	entries, err := os.ReadDir(filepath.Join(work, tree))
	if err != nil || len(entries) != 1 {
		t.Fatalf("%s holds %v (%v)", tree, entries, err)
	}
	return filepath.Join(work, tree, entries[0].Name())
}

func TestAnExternalRunFromJobsToScore(t *testing.T) {
	t.Parallel()
	for verdict, row := range map[string]string{"confirmed": "labelled defect | 1 of 1", "rejected": "verification rejects | 1 |"} {
		t.Run(verdict, func(t *testing.T) {
			t.Parallel()
			flags, work, fix := setUp(t)
			step(t, "1 jobs wait", append(append([]string{"prepare", "-tool-rounds", "1"}, flags...), work)...)
			find := onlyFolder(t, work, "find")
			lookUp := func() (string, error) {
				return output(exec.CommandContext(t.Context(), filepath.Join(find, toolFile), "read_file", `{"path":"mean.py"}`, "get_commit_messages", "{\n}"))
			}
			if text, err := lookUp(); err != nil || !strings.Contains(text, "\n2      return total / count\n") || !strings.Contains(text, "Compute it") {
				t.Fatalf("tool: %v\n%s", err, text)
			}
			if _, err := lookUp(); err == nil {
				t.Error("a round past the limit was served")
			}
			write(t, filepath.Join(find, answerFile), "Looks fine.")
			step(t, "refused "+find, "collect", work)
			write(t, filepath.Join(find, answerFile), finding)
			step(t, "1 jobs wait", "collect", work)
			write(t, filepath.Join(onlyFolder(t, work, "verify"), answerFile), `{"verdicts":[{"index":0,"verdict":"`+verdict+`","reason":"I read it."}]}`)
			step(t, "1 of 1 cases finished", "collect", work)
			checkHidden(t, work, caseID, label, fixTitle, fix)

			if err := run(t.Context(), []string{"score", work}, new(strings.Builder)); err == nil {
				t.Error("unmatched findings were scored")
			}
			step(t, "waiting", "match", work)
			write(t, filepath.Join(onlyFolder(t, work, "match"), answerFile), matched)
			step(t, row, "score", work)
			step(t, "rounds, median | 1 |", "score", work)
		})
	}
}

func checkHidden(t *testing.T, work string, answers ...string) {
	t.Helper()
	for _, tree := range []string{"find", "verify", "views"} {
		err := filepath.WalkDir(filepath.Join(work, tree), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := os.ReadFile(path)
			for _, answer := range answers {
				if strings.Contains(path+string(content), answer) {
					t.Errorf("%s gives away %q", path, answer)
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestAProviderRunFromJobsToScore(t *testing.T) {
	flags, work, _ := setUp(t)
	reviewer := modelstub.Reviewer(modelstub.Finding{Severity: "critical", Category: "bug", Path: "mean.py", Line: 2, Quote: "total / count", Title: "Zero", Message: "It divides by zero."})
	stub := modelstub.Start(t, func(r modelstub.Request) modelstub.Reply {
		if strings.Contains(r.User, label) {
			return modelstub.Reply{Text: matched}
		}
		return reviewer(r)
	})
	for _, entry := range modelEnvironment() {
		name, _, _ := strings.Cut(entry, "=")
		t.Setenv(name, "")
	}
	for _, entry := range stub.Env() {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	step(t, "reviewed "+caseID, append(append([]string{"provider"}, flags...), work)...)
	step(t, "", "match", "-model", "sonnet", work)
	step(t, "labelled defect | 1 of 1", "score", work)
}

func TestABadMatchIsRefused(t *testing.T) {
	t.Parallel()
	for _, answer := range []string{
		"no", `{"verdicts":[]}`, strings.Replace(matched, "[1]", "[2]", 1), strings.Replace(matched, "[1]", "[]", 1), strings.Replace(matched, ":0", ":1", 1),
	} {
		if applyMatches(answer, make([]claim, 1), 1) == nil {
			t.Errorf("accepted %s", answer)
		}
	}
}
