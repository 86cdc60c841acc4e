package evidence_test

import (
	"fmt"
	"strings"
	"testing"

	"mcp-review/internal/evidence"
	"mcp-review/internal/listing"
	"mcp-review/internal/snapshot"
	"mcp-review/internal/symbols"
	"mcp-review/internal/syntax"
	"mcp-review/internal/testkit/gitrepo"
)

const contextLines = 3

type files = map[string]string

// padding stands for unrelated code: "@@" in a file becomes enough of it that
// nothing is shown merely for being near the change.
func padded(tree files) files {
	out := files{}
	for path, content := range tree {
		out[path] = strings.ReplaceAll(content, "@@", strings.Repeat("\n", 150))
	}
	return out
}

// edit is a commit that replaces some text in one file of a tree.
type edit struct {
	tree           files
	path, old, new string
}

func (e edit) snapshot(t *testing.T, mask snapshot.Masker) *snapshot.Snapshot {
	t.Helper()
	tree := padded(e.tree)
	if !strings.Contains(tree[e.path], e.old) {
		t.Fatalf("%s does not hold %q", e.path, e.old)
	}
	repo := gitrepo.New(t)
	repo.Commit("Before", tree)
	repo.Commit("After", files{e.path: strings.Replace(tree[e.path], e.old, e.new, 1)})
	return open(t, repo.Dir, "", mask)
}

func open(t testing.TB, dir, spec string, mask snapshot.Masker) *snapshot.Snapshot {
	t.Helper()
	repo, err := snapshot.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = repo.Close() })
	commits, err := repo.ParseRange(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	snap, err := repo.Snapshot(t.Context(), commits, mask)
	if err != nil {
		t.Fatal(err)
	}
	return snap
}

func newFinder(snap *snapshot.Snapshot) *evidence.Finder {
	cache := syntax.NewCache()
	return evidence.New(snap, cache, symbols.New(snap, cache))
}

func wholeChange(snap *snapshot.Snapshot, budget int) listing.ContextRequest {
	request := listing.ContextRequest{ContextLines: contextLines, Budget: budget}
	for _, change := range snap.Changes() {
		request.Pieces = append(request.Pieces, listing.Piece{Path: change.Path})
	}
	return request
}

func ask(t testing.TB, finder *evidence.Finder, request listing.ContextRequest) listing.Context {
	t.Helper()
	found, err := finder.For(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func contextOf(t *testing.T, snap *snapshot.Snapshot, budget int) listing.Context {
	t.Helper()
	return ask(t, newFinder(snap), wholeChange(snap, budget))
}

func render(snap *snapshot.Snapshot, excerpts ...listing.Excerpt) string {
	return listing.Excerpts(func(path string) (*snapshot.Text, error) { return snap.Text(snapshot.Head, path) }, excerpts)
}

// labelOf returns the label of the excerpt that holds some code.
func labelOf(snap *snapshot.Snapshot, found listing.Context, code string) (why string, shown bool) {
	for _, excerpt := range found.Excerpts {
		unlabelled := excerpt
		if unlabelled.Why = ""; strings.Contains(render(snap, unlabelled), code) {
			return excerpt.Why, true
		}
	}
	return "", false
}

// many adds numbered files to a tree; the number fills the %d of both formats.
func many(tree files, count int, path, content string) files {
	for i := range count {
		tree[fmt.Sprintf(path, i)] = fmt.Sprintf(content, i)
	}
	return tree
}
