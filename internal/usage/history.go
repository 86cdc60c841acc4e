// Package usage keeps a history of what runs cost, and totals it.
package usage

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"mcp-review/report"
)

const (
	fileName      = "usage.jsonl"
	formatVersion = 1
)

// run is one line of the history.
type run struct {
	Version int          `json:"version"`
	At      time.Time    `json:"at"`
	Model   string       `json:"model"`
	Usage   report.Usage `json:"usage"`
}

// Record adds a run to the history in dir. Concurrent runs need no lock: each
// makes one appending write.
func Record(dir string, at time.Time, model string, u report.Usage) error {
	line, err := json.Marshal(run{Version: formatVersion, At: at, Model: model, Usage: u})
	if err != nil {
		return fmt.Errorf("record usage: %w", err)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("record usage: %w", err)
	}
	file, err := os.OpenFile(filepath.Join(dir, fileName), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return fmt.Errorf("record usage: %w", err)
	}
	// The leading newline keeps a torn line from spoiling this one.
	_, err = fmt.Fprintf(file, "\n%s\n", line)
	return errors.Join(err, file.Close())
}

// read returns the runs in dir, and how many lines are damaged or of another version.
func read(dir string) (runs []run, unreadable int, err error) {
	data, err := os.ReadFile(filepath.Join(dir, fileName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, 0, fmt.Errorf("read the usage history: %w", err)
	}
	for line := range bytes.Lines(data) {
		var r run
		switch {
		case len(bytes.TrimSpace(line)) == 0:
		case json.Unmarshal(line, &r) != nil || r.Version != formatVersion:
			unreadable++
		default:
			runs = append(runs, r)
		}
	}
	return runs, unreadable, nil
}
