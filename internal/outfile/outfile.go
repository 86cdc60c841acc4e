// Package outfile writes the files that a user asked for.
package outfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"
)

// Prepare creates the file's folder and checks that the file can be written, before anything is spent on its content.
func Prepare(path string) error {
	if isStream(path) {
		return nil
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return syscall.EISDIR
	}
	if err := makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	// The closing dot fails for a "folder" that is a file.
	return unix.Access(filepath.Dir(path)+"/.", unix.W_OK)
}

// Write replaces the file in one step, so that a reader sees the old content or the new.
func Write(path string, data []byte) error {
	if isStream(path) {
		return os.WriteFile(path, data, 0o644)
	}
	if err := renameio.WriteFile(path, data, 0o644, renameio.WithTempDir(filepath.Dir(path))); err != nil {
		return err
	}
	HandOver(path)
	return nil
}

// isStream is true for /dev/stdout and its kin, which must not be renamed over.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && (!info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/std") || strings.HasPrefix(path, "/dev/fd/"))
}

func makeFolder(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := makeFolder(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	HandOver(dir)
	return nil
}

// HandOver gives a file to the owner of its folder. A container runs as root, and the next CI step does not.
func HandOver(path string) {
	var folder unix.Stat_t
	if os.Geteuid() == 0 && unix.Stat(filepath.Dir(path), &folder) == nil {
		_ = os.Lchown(path, int(folder.Uid), int(folder.Gid)) // Some mounts have no owners.
	}
}
