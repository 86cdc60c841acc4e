// Package symbols answers questions about the whole head tree: where a name is
// declared or used, and which files import or test a file. There is no stored
// index: a byte search finds the candidates, and only those are parsed.
package symbols

import (
	"iter"
	"path"
	"slices"
	"strings"
	"sync"

	"mcp-review/internal/snapshot"
	"mcp-review/internal/syntax"
)

// Index is cheap to create, and safe for concurrent use. Each table is built on first use.
type Index struct {
	snap  *snapshot.Snapshot
	cache *syntax.Cache

	files        func() []snapshot.Entry
	byBaseName   func() map[string][]string
	testsByWord  func() map[string][]snapshot.Entry
	changedDirs  func() map[string]bool
	goModules    func() []goModule
	crates       func() map[string]string
	packages     func() map[string][]string
	withRemoved  func() *Index
	manifests    memo[*packageJSON]
	tsconfigs    memo[[]pathAliases]
	namespaces   memo[string]
	globalUsings memo[[]string]
}

// New returns an index of the snapshot's head side.
func New(snap *snapshot.Snapshot, cache *syntax.Cache) *Index {
	x := &Index{snap: snap, cache: cache}
	x.files = sync.OnceValue(func() []snapshot.Entry {
		files, _ := snap.Files(snapshot.Head) // a search reports the same error
		return files
	})
	x.byBaseName = sync.OnceValue(func() map[string][]string {
		index := map[string][]string{}
		for _, file := range x.files() {
			name := path.Base(file.Path)
			index[name] = append(index[name], file.Path)
		}
		return index
	})
	x.testsByWord = sync.OnceValue(x.indexTests)
	x.changedDirs = sync.OnceValue(x.indexChangedDirs)
	x.goModules = sync.OnceValue(x.readGoModules)
	x.crates = sync.OnceValue(x.readCrates)
	x.packages = sync.OnceValue(x.readPackages)
	x.withRemoved = sync.OnceValue(x.restoreRemoved)
	return x
}

// Removed reports whether the change deletes the file, or moves it away.
func (x *Index) Removed(file string) bool {
	return !x.exists(file) && slices.ContainsFunc(x.snap.Changes(), func(change snapshot.Change) bool { return change.OldPath == file })
}

// restoreRemoved returns an index in which the removed files are still there, to find the imports that were left behind.
func (x *Index) restoreRemoved() *Index {
	files := slices.Clone(x.files())
	for _, change := range x.snap.Changes() {
		if change.OldPath == "" || x.exists(change.OldPath) {
			continue
		}
		if entry, err := x.snap.Entry(snapshot.Base, change.OldPath); err == nil {
			files = append(files, entry)
		}
	}
	slices.SortFunc(files, func(a, b snapshot.Entry) int { return comparePath(a, b.Path) })
	restored := New(x.snap, x.cache)
	restored.files = func() []snapshot.Entry { return files }
	return restored
}

// memo remembers a value per key.
type memo[V any] struct{ values sync.Map }

func (m *memo[V]) get(key string, compute func(string) V) V {
	value, ok := m.values.Load(key)
	if !ok {
		value, _ = m.values.LoadOrStore(key, compute(key))
	}
	return value.(V)
}

func (x *Index) exists(file string) bool {
	_, found := slices.BinarySearchFunc(x.files(), file, comparePath)
	return found
}

// firstExisting returns the first candidate that is a file, as a list of at most one.
func (x *Index) firstExisting(candidates ...string) []string {
	if i := slices.IndexFunc(candidates, x.exists); i >= 0 {
		return candidates[i : i+1]
	}
	return nil
}

// endingIn yields each file whose path ends in the given folders and name, with the folder before them.
func (x *Index) endingIn(suffix string) iter.Seq2[string, string] {
	return func(yield func(file, root string) bool) {
		for _, file := range x.byBaseName()[path.Base(suffix)] {
			if root, ok := strings.CutSuffix("/"+file, "/"+suffix); ok && !yield(file, path.Clean("."+root)) {
				return
			}
		}
	}
}

// Named returns the head files that have the given base name.
func (x *Index) Named(baseName string) []string { return x.byBaseName()[baseName] }

// unmasked reads a head file for parsing, never for showing. It is empty if unreadable.
func (x *Index) unmasked(file string) *snapshot.Text {
	if i, found := slices.BinarySearchFunc(x.files(), file, comparePath); found && x.files()[i].Mode.IsFile() {
		if text, err := x.snap.Unmasked(x.files()[i]); err == nil {
			return text
		}
	}
	return &snapshot.Text{Path: file}
}
