// Package gitdir finds a repository and reads its settings, refs and index.
// go-git reads them where it can, and the git binary where it cannot.
package gitdir

import (
	"crypto/sha1" //nolint:gosec // for its size alone
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Dir is a repository's own folder.
type Dir struct {
	Root    string // of the work tree; "" if bare
	Path    string
	Common  string // shared by all work trees
	IDBytes int
	// NeedsGit names what keeps go-git from reading the refs; "" if nothing.
	NeedsGit string
	// ObjectDirs are the object folders, without their alternates.
	ObjectDirs []string

	indexFile string
	partial   bool
}

// Extensions that do not change how refs are stored.
var harmlessExtensions = []string{
	"noop", "noop-v1", "partialclone", "preciousobjects", "worktreeconfig", "relativeworktrees", "submodulepathconfig",
}

// Find looks for the repository that holds the folder.
func Find(folder string) (*Dir, error) {
	start, err := filepath.Abs(folder)
	if err == nil {
		start, err = filepath.EvalSymlinks(start)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open %q (%w): give --repo the folder of a git repository", folder, err)
	}
	d, err := discover(start)
	if err != nil {
		return nil, err
	}
	d.Common, d.IDBytes = d.Path, sha1.Size
	if common, err := os.ReadFile(filepath.Join(d.Path, "commondir")); err == nil {
		d.Common = relativeTo(d.Path, string(common))
	}
	// A pre-receive hook finds the pushed objects through these variables.
	d.ObjectDirs = append([]string{filepath.Join(d.Common, "objects")},
		filepath.SplitList(os.Getenv("GIT_ALTERNATE_OBJECT_DIRECTORIES"))...)
	if dir := os.Getenv("GIT_OBJECT_DIRECTORY"); dir != "" {
		d.ObjectDirs = append(d.ObjectDirs, dir)
	}
	d.indexFile = d.findIndex()
	return d, d.readFormat()
}

func discover(start string) (*Dir, error) {
	// A hook's GIT_DIR says nothing about another folder named by --repo.
	if path := os.Getenv("GIT_DIR"); path != "" && sameFile(start, ".") {
		return named(relativeTo(start, path), start)
	}
	for folder := start; ; folder = filepath.Dir(folder) {
		dotGit := filepath.Join(folder, ".git")
		if link, err := os.ReadFile(dotGit); err == nil {
			path := relativeTo(folder, strings.TrimPrefix(string(link), "gitdir: "))
			if !isGitDir(path) {
				return nil, fmt.Errorf("%q points to %q, which is not a git repository: in a container, mount that folder too", dotGit, path)
			}
			return &Dir{Root: folder, Path: path}, nil
		}
		if _, err := os.Stat(filepath.Join(dotGit, "HEAD")); os.IsPermission(err) {
			return nil, fmt.Errorf("no permission to read %q: run as its owner", dotGit)
		}
		switch {
		case isGitDir(dotGit):
			return &Dir{Root: folder, Path: dotGit}, nil
		case isGitDir(folder):
			return &Dir{Path: folder}, nil
		case folder == filepath.Dir(folder):
			return nil, fmt.Errorf("%q is not a git repository: run inside one, or name one with --repo", start)
		}
	}
}

// named opens the repository that GIT_DIR names.
func named(path, start string) (*Dir, error) {
	if !isGitDir(path) {
		return nil, fmt.Errorf("GIT_DIR is %q, which is not a git repository: unset it", path)
	}
	d := &Dir{Root: relativeTo(start, os.Getenv("GIT_WORK_TREE")), Path: path}
	if sameFile(d.Root, path) {
		d.Root = ""
	}
	return d, nil
}

func isGitDir(path string) bool {
	return exists(path, "HEAD") && (exists(path, "objects") || exists(path, "commondir"))
}

func exists(folder, name string) bool {
	_, err := os.Lstat(filepath.Join(folder, name))
	return err == nil
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

func relativeTo(folder, path string) string {
	if path = strings.TrimRight(path, "\r\n"); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(folder, path)
}

// findIndex honours GIT_INDEX_FILE unless a hook of another repository set it.
func (d *Dir) findIndex() string {
	if name := os.Getenv("GIT_INDEX_FILE"); name != "" {
		path, err := filepath.Abs(name)
		if err != nil || !exists(filepath.Dir(path), ".") {
			path = relativeTo(d.Root, name) // git gives it from the top of the work tree
		}
		if owner := filepath.Dir(path); !isGitDir(owner) || sameFile(owner, d.Path) {
			return path
		}
	}
	return filepath.Join(d.Path, "index")
}

func (d *Dir) readFormat() error {
	config, err := d.config()
	if err != nil {
		return err
	}
	for _, s := range config {
		switch {
		case s.section == "remote" && s.key == "promisor":
			d.partial = d.partial || s.value != "false"
		case s.section != "extensions":
		case s.key == "objectformat" && s.value == "sha256":
			d.IDBytes, d.NeedsGit = sha256.Size, "SHA-256"
		case s.key == "objectformat" && s.value == "sha1", s.key == "refstorage" && s.value == "files":
		case s.key == "refstorage":
			d.NeedsGit = s.value
		case slices.Contains(harmlessExtensions, s.key):
			d.partial = d.partial || s.key == "partialclone"
		case d.NeedsGit == "":
			d.NeedsGit = "the extension " + s.key
		}
	}
	if d.NeedsGit != "" {
		_, err = d.git(d.NeedsGit, "rev-parse", "--git-dir")
	}
	return err
}

// Partial reports whether the clone was made with a filter.
func (d *Dir) Partial() bool { return d.partial }

// Shallow reports whether the history is cut off.
func (d *Dir) Shallow() bool { return exists(d.Common, "shallow") }
