package gitdir

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

const maxSymbolicRefs = 5 // as in git

// Ref returns the id under a full ref name, or "" if there is none.
func (d *Dir) Ref(name string) (string, error) {
	if d.NeedsGit != "" {
		return d.RevParse(d.NeedsGit, name)
	}
	for range maxSymbolicRefs {
		ref, err := d.readRef(name)
		if ref == nil {
			return "", err
		}
		if ref.Type() == plumbing.HashReference {
			if ref.Hash().IsZero() {
				return "", fmt.Errorf("the ref %q is damaged: run git fsck", name)
			}
			return ref.Hash().String(), nil
		}
		name = ref.Target().String()
	}
	return "", fmt.Errorf("the ref %q points to itself: repair it with git symbolic-ref", name)
}

// readRef returns nil and no error for a ref that is absent.
func (d *Dir) readRef(name string) (*plumbing.Reference, error) {
	folder := d.Path
	if strings.HasPrefix(name, "refs/") {
		if plumbing.ReferenceName(name).Validate() != nil {
			return nil, nil
		}
		if !strings.HasPrefix(name, "refs/bisect/") && !strings.HasPrefix(name, "refs/worktree/") {
			folder = d.Common
		}
	} else if !strings.HasSuffix(name, "HEAD") || strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") != "" {
		return nil, nil
	}
	ref, err := dotgit.New(osfs.New(folder)).Ref(plumbing.ReferenceName(name))
	if errors.Is(err, plumbing.ErrReferenceNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the ref %q (%w): run git fsck", name, err)
	}
	return ref, nil
}

// Branch returns the current branch, or "" when HEAD is detached.
func (d *Dir) Branch() string {
	var target string
	if d.NeedsGit != "" {
		target, _ = d.git(d.NeedsGit, "symbolic-ref", "--quiet", "HEAD")
	} else if ref, _ := d.readRef("HEAD"); ref != nil {
		target = ref.Target().String()
	}
	return strings.TrimPrefix(target, "refs/heads/")
}

// RevParse has git resolve a revision. It returns "" for an unknown one.
func (d *Dir) RevParse(need, revision string) (string, error) {
	id, err := d.git(need, "rev-parse", "--quiet", "--verify", "--end-of-options", revision)
	if errors.Is(err, errNoMatch) {
		return "", nil
	}
	return id, err
}
