package snapshot

import (
	"context"
	"slices"
)

// CommitChanges lists what a commit changed against its first parent. For a
// merge, that is only the files that differ from every parent.
func (s *Snapshot) CommitChanges(c Commit) ([]Change, error) {
	s.prefetchRange()
	return s.byCommit.get(c.ID, func() ([]Change, error) {
		if c.ID == s.bounds.Head && len(c.Parents) == 1 && c.Parents[0] == s.bounds.Base {
			return s.changes, nil
		}
		changes, err := s.repo.commitChanges(s.ctx, c.ID)
		if err != nil {
			return nil, err
		}
		return s.repo.pairRenames(s.ctx, changes)
	})
}

// commitChanges pairs no renames.
func (r *Repo) commitChanges(ctx context.Context, id ID) ([]Change, error) {
	c, err := r.commit(ctx, id)
	if err != nil {
		return nil, err
	}
	if len(c.parents) == 0 {
		return r.diffTrees(ctx, "", c.tree)
	}
	var changes []Change
	for i, parent := range c.parents {
		tree, err := r.treeOf(ctx, parent)
		if err != nil {
			return nil, err
		}
		against, err := r.diffTrees(ctx, tree, c.tree)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			changes = against
		}
		changes = slices.DeleteFunc(slices.Clone(changes), func(change Change) bool {
			_, differs := findChange(against, change.Path)
			return !differs
		})
	}
	return changes, nil
}

// prefetchRange brings every version that the range's commits wrote in one
// request, where reading them in turn would take one each.
func (s *Snapshot) prefetchRange() {
	s.prefetchCommits.Do(func() {
		r := s.repo
		if len(s.commits) < 2 || !r.dir.Partial() && len(r.store.Fetched()) == 0 {
			return
		}
		var trees, blobs []ID
		for _, c := range s.commits {
			if tree, err := r.treeOf(s.ctx, c.ID); err == nil && tree != r.emptyTree() {
				trees = append(trees, tree)
			}
		}
		r.prefetch(s.ctx, trees)
		for _, c := range s.commits {
			changes, _ := r.commitChanges(s.ctx, c.ID) // the reader of that commit gets the error
			blobs = blobsOf(blobs, changes)
		}
		r.prefetch(s.ctx, blobs)
	})
}
