package gitdir

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

const (
	maxSymbolicRefs = 5 // as in git
	listAttempts    = 5
	lockPause       = 20 * time.Millisecond
)

var listedRefs = []string{"refs/heads/", "refs/remotes/", "refs/tags/"}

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

// isRefName keeps the other files of the git folder from being read as refs.
func isRefName(name string) bool {
	if strings.HasPrefix(name, "refs/") {
		return plumbing.ReferenceName(name).Validate() == nil
	}
	return strings.HasSuffix(name, "HEAD") && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == ""
}

// readRef returns nil and no error for a ref that is absent.
func (d *Dir) readRef(name string) (*plumbing.Reference, error) {
	if !isRefName(name) {
		return nil, nil
	}
	folder := d.Path
	if strings.HasPrefix(name, "refs/") && !strings.HasPrefix(name, "refs/bisect/") && !strings.HasPrefix(name, "refs/worktree/") {
		folder = d.Common
	}
	// go-git would pass over such a file, to an older packed value.
	if loose, err := os.ReadFile(filepath.Join(folder, name)); os.IsPermission(err) || err == nil && len(loose) == 0 {
		return nil, fmt.Errorf("the ref %q is empty or unreadable: check its permissions, or run git fsck", name)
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

// Refs returns the ids of all branches, remote-tracking branches and tags.
func (d *Dir) Refs() (map[string]string, error) {
	if d.NeedsGit != "" {
		return d.refsByGit(d.NeedsGit)
	}
	all, err := dotgit.New(osfs.New(d.Common)).Refs()
	for attempt := 1; err != nil && attempt < listAttempts; attempt++ {
		time.Sleep(lockPause) // go-git trips over the lock of a ref that is being written
		all, err = dotgit.New(osfs.New(d.Common)).Refs()
	}
	if err != nil {
		return d.refsByGit(fmt.Sprintf("an unreadable ref (%v)", err))
	}
	refs := make(map[string]string, len(all))
	for _, ref := range all {
		name := ref.Name().String()
		listed := slices.ContainsFunc(listedRefs, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		if listed && !ref.Hash().IsZero() && !strings.HasSuffix(name, ".lock") {
			refs[name] = ref.Hash().String()
		}
	}
	return refs, nil
}

func (d *Dir) refsByGit(need string) (map[string]string, error) {
	out, err := d.git(need, append([]string{"for-each-ref", "--format=%(refname) %(objectname) %(symref)"}, listedRefs...)...)
	refs := map[string]string{}
	for line := range strings.Lines(out) {
		if fields := strings.Fields(line); len(fields) == 2 { // a third marks a symbolic ref
			refs[fields[0]] = fields[1]
		}
	}
	return refs, err
}
