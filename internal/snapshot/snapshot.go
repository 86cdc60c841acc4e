package snapshot

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

const (
	// maxLookUps is how many paths are looked up in trees before listing a whole side pays.
	maxLookUps = 500
	// Bytes that a cached text takes beyond its content.
	lineOverhead = 16
	textOverhead = 1024
)

// Snapshot is a range, read lazily. What it returns is shared: do not change it.
type Snapshot struct {
	ctx     context.Context // for reads that fetch
	repo    *Repo
	bounds  Range
	mask    Masker
	changes []Change
	commits []Commit // not masked
	trees   map[Side]ID
	staged  []Entry

	lookUps         atomic.Int64
	cachedBytes     atomic.Int64
	maskedCommits   func() []Commit
	prefetchCommits sync.Once
	files           memo[Side, []Entry]
	decoded         memo[Entry, texts]
	patches         memo[string, *Patch]
	byCommit        memo[ID, []Change]
	authors         memo[string, []ID]
}

// Snapshot reads the range's commits and changed files. A nil Masker hides nothing.
func (r *Repo) Snapshot(ctx context.Context, bounds Range, mask Masker) (*Snapshot, error) {
	if mask == nil {
		mask = func(_, text string) string { return text }
	}
	s := &Snapshot{ctx: ctx, repo: r, bounds: bounds, mask: mask, trees: map[Side]ID{}}
	s.maskedCommits = sync.OnceValue(func() []Commit {
		masked := make([]Commit, len(s.commits))
		for i, c := range s.commits {
			masked[i] = s.maskCommit(c)
		}
		return masked
	})
	var err error
	if s.trees[Base], err = r.treeOf(ctx, bounds.Base); err != nil {
		return nil, err
	}
	if bounds.Staged {
		err = s.readIndex()
	} else if bounds.Head != "" || bounds.Base != "" {
		err = s.readCommits()
	}
	if err != nil {
		return nil, err
	}
	r.store.ExpectFiles(len(s.changes))
	r.prefetch(ctx, blobsOf(nil, s.changes))
	if s.changes, err = r.pairRenames(ctx, s.changes); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Snapshot) readIndex() (err error) {
	if s.staged, err = s.repo.stagedFiles(s.ctx, s.bounds.Base); err != nil {
		return err
	}
	base, err := s.Files(Base)
	if err != nil {
		return err
	}
	s.changes = compareLists(base, s.staged)
	return checkChanges(s.changes)
}

func (s *Snapshot) readCommits() (err error) {
	if s.commits, err = s.repo.between(s.ctx, s.bounds.Head, s.bounds.Base); err != nil {
		return err
	}
	if s.trees[Head], err = s.repo.treeOf(s.ctx, s.bounds.Head); err != nil {
		return err
	}
	s.changes, err = s.repo.diffTrees(s.ctx, s.trees[Base], s.trees[Head])
	return err
}

func blobsOf(ids []ID, changes []Change) []ID {
	for _, change := range changes {
		ids = appendFetchable(appendFetchable(ids, change.Old), change.New)
	}
	return ids
}

// Range is what the snapshot was made from.
func (s *Snapshot) Range() Range { return s.bounds }

// Repo is the repository that the snapshot reads.
func (s *Snapshot) Repo() *Repo { return s.repo }

// SourceID identifies the content of both sides. Rewording a commit, touching
// the index or committing what was staged does not change it.
func (s *Snapshot) SourceID() string {
	content := []byte(s.trees[Base])
	for _, c := range s.changes {
		content = fmt.Appendf(content, "\x00%s\x00%s\x00%o %s", c.OldPath, c.Path, uint32(c.New.Mode), c.New.ID)
	}
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// Commits lists the range's commits, oldest first, with masked messages.
func (s *Snapshot) Commits() []Commit { return s.maskedCommits() }

func (s *Snapshot) maskCommit(c Commit) Commit {
	c.Message = s.mask("", c.Message)
	return c
}

// Changes lists the changed files, sorted by path.
func (s *Snapshot) Changes() []Change { return s.changes }

// Change finds a changed file by its Path.
func (s *Snapshot) Change(path string) (Change, bool) { return findChange(s.changes, path) }

func findChange(changes []Change, path string) (Change, bool) {
	i, ok := slices.BinarySearchFunc(changes, path, func(c Change, path string) int { return strings.Compare(c.Path, path) })
	if !ok {
		return Change{}, false
	}
	return changes[i], true
}

// side gives the head for Rules when the range names no commit for them.
func (s *Snapshot) side(side Side) Side {
	if side == Rules && s.bounds.Rules == "" {
		return Head
	}
	return side
}

func (s *Snapshot) tree(side Side) (ID, error) {
	if side == Rules {
		return s.repo.treeOf(s.ctx, s.bounds.Rules)
	}
	return s.trees[side], nil
}

// Files lists every file of a side, sorted by path.
func (s *Snapshot) Files(side Side) ([]Entry, error) {
	if side = s.side(side); side == Head && s.bounds.Staged {
		return s.staged, nil
	}
	return s.files.get(side, func() ([]Entry, error) {
		tree, err := s.tree(side)
		if err != nil {
			return nil, err
		}
		return s.repo.listFiles(s.ctx, tree)
	})
}

// Entry finds a file by its exact path. A folder is ErrNotAFile.
func (s *Snapshot) Entry(side Side, path string) (Entry, error) {
	if side = s.side(side); side == Head && s.bounds.Staged {
		return findFile(s.staged, path)
	}
	if files, ok := s.files.peek(side); ok {
		return findFile(files, path)
	}
	if s.lookUps.Add(1) > maxLookUps {
		if files, err := s.Files(side); err == nil {
			return findFile(files, path)
		}
	}
	if change, ok := s.Change(path); ok && side == Head && change.Kind != Deleted {
		return change.New, nil
	}
	tree, err := s.tree(side)
	if err != nil {
		return Entry{}, err
	}
	return s.repo.lookUp(s.ctx, tree, path)
}

// Text reads a file, masked. A symlink is its link text, and a submodule the
// line "Subproject commit ID".
func (s *Snapshot) Text(side Side, path string) (*Text, error) {
	entry, err := s.Entry(side, path)
	if err != nil {
		return nil, err
	}
	both, err := s.texts(entry)
	return both.masked, err
}

// Unmasked reads a file with its secrets, for checks and parsing. Never show it.
func (s *Snapshot) Unmasked(e Entry) (*Text, error) {
	if both, ok := s.decoded.peek(e); ok {
		return both.plain, nil
	}
	return s.repo.text(s.ctx, e) // not kept: the checks read every version of every file
}

// texts are one and the same unless the file holds a secret.
type texts struct{ plain, masked *Text }

func (s *Snapshot) texts(e Entry) (texts, error) {
	return s.decoded.get(e, func() (texts, error) {
		plain, err := s.repo.text(s.ctx, e)
		if err != nil || plain.Content == "" {
			return texts{plain, plain}, err
		}
		if s.cachedBytes.Add(int64(textOverhead+len(plain.Content)+len(plain.Lines)*lineOverhead)) > MaxCachedBytes {
			s.decoded.drop(e)
		}
		content := s.mask(e.Path, plain.Content)
		if content == plain.Content {
			return texts{plain, plain}, nil
		}
		masked := plain.withContent(content)
		masked.undecoded = ""
		if len(masked.Lines) != len(plain.Lines) {
			return texts{}, fmt.Errorf("masking %q changed its line count", e.Path)
		}
		return texts{plain, masked}, nil
	})
}
