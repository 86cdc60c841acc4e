package bench

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/gitleaks/go-gitdiff/gitdiff"

	"mcp-review/internal/testkit/modelstub"
	"mcp-review/report"
)

var listedLine = regexp.MustCompile(`^(?:-|\d+[+ ]) (.*)$`)

// wantEveryChangedLine checks the requests against git's own diff: each added or
// removed line must be listed under its file, unless the report skips that file.
func wantEveryChangedLine(t *testing.T, dir string, r realRange, files []report.File, reviews []modelstub.Request) {
	t.Helper()
	skipped := map[string]bool{}
	for _, file := range files {
		if skipped[file.Path] = file.Status == report.Skipped; skipped[file.Path] {
			t.Logf("skipped %s: %s", file.Path, file.Reason)
		}
	}
	shown := shownLines(reviews)
	checked := 0
	for file := range gitDiff(t, dir, r) {
		path := file.NewName
		if file.IsDelete {
			path = file.OldName
		}
		if skipped[path] {
			continue
		}
		for text, gain := range gains(file) {
			checked += max(gain, -gain)
			if gain != 0 && text != "" && !shown[[2]string{path, text}] {
				t.Errorf("%s: the model never saw %.200q", path, text)
			}
		}
	}
	if checked == 0 {
		t.Fatal("git found no changed lines")
	}
	t.Logf("looked for %d changed lines of %d files", checked, len(files))
}

// gains counts how many more times each line occurs after the change. A line that
// only moved gains nothing: two correct diffs can disagree on which line moved.
func gains(file *gitdiff.File) map[string]int {
	counts := map[string]int{}
	for _, hunk := range file.TextFragments {
		for _, line := range hunk.Lines {
			if text := strings.TrimSpace(line.Line); line.Op == gitdiff.OpAdd {
				counts[text]++
			} else {
				counts[text]--
			}
		}
	}
	return counts
}

// shownLines is the set of path and line that the requests list.
func shownLines(reviews []modelstub.Request) map[[2]string]bool {
	shown := map[[2]string]bool{}
	for _, review := range reviews {
		var path string
		for line := range strings.SplitSeq(review.User, "\n") {
			if match := ourFile.FindStringSubmatch(line); match != nil {
				path = strings.Trim(match[1], `"`)
			} else if strings.HasPrefix(line, "### ") {
				path = ""
			} else if match := listedLine.FindStringSubmatch(line); match != nil {
				shown[[2]string{path, strings.TrimSpace(match[1])}] = true
			}
		}
	}
	return shown
}

func gitDiff(t *testing.T, dir string, r realRange) <-chan *gitdiff.File {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "git", "diff", "--unified=0", "--find-renames", r.base+"..."+r.head)
	cmd.Dir, cmd.Env = dir, []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	files, err := gitdiff.Parse(strings.NewReader(string(out)))
	if err != nil {
		t.Fatal(err)
	}
	return files
}
