package gitdir

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/index"
)

// File is an entry of the index. A Mode of zero stands for a removal.
type File struct {
	Path, ID string
	Mode     uint32
}

// Staged is what the next commit would hold.
type Staged struct {
	Files []File // sorted by path
	// OnlyChanges says that Files lists differences from the base, not everything.
	OnlyChanges bool
}

// IndexBytes returns the index file as it is now; nil if there is none yet.
func (d *Dir) IndexBytes() ([]byte, error) {
	data, err := os.ReadFile(d.indexFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// Staged decodes the result of IndexBytes. The base is a commit or tree id.
func (d *Dir) Staged(data []byte, base string) (Staged, error) {
	if data == nil {
		return Staged{}, nil
	}
	if d.IDBytes != len(index.Entry{}.Hash) {
		return d.stagedByGit("SHA-256", base)
	}
	var decoded index.Index
	err := index.NewDecoder(bytes.NewReader(data)).Decode(&decoded)
	skipsHash := errors.Is(err, index.ErrInvalidChecksum) && bytes.HasSuffix(data, make([]byte, d.IDBytes))
	if errors.Is(err, index.ErrUnknownExtension) {
		return d.stagedByGit("a split or sparse index", base)
	} else if err != nil && !skipsHash {
		return d.stagedByGit(fmt.Sprintf("an unusual or damaged index (%v)", err), base)
	}
	files := make([]File, 0, len(decoded.Entries))
	for _, e := range decoded.Entries {
		if e.Stage != 0 {
			return Staged{}, conflict(e.Name)
		}
		if !e.IntentToAdd {
			files = append(files, File{e.Name, e.Hash.String(), uint32(e.Mode)})
		}
	}
	return Staged{Files: files}, nil
}

// stagedByGit asks for raw entries. Unlike ls-files, diff-index tells an
// intent to add from an empty file, and leaves a sparse index folded.
func (d *Dir) stagedByGit(need, base string) (Staged, error) {
	out, err := d.git(need, "diff-index", "--cached", "--raw", "-z", "--no-abbrev", "--no-renames",
		"--ita-invisible-in-index", "--ignore-submodules=none", base, "--")
	if err != nil {
		return Staged{}, err
	}
	staged := Staged{OnlyChanges: true}
	for records := strings.Split(out, "\x00"); len(records) >= 2; records = records[2:] {
		fields, path := strings.Fields(records[0]), records[1] // :old-mode new-mode old-id new-id status
		if len(fields) != 5 {
			return Staged{}, fmt.Errorf("unexpected output from git diff-index: %q", records[0])
		}
		if fields[4] == "U" {
			return Staged{}, conflict(path)
		}
		mode, err := strconv.ParseUint(fields[1], 8, 32)
		if err != nil {
			return Staged{}, fmt.Errorf("unexpected output from git diff-index: %w", err)
		}
		staged.Files = append(staged.Files, File{path, fields[3], uint32(mode)})
	}
	return staged, nil
}

func conflict(path string) error {
	return fmt.Errorf("%q has an unresolved merge conflict: resolve it and git add it, then review again", path)
}
