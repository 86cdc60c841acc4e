package e2e

import (
	"strings"
	"testing"

	"mcp-review/internal/testkit/gitrepo"
	"mcp-review/internal/testkit/modelstub"
)

func TestFileMovedOutOfASkippedPlaceIsReadWhole(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		from, text string
		code       int
	}{
		{"vendor/mean.py", meanSource, 1},
		{"drafts/mean.py", meanSource, 1},
		{"yarn.lock", meanSource, 1},
		{"drafts/large.py", strings.Repeat("# Padding.\n", 200_000), 3},
		{"src/mean.py", meanSource, 0},
	} {
		repo, stub := gitrepo.New(t), modelstub.Start(t, modelstub.Reviewer(meanBug))
		repo.Commit("Add it", files{c.from: c.text})
		repo.Remove(c.from)
		repo.Commit("Move it", files{meanBug.Path: c.text})
		if r := run(t, repo.Dir, stub.Env(), "--ignore", "drafts/", "--no-cache"); r.Code != c.code {
			t.Errorf("from %s: exit %d, want %d\n%s%s", c.from, r.Code, c.code, r.Stdout, r.Stderr)
		}
		for _, request := range stub.Requests() {
			if shown := strings.Contains(request.User, "5+     "+ciBugLine); shown != (c.code == 1) {
				t.Errorf("from %s: the %s job shows the line as new: %t", c.from, request.Schema, shown)
			}
		}
	}
}
