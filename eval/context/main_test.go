package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcp-review/eval/corpus"
	"mcp-review/internal/testkit/gitrepo"
)

func TestOnlyNumberedLinesUnderAFileHeadingCount(t *testing.T) {
	t.Parallel()
	shown := shownLines{}
	shown.read("## Rules\n```\n### a.go\n9  rule\n```\n### a.go (modified)\n````\n1  x\n2+ y\n- 7 old\n@@ why\n3  ```\n4  \n````\n5  prose\n### \"b c.go\"\n```\n8  z\n```\n")
	for r, want := range map[corpus.Range]bool{
		{Path: "a.go", Start: 1, End: 5}: true, {Path: "a.go", Start: 2, End: 5}: false, {Path: "a.go", Start: 7, End: 7}: false,
		{Path: "a.go", Start: 9, End: 9}: false, {Path: "b c.go", Start: 8, End: 8}: true,
	} {
		if shown.covers(r) != want {
			t.Errorf("covers(%v) is %v", r, !want)
		}
	}
}

func TestFiguresOfARealRequest(t *testing.T) {
	t.Parallel()
	repo := gitrepo.New(t)
	base := repo.Commit("Before", map[string]string{"pay.py": "def pay(a):\n    pass\n", "buy.py": "def buy():\n    pay(1)\n", "far.py": "X = 1\n"})
	head := repo.Commit("After", map[string]string{"pay.py": "def pay(a, b):\n    pass\n"})
	clones := t.TempDir()
	repo.Git("clone", "--quiet", "--bare", ".", filepath.Join(clones, "owner+shop"))
	line, _ := json.Marshal(corpus.Case{ID: "one", Kind: corpus.Regression, Repo: "owner/shop", Base: base, Head: head, Defects: []corpus.Defect{
		{Evidence: []corpus.Range{{Path: "buy.py", Start: 2, End: 2}}, Context: []corpus.Range{{Path: "far.py", Start: 1, End: 1}}},
	}})
	file := filepath.Join(clones, "corpus.jsonl")
	if err := os.WriteFile(file, line, 0o600); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	err := run(t.Context(), file, clones, &out, &out)
	if err == nil || !strings.Contains(out.String(), "1 of 2 (50%), target") || !strings.Contains(out.String(), "missed far.py:1-1") {
		t.Errorf("error %v, output:\n%s", err, &out)
	}
}
