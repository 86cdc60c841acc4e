package symbols

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"mcp-review/internal/snapshot"
	"mcp-review/internal/syntax"
)

// candidate is a file that a byte search picked.
type candidate struct {
	path     string
	promise  int // what the search made of its content; higher is better
	class    fileClass
	nearness int
}

type fileClass int

const (
	sourceFile fileClass = iota
	testFile
	otherFile // no grammar: settings, templates, documents
	vendoredFile
)

func classOf(file string) fileClass {
	rooted := "/" + file
	switch {
	case strings.Contains(rooted, "/vendor/"), strings.Contains(rooted, "/node_modules/"),
		strings.Contains(rooted, "/third_party/"), strings.Contains(file, ".min."):
		return vendoredFile
	case syntax.LanguageOf(file) == nil:
		return otherFile
	case syntax.IsTest(file):
		return testFile
	}
	return sourceFile
}

// candidates searches the head files that want accepts. It keeps those to which
// promise gives more than 0: source before tests, and near the change before far.
func (x *Index) candidates(ctx context.Context, want func(file string) bool, promise func(file string, content []byte) int) ([]candidate, snapshot.ScanGaps, error) {
	var mu sync.Mutex
	var found []candidate
	gaps, err := x.snap.Scan(ctx, func(entry snapshot.Entry) bool { return want(entry.Path) }, func(entry snapshot.Entry, content []byte) {
		if score := promise(entry.Path, content); score > 0 {
			c := candidate{entry.Path, score, classOf(entry.Path), x.nearness(entry.Path)}
			mu.Lock()
			defer mu.Unlock()
			found = append(found, c)
		}
	})
	slices.SortFunc(found, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.class, b.class), cmp.Compare(b.nearness, a.nearness), strings.Compare(a.path, b.path))
	})
	return found, gaps, cmp.Or(err, ctx.Err())
}

// nearness is the length of the path that a file shares with the change.
func (x *Index) nearness(file string) int {
	if _, changed := x.snap.Change(file); changed {
		return strings.Count(file, "/") + 1
	}
	for dir := range Ancestors(file) {
		if x.changedDirs()[dir] {
			return strings.Count(dir, "/") + 1
		}
	}
	return 0
}

func (x *Index) indexChangedDirs() map[string]bool {
	dirs := map[string]bool{}
	for _, change := range x.snap.Changes() {
		for dir := range Ancestors(change.Path) {
			dirs[dir] = dir != "."
		}
	}
	return dirs
}
