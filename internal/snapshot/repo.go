package snapshot

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"

	"mcp-review/internal/snapshot/gitdir"
	"mcp-review/internal/snapshot/objects"
)

// Repo is an open repository.
type Repo struct {
	dir     *gitdir.Dir
	store   *objects.Store
	commits sync.Map // ID to *commit
	fetcher fetcher
	index   indexCache
}

// Open finds the repository that holds the folder. Like git, it heeds GIT_DIR
// and GIT_INDEX_FILE.
func Open(folder string) (*Repo, error) {
	dir, err := gitdir.Find(folder)
	if err != nil {
		return nil, err
	}
	store, err := objects.Open(dir.IDBytes, dir.ObjectDirs...)
	if err != nil {
		return nil, err
	}
	return &Repo{dir: dir, store: store}, nil
}

// Close releases the repository's files.
func (r *Repo) Close() error {
	r.fetcher.forget()
	return r.store.Close()
}

// Root is the top of the work tree, or "" in a bare repository.
func (r *Repo) Root() string { return r.dir.Root }

// GitDir is the repository's own folder; a linked work tree has one to itself.
func (r *Repo) GitDir() string { return r.dir.Path }

// Branch is the current branch, or "" when HEAD is detached.
func (r *Repo) Branch() string { return r.dir.Branch() }

// Refs returns the branches, remote-tracking branches and tags by full name.
// An annotated tag is not peeled.
func (r *Repo) Refs(context.Context) (map[string]ID, error) {
	all, err := r.dir.Refs()
	refs := make(map[string]ID, len(all))
	for name, id := range all {
		refs[name] = ID(id)
	}
	return refs, err
}

// Layout describes how the repository is stored.
func (r *Repo) Layout() Layout {
	layout := Layout{Bare: r.dir.Root == "", Shallow: r.dir.Shallow(), Partial: r.dir.Partial(), ReadBy: "go-git"}
	if r.dir.NeedsGit != "" {
		layout.ReadBy = "git (" + r.dir.NeedsGit + ")"
	}
	return layout
}

// Refresh picks up new packs, and asks the remote afresh from now on. Local
// refs are always read as they are.
func (r *Repo) Refresh() error {
	r.fetcher.forget()
	return r.store.Refresh()
}

// read returns an object, fetching it if need be. Past limit it is a sample.
func (r *Repo) read(ctx context.Context, id ID, kind plumbing.ObjectType, limit int64) (objects.Object, error) {
	if err := ctx.Err(); err != nil {
		return objects.Object{}, err
	}
	object, err := r.store.Read(string(id), limit)
	if errors.Is(err, objects.ErrAbsent) {
		if kind == plumbing.CommitObject {
			err = r.fetchCommit(ctx, id)
		} else {
			err = r.fetchContent(ctx, []ID{id})
		}
		if err != nil {
			return object, r.missing(kind, id, err)
		}
		object, err = r.store.Read(string(id), limit)
	}
	if err != nil {
		return object, fmt.Errorf("%s %s: %w", kind, id.Short(), err)
	}
	if object.Type != kind && (kind != plumbing.CommitObject || object.Type != plumbing.TagObject) {
		return object, fmt.Errorf("%s is a %s, not a %s", id.Short(), object.Type, kind)
	}
	return object, nil
}

// readWhole is read for commits and trees, of which a sample is no use.
func (r *Repo) readWhole(ctx context.Context, id ID, kind plumbing.ObjectType) (objects.Object, error) {
	object, err := r.read(ctx, id, kind, objects.MaxObjectBytes)
	if err == nil && object.Sampled() {
		err = fmt.Errorf("%s %s is %w: the limit is %d MiB", kind, id.Short(), ErrTooLarge, objects.MaxObjectBytes>>20)
	}
	return object, err
}

// missing words an ErrMissing with its cause and remedy.
func (r *Repo) missing(kind plumbing.ObjectType, id ID, cause error) error {
	remedy := "run git fetch, or git fsck if that does not bring it"
	switch {
	case errors.Is(cause, ErrGone):
		remedy = "it may have been force-pushed away, so name another range"
	case kind == plumbing.CommitObject && r.dir.Shallow():
		remedy = "the clone is shallow, so run git fetch --unshallow (in CI, set fetch-depth: 0 or GIT_DEPTH: 0)"
	case kind != plumbing.CommitObject && r.dir.Partial():
		remedy = "the clone is partial, so make its remote reachable, or clone without a filter"
	}
	if errors.Is(cause, errNoRemote) {
		return fmt.Errorf("%s %s is %w: %s", kind, id.Short(), ErrMissing, remedy)
	}
	return fmt.Errorf("%s %s is %w and could not be fetched (%w): %s", kind, id.Short(), ErrMissing, cause, remedy)
}
