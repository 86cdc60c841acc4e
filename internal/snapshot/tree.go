package snapshot

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

const (
	folder   Mode = 0o040000
	typeBits Mode = 0o170000

	emptyTreeSHA1   ID = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
	emptyTreeSHA256 ID = "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321"

	// pathBytesPerFile makes long paths count for more against MaxTreeFiles.
	pathBytesPerFile = 256
)

// emptyTree is known to git without being stored.
func (r *Repo) emptyTree() ID {
	if r.dir.IDBytes == sha256.Size {
		return emptyTreeSHA256
	}
	return emptyTreeSHA1
}

// canonicalMode drops the permission bits that old versions of git stored.
func canonicalMode(raw uint32) Mode {
	switch mode := Mode(raw); mode & typeBits {
	case 0, folder, Symlink, Submodule:
		return mode & typeBits
	default:
		if mode&0o100 != 0 {
			return Executable
		}
		return Regular
	}
}

func pathError(path string, cause error) error { return fmt.Errorf("%q: %w", path, cause) }

// treeCursor steps through a tree object without copying it.
type treeCursor struct {
	rest     []byte
	idBytes  int
	name, id []byte // nil at the end
	mode     Mode
	damaged  bool
}

func (r *Repo) openTree(ctx context.Context, id ID) (treeCursor, error) {
	c := treeCursor{idBytes: r.dir.IDBytes}
	if id == "" || id == r.emptyTree() {
		return c, nil
	}
	object, err := r.readWhole(ctx, id, plumbing.TreeObject)
	c.rest = object.Data
	c.next()
	return c, err
}

func (c *treeCursor) next() {
	c.name, c.id = nil, nil
	if len(c.rest) == 0 {
		return
	}
	var mode uint32
	space := 0
	for ; space < len(c.rest) && c.rest[space] != ' '; space++ {
		mode = mode<<3 | uint32(c.rest[space]-'0')
	}
	end := bytes.IndexByte(c.rest, 0)
	if c.mode = canonicalMode(mode); c.mode == 0 || end <= space+1 || end+1+c.idBytes > len(c.rest) {
		c.rest, c.damaged = nil, true
		return
	}
	c.name, c.id, c.rest = c.rest[space+1:end], c.rest[end+1:end+1+c.idBytes], c.rest[end+1+c.idBytes:]
}

// compare orders entries as git does, as if a folder's name ended in a slash.
// A finished cursor comes last.
func (c *treeCursor) compare(other *treeCursor) int {
	if c.name == nil || other.name == nil {
		return cmp.Compare(len(other.name), len(c.name))
	}
	shared := min(len(c.name), len(other.name))
	return cmp.Or(bytes.Compare(c.name[:shared], other.name[:shared]), cmp.Compare(c.byteAt(shared), other.byteAt(shared)))
}

func (c *treeCursor) byteAt(i int) byte {
	switch {
	case i < len(c.name):
		return c.name[i]
	case c.mode == folder:
		return '/'
	}
	return 0
}

// take returns the current entry and moves on.
func (c *treeCursor) take(prefix string) Entry {
	var digits [2 * sha256.Size]byte
	entry := Entry{Path: prefix + string(c.name), ID: ID(hex.AppendEncode(digits[:0], c.id)), Mode: c.mode}
	c.next()
	return entry
}

// treeDiff reports the files that differ between two trees, in path order.
type treeDiff struct {
	repo    *Repo
	report  func(old, current Entry)
	visited int
}

func (d *treeDiff) run(ctx context.Context, before, after ID, prefix string, depth int) error {
	if depth > MaxTreeDepth {
		return fmt.Errorf("the tree is %w: folders nest over %d deep at %.80q, so flatten them", ErrTooLarge, MaxTreeDepth, prefix)
	}
	a, err := d.repo.openTree(ctx, before)
	if err != nil {
		return err
	}
	b, err := d.repo.openTree(ctx, after)
	for err == nil && (a.name != nil || b.name != nil) {
		order := a.compare(&b)
		if order == 0 && a.mode == b.mode && bytes.Equal(a.id, b.id) {
			a.next()
			b.next()
			continue
		}
		var old, current Entry
		if order <= 0 {
			old = a.take(prefix)
		}
		if order >= 0 {
			current = b.take(prefix)
		}
		err = d.visit(ctx, old, current, depth)
	}
	if a.damaged || b.damaged {
		return fmt.Errorf("the tree of %q is damaged: run git fsck", cmp.Or(prefix, "/"))
	}
	return err
}

func (d *treeDiff) visit(ctx context.Context, old, current Entry, depth int) error {
	path := cmp.Or(current.Path, old.Path)
	if d.visited += 1 + len(path)/pathBytesPerFile; d.visited > MaxTreeFiles {
		return fmt.Errorf("the tree is %w: it has over %d files and folders, so review a smaller repository", ErrTooLarge, MaxTreeFiles)
	}
	if old.Mode == folder || current.Mode == folder {
		return d.run(ctx, old.ID, current.ID, path+"/", depth+1)
	}
	d.report(old, current)
	return nil
}

// diffTrees lists the changes, sorted by path, without pairing renames.
func (r *Repo) diffTrees(ctx context.Context, before, after ID) ([]Change, error) {
	var changes []Change
	d := treeDiff{repo: r, report: func(old, current Entry) {
		if len(changes) <= MaxChangedFiles {
			changes = append(changes, newChange(old, current))
		}
	}}
	if err := d.run(ctx, before, after, "", 0); err != nil {
		return nil, err
	}
	return changes, checkChanges(changes)
}

func checkChanges(changes []Change) error {
	if len(changes) > MaxChangedFiles {
		return fmt.Errorf("the range is %w: it changes over %d files, so review a shorter one", ErrTooLarge, MaxChangedFiles)
	}
	// A tree that git itself would not write could hide one file behind another.
	for i := 1; i < len(changes); i++ {
		if changes[i-1].Path >= changes[i].Path {
			return fmt.Errorf("the tree is damaged: %q is repeated or out of order; run git fsck", changes[i].Path)
		}
	}
	return nil
}

func newChange(old, current Entry) Change {
	change := Change{Path: cmp.Or(current.Path, old.Path), OldPath: old.Path, Kind: Modified, Old: old, New: current}
	switch {
	case old.Mode == 0:
		change.Kind = Added
	case current.Mode == 0:
		change.Kind = Deleted
	case old.Path != current.Path:
		change.Kind = Renamed
	}
	return change
}

func (r *Repo) listFiles(ctx context.Context, tree ID) ([]Entry, error) {
	var files []Entry
	d := treeDiff{repo: r, report: func(_, file Entry) { files = append(files, file) }}
	if err := d.run(ctx, "", tree, "", 0); err != nil {
		return nil, err
	}
	return slices.Clip(files), nil
}

// lookUp finds a file by its exact path. It follows no link and no "..".
func (r *Repo) lookUp(ctx context.Context, tree ID, path string) (Entry, error) {
	entry := Entry{ID: tree, Mode: folder}
	for name := range strings.SplitSeq(path, "/") {
		if entry.Mode != folder {
			return Entry{}, pathError(path, ErrNotFound)
		}
		c, err := r.openTree(ctx, entry.ID)
		if err != nil {
			return Entry{}, err
		}
		for c.name != nil && string(c.name) != name {
			c.next()
		}
		if c.name == nil {
			return Entry{}, pathError(path, ErrNotFound)
		}
		entry = c.take("")
	}
	if entry.Mode == folder {
		return Entry{}, pathError(path, ErrNotAFile)
	}
	entry.Path = path
	return entry, nil
}

func (r *Repo) entryAt(ctx context.Context, commit ID, path string) (Entry, error) {
	tree, err := r.treeOf(ctx, commit)
	if err != nil {
		return Entry{}, err
	}
	return r.lookUp(ctx, tree, path)
}

// TopNames lists the files and folders at the top of a commit's tree.
func (r *Repo) TopNames(ctx context.Context, commit ID) ([]string, error) {
	tree, err := r.treeOf(ctx, commit)
	if err != nil {
		return nil, err
	}
	var names []string
	c, err := r.openTree(ctx, tree)
	for ; c.name != nil; c.next() {
		names = append(names, string(c.name))
	}
	return names, err
}
