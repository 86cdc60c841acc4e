package gitrepo

import (
	"fmt"
	"strings"
	"testing"
)

// History writes many commits at once, through git fast-import.
type History struct {
	stream strings.Builder
	count  int
}

// Commit returns the commit's number, which is also its message and tag: c1,
// c2 and so on. An empty content deletes the file.
func (h *History) Commit(time int, changed map[string]string, parents ...int) int {
	h.count++
	message := fmt.Sprintf("c%d", h.count)
	fmt.Fprintf(&h.stream, "reset refs/heads/main\ncommit refs/heads/main\nmark :%d\ncommitter A <a@example.com> %d +0000\ndata %d\n%s\n",
		h.count, 1_700_000_000+time, len(message), message)
	for i, parent := range parents {
		fmt.Fprintf(&h.stream, "%s :%d\n", []string{"from", "merge"}[min(i, 1)], parent)
	}
	for path, content := range changed {
		if content == "" {
			fmt.Fprintf(&h.stream, "D %s\n", path)
		} else {
			fmt.Fprintf(&h.stream, "M 644 inline %s\ndata %d\n%s\n", path, len(content), content)
		}
	}
	fmt.Fprintf(&h.stream, "reset refs/tags/%s\nfrom :%d\n\n", message, h.count)
	return h.count
}

// Next adds a commit on top of the last.
func (h *History) Next(changed map[string]string) int {
	if h.count == 0 {
		return h.Commit(0, changed)
	}
	return h.Commit(h.count, changed, h.count)
}

// Build makes a bare repository of the commits.
func (h *History) Build(t testing.TB) *Repo {
	t.Helper()
	repo := New(t, "--bare")
	repo.Pipe(h.stream.String(), "fast-import", "--quiet")
	return repo
}
