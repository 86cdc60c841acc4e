package snapshot

import (
	"container/heap"
	"context"
	"errors"
	"slices"
	"sort"
)

const blameFetchDepth = 64

// Blame names the commits that last wrote some head lines, following renames
// and merges. It looks at no more than maxCommits commits.
func (s *Snapshot) Blame(ctx context.Context, path string, lines Span, maxCommits int) ([]BlameSpan, error) {
	s.prefetchRange()
	authors, err := s.blame(withFetchLimit(ctx, MaxBlameFetches), path, lines, func(ID) bool {
		maxCommits--
		return maxCommits >= 0
	})
	if err != nil {
		return nil, err
	}
	var spans []BlameSpan
	commits := map[ID]Commit{"": {}}
	for i, id := range authors {
		if i > 0 && id == authors[i-1] {
			spans[len(spans)-1].Lines.End++
			continue
		}
		if _, ok := commits[id]; !ok {
			c, err := s.repo.Commit(ctx, id)
			if err != nil {
				return nil, err
			}
			commits[id] = s.maskCommit(c)
		}
		line := max(lines.Start, 1) + i
		spans = append(spans, BlameSpan{Lines: Span{line, line}, Commit: commits[id], Known: id != ""})
	}
	return spans, nil
}

// Introduced returns the commit of the range that wrote a head line, or else
// the range's last commit that touched the file.
func (s *Snapshot) Introduced(ctx context.Context, path string, line int) (Commit, bool) {
	if len(s.commits) == 0 {
		return Commit{}, false
	}
	s.prefetchRange()
	// Element 0 is the last commit to touch the file, and the rest are by line.
	authors, _ := s.authors.get(path, func() ([]ID, error) {
		inRange := make(map[ID]bool, len(s.commits))
		for _, c := range s.commits {
			inRange[c.ID] = true
		}
		byLine, _ := s.blame(ctx, path, Span{1, MaxFileBytes}, func(id ID) bool { return inRange[id] })
		return append([]ID{s.lastToTouch(ctx, path)}, byLine...), nil
	})
	id := authors[0]
	if line > 0 && line < len(authors) && authors[line] != "" {
		id = authors[line]
	}
	i := slices.IndexFunc(s.commits, func(c Commit) bool { return c.ID == id })
	if i < 0 {
		return Commit{}, false
	}
	return s.maskCommit(s.commits[i]), true
}

func (s *Snapshot) lastToTouch(ctx context.Context, path string) ID {
	for _, c := range slices.Backward(s.commits) {
		own, _ := s.repo.entryAt(ctx, c.ID, path)
		inherited := slices.ContainsFunc(c.Parents, func(parent ID) bool {
			theirs, _ := s.repo.entryAt(ctx, parent, path)
			return theirs == own
		})
		if !inherited && (len(c.Parents) > 0 || own != Entry{}) {
			return c.ID
		}
	}
	return ""
}

// tracked is a line on its way back through history.
type tracked struct {
	slot int // in the result
	line int // in the suspect's version
}

// suspect is a version of the file with the lines that it may have written.
type suspect struct {
	file  Entry
	lines []tracked
}

// blamer hands each line to a parent that has it. The commit left holding a line wrote it.
type blamer struct {
	repo     *Repo
	authors  []ID
	queue    newestFirst
	suspects map[ID][]suspect
	last     *Text // a parent's text is most often the next to be needed
}

// blame returns a commit for each line, or "" where enter or the history stopped it.
func (s *Snapshot) blame(ctx context.Context, path string, lines Span, enter func(ID) bool) ([]ID, error) {
	file, err := s.Entry(Head, path)
	if err != nil {
		return nil, err
	}
	text, err := s.Unmasked(file)
	if err != nil {
		return nil, err
	}
	start := suspect{file: file}
	for slot := range text.Slice(lines) {
		start.lines = append(start.lines, tracked{slot, max(lines.Start, 1) + slot})
	}
	b := &blamer{repo: s.repo, authors: make([]ID, len(start.lines)), suspects: map[ID][]suspect{}, last: text}
	if !s.bounds.Staged {
		err = b.accuse(ctx, s.bounds.Head, start)
	} else if change, changed := s.Change(path); !changed {
		err = b.accuse(ctx, s.bounds.Base, start)
	} else if change.Kind != Added {
		_, err = b.passTo(ctx, s.bounds.Base, change.Old, start)
	}
	for err == nil && b.queue.Len() > 0 {
		c := heap.Pop(&b.queue).(*commit)
		suspects := b.suspects[c.id]
		delete(b.suspects, c.id)
		if !enter(c.id) {
			continue
		}
		for _, version := range suspects {
			if failure := b.examine(ctx, c, version); !errors.Is(failure, ErrMissing) && !errors.Is(failure, ErrTooLarge) {
				err = errors.Join(err, failure)
			}
		}
	}
	return b.authors, err
}

func (b *blamer) accuse(ctx context.Context, id ID, version suspect) error {
	c, err := b.repo.commit(ctx, id)
	if err != nil || len(version.lines) == 0 {
		return err
	}
	others := b.suspects[c.id]
	if others == nil {
		heap.Push(&b.queue, c)
	}
	if i := slices.IndexFunc(others, func(other suspect) bool { return other.file == version.file }); i >= 0 {
		others[i].lines = slices.Concat(others[i].lines, version.lines)
	} else {
		b.suspects[c.id] = append(others, version)
	}
	return nil
}

func (b *blamer) examine(ctx context.Context, c *commit, version suspect) error {
	earlier := make([]Entry, len(c.parents))
	for i, id := range c.parents {
		parent, err := b.repo.ancestor(ctx, id, blameFetchDepth)
		if err != nil {
			return err
		}
		if earlier[i], err = b.earlierVersion(ctx, parent, c, version.file.Path); err != nil {
			return err
		}
		if earlier[i].ID == version.file.ID {
			return b.accuse(ctx, id, suspect{earlier[i], version.lines})
		}
	}
	for i, file := range earlier {
		if file.Mode == 0 || len(version.lines) == 0 {
			continue
		}
		var err error
		if version.lines, err = b.passTo(ctx, c.parents[i], file, version); err != nil {
			return err
		}
	}
	for _, t := range version.lines {
		b.authors[t.slot] = c.id
	}
	return nil
}

// earlierVersion finds the file in a parent, under its old name if it was renamed.
func (b *blamer) earlierVersion(ctx context.Context, parent, child *commit, path string) (Entry, error) {
	file, err := b.repo.lookUp(ctx, parent.tree, path)
	if !errors.Is(err, ErrNotFound) && !errors.Is(err, ErrNotAFile) {
		return file, err
	}
	changes, err := b.repo.diffTrees(ctx, parent.tree, child.tree)
	if err != nil {
		return Entry{}, err
	}
	changes = slices.DeleteFunc(changes, func(c Change) bool { return c.Kind != Deleted && c.Path != path })
	changes, err = b.repo.pairRenames(ctx, changes)
	change, _ := findChange(changes, path)
	return change.Old, err
}

// passTo gives a parent the lines that its file has too, and returns the rest.
func (b *blamer) passTo(ctx context.Context, parent ID, file Entry, version suspect) (kept []tracked, err error) {
	after := b.last
	if after.ID != version.file.ID {
		if after, err = b.repo.text(ctx, version.file); err != nil {
			return nil, err
		}
	}
	before, err := b.repo.text(ctx, file)
	if errors.Is(err, ErrBinary) || errors.Is(err, ErrEncoding) {
		return version.lines, nil
	} else if err != nil {
		return nil, err
	}
	b.last = before
	hunks := diffTexts(before, after)
	passed := suspect{file: file}
	for _, t := range version.lines {
		next := sort.Search(len(hunks), func(i int) bool { return hunks[i].New.Start > t.line })
		if next > 0 {
			h := hunks[next-1]
			if h.New.Contains(t.line) {
				kept = append(kept, t)
				continue
			}
			t.line += h.Old.End - h.New.End
		}
		passed.lines = append(passed.lines, t)
	}
	return kept, b.accuse(ctx, parent, passed)
}
