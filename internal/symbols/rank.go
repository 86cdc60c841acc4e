package symbols

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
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
// The results hold only the gaps.
func (x *Index) candidates(ctx context.Context, want func(file string) bool, promise func(file string, content []byte) int) ([]candidate, *Results, error) {
	var mu sync.Mutex
	var found []candidate
	var unreadable []string
	gaps, err := x.snap.Scan(ctx, func(entry snapshot.Entry) bool { return want(entry.Path) }, func(entry snapshot.Entry, content []byte) {
		// No line of such a file can be shown. It is a gap whether it matches or not, so that it tells nothing.
		if bytes.IndexByte(content, 0) >= 0 || len(content) > snapshot.MaxFileLines && bytes.Count(content, []byte{'\n'}) > snapshot.MaxFileLines {
			mu.Lock()
			defer mu.Unlock()
			unreadable = append(unreadable, entry.Path)
		} else if score := promise(entry.Path, content); score > 0 {
			c := candidate{entry.Path, score, classOf(entry.Path), x.nearness(entry.Path)}
			mu.Lock()
			defer mu.Unlock()
			found = append(found, c)
		}
	})
	slices.SortFunc(found, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.class, b.class), cmp.Compare(b.nearness, a.nearness), strings.Compare(a.path, b.path))
	})
	results := &Results{}
	if text := gaps.String(); text != "" {
		results.Gaps = append(results.Gaps, text)
	}
	if slices.Sort(unreadable); len(unreadable) > 0 {
		results.Gaps = append(results.Gaps, fmt.Sprintf("Not searched, for NUL bytes or too many lines: %q.", unreadable))
	}
	return found, results, cmp.Or(err, ctx.Err())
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
