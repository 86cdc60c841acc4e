package ledger

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"mcp-review/internal/outfile"
	"mcp-review/internal/snapshot"
)

// Store keeps one branch's ledger.
type Store interface {
	// Load returns snapshot.ErrNotFound when there is none.
	Load(ctx context.Context) (data []byte, version string, err error)
	// Save returns snapshot.ErrConflict unless the stored version is still the given one; "" means none.
	Save(ctx context.Context, data []byte, version string) error
	fmt.Stringer
}

// storedName is one path segment, since git cannot hold both the refs a and a/b.
func storedName(branch string) string {
	const longest = 200
	if name := url.QueryEscape(branch); len(name) <= longest {
		return name
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(branch)))
}

// InFolder keeps the ledger as a file in dir.
func InFolder(dir, branch string) Store {
	return folderStore(filepath.Join(dir, storedName(branch)+".json"))
}

type folderStore string

func (s folderStore) String() string { return string(s) }

func (s folderStore) Load(context.Context) ([]byte, string, error) {
	data, err := os.ReadFile(string(s))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, "", snapshot.ErrNotFound
	}
	return data, fmt.Sprintf("%x", sha256.Sum256(data)), err
}

func (s folderStore) Save(ctx context.Context, data []byte, version string) error {
	if err := outfile.Prepare(string(s)); err != nil {
		return err
	}
	lock := flock.New(string(s) + ".lock")
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	outfile.HandOver(lock.Path())
	switch _, current, err := s.Load(ctx); {
	case err != nil && !errors.Is(err, snapshot.ErrNotFound):
		return err
	case current != version:
		return snapshot.ErrConflict
	}
	return outfile.Write(string(s), data)
}

// InRef keeps the ledger in a ref on the remote.
func InRef(repo *snapshot.Repo, remote snapshot.Remote, branch string) Store {
	return refStore{repo, remote, "refs/mcp-review/" + storedName(branch)}
}

type refStore struct {
	repo   *snapshot.Repo
	remote snapshot.Remote
	ref    string
}

func (s refStore) String() string { return s.ref }

func (s refStore) Load(ctx context.Context) ([]byte, string, error) {
	data, version, err := s.repo.ReadState(ctx, s.remote, s.ref)
	return data, string(version), err
}

func (s refStore) Save(ctx context.Context, data []byte, version string) error {
	err := s.repo.WriteState(ctx, s.remote, s.ref, data, snapshot.ID(version))
	if err != nil && !errors.Is(err, snapshot.ErrConflict) {
		return fmt.Errorf("%w; the token needs to push (on GitHub, contents: write)", err)
	}
	return err
}
