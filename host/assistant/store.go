package assistant

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"mcp-review/host/review"
)

var (
	errBusy    = errors.New("busy: another review operation is running on this repository; wait for it to finish, then try again")
	errNoRun   = errors.New("there is no active run: start one with review_prepare (in a shell, mcp-review external prepare)")
	errDamaged = errors.New("the stored run is damaged or from another build: prepare again")
)

// header is what never changes in a run.
type header struct {
	Build    string `json:"build"`
	RunID    string `json:"run_id"`
	SourceID string `json:"source_id"`
	Rev      string `json:"rev"`
}

type storedRun struct {
	Header header `json:"header"`
	// Answered has the schema of each job that is no longer pending, for checking a resubmission.
	Answered map[string]review.Schema `json:"answered"`
	State    review.State             `json:"state"`
}

type digest [sha256.Size]byte

func digestOf(data []byte) digest { return sha256.Sum256(data) }

// store keeps a repository's one active run, readable by its owner alone.
type store struct{ dir string }

func (s store) file() string { return filepath.Join(s.dir, "run.json") }

// lock admits one review operation. Each call opens the file anew, so it excludes goroutines as well as processes.
func (s store) lock() (unlock func(), err error) {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, s.unusable(err)
	}
	lock := flock.New(filepath.Join(s.dir, "run.lock"), flock.SetPermissions(0o600))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, s.unusable(err)
	}
	if !locked {
		return nil, errBusy
	}
	return func() { _ = lock.Unlock() }, nil
}

// read needs no lock, since the file is replaced whole.
func (s store) read() ([]byte, error) {
	data, err := os.ReadFile(s.file())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errNoRun
	}
	if err != nil {
		return nil, s.unusable(err)
	}
	return data, nil
}

func (s store) write(run storedRun) (digest, error) {
	data, err := json.Marshal(run)
	if err != nil {
		return digest{}, err
	}
	if err := renameio.WriteFile(s.file(), data, 0o600, renameio.WithTempDir(s.dir), renameio.WithStaticPermissions(0o600)); err != nil {
		return digest{}, s.unusable(err)
	}
	return digestOf(data), nil
}

func (s store) unusable(err error) error {
	return fmt.Errorf("the run cannot be stored (%w): make %s writable, or set XDG_STATE_HOME to a folder that is", err, s.dir)
}

func decodeRun(data []byte) (storedRun, error) {
	var run storedRun
	if json.Unmarshal(data, &run) != nil || run.Header.RunID == "" || run.Answered == nil {
		return run, errDamaged
	}
	return run, nil
}
