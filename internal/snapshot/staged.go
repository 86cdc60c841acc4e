package snapshot

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"slices"
	"strings"
	"sync"
)

// Staged is the index against HEAD, or against nothing before the first commit.
func (r *Repo) Staged(ctx context.Context) (Range, error) {
	if r.dir.Root == "" {
		return Range{}, errors.New("a bare repository has no staged changes: run in a work tree, or name a range")
	}
	head, err := r.dir.Ref("HEAD")
	if err != nil {
		return Range{}, err
	}
	_, err = r.stagedFiles(ctx, ID(head))
	return Range{Base: ID(head), Staged: true, Reason: "staged changes"}, err
}

// indexCache spares decoding an unchanged index again.
type indexCache struct {
	mu    sync.Mutex
	sum   [sha256.Size]byte
	base  ID
	files []Entry
}

// stagedFiles lists, sorted, the files that the next commit would hold.
func (r *Repo) stagedFiles(ctx context.Context, base ID) ([]Entry, error) {
	data, err := r.dir.IndexBytes()
	if err != nil {
		return nil, err
	}
	cache, sum := &r.index, sha256.Sum256(data)
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if cache.sum == sum && cache.base == base {
		return cache.files, nil
	}
	staged, err := r.dir.Staged(data, string(cmp.Or(base, r.emptyTree())))
	if err != nil {
		return nil, err
	}
	files := make([]Entry, len(staged.Files))
	for i, file := range staged.Files {
		files[i] = Entry{Path: file.Path, ID: ID(file.ID), Mode: canonicalMode(file.Mode)}
	}
	if staged.OnlyChanges {
		if files, err = r.overlay(ctx, base, files); err != nil {
			return nil, err
		}
	}
	cache.sum, cache.base, cache.files = sum, base, files
	return files, nil
}

// overlay lays changed entries over a commit's files. No mode means removed.
func (r *Repo) overlay(ctx context.Context, base ID, changed []Entry) ([]Entry, error) {
	tree, err := r.treeOf(ctx, base)
	if err != nil {
		return nil, err
	}
	files, err := r.listFiles(ctx, tree)
	if err != nil {
		return nil, err
	}
	files = slices.Concat(changed, files)
	slices.SortStableFunc(files, byPath)
	files = slices.CompactFunc(files, func(a, b Entry) bool { return a.Path == b.Path })
	return slices.DeleteFunc(files, func(e Entry) bool { return e.Mode == 0 }), nil
}

func byPath(a, b Entry) int { return strings.Compare(a.Path, b.Path) }

// compareLists returns the changes between two sorted lists of files.
func compareLists(before, after []Entry) []Change {
	var changes []Change
	for len(before) > 0 || len(after) > 0 {
		var old, current Entry
		switch {
		case len(after) == 0 || len(before) > 0 && before[0].Path < after[0].Path:
			old, before = before[0], before[1:]
		case len(before) == 0 || after[0].Path < before[0].Path:
			current, after = after[0], after[1:]
		default:
			old, current, before, after = before[0], after[0], before[1:], after[1:]
		}
		if old != current {
			changes = append(changes, newChange(old, current))
		}
	}
	return changes
}

// findFile looks a path up in a sorted list of files.
func findFile(files []Entry, path string) (Entry, error) {
	if i, ok := slices.BinarySearchFunc(files, Entry{Path: path}, byPath); ok {
		return files[i], nil
	}
	i, _ := slices.BinarySearchFunc(files, Entry{Path: path + "/"}, byPath)
	if i < len(files) && strings.HasPrefix(files[i].Path, path+"/") {
		return Entry{}, pathError(path, ErrNotAFile)
	}
	return Entry{}, pathError(path, ErrNotFound)
}
