// Package answercache keeps accepted model answers on disk, one file each.
// It is only ever a saving: what cannot be read is a miss, and what cannot be
// written is dropped.
package answercache

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2"
)

// The bounds of the cache. Past either, the least recently used entries go.
const (
	MaxEntries = 4096
	MaxBytes   = 64 << 20
)

const (
	formatVersion = "1"
	extension     = ".answer"
)

// Cache is a folder of answers. Any number of processes may share it.
type Cache struct{ dir string }

// Entry is an answer and the tool calls that it rests on.
type Entry struct {
	Answer  string   `json:"answer"`
	Lookups []Lookup `json:"lookups,omitempty"`
}

// Lookup is a tool call, with the Digest of its result.
type Lookup struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	Digest    string          `json:"digest"`
}

// Open returns the cache in dir, which is made on the first Put.
func Open(dir string) *Cache { return &Cache{dir: dir} }

// Digest names a list of texts by its content.
func Digest(parts ...string) string {
	sum := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(sum, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// Get returns the entry under key, if it is there and whole.
func (c *Cache) Get(key string) (Entry, bool) {
	var entry Entry
	path := c.path(key)
	data, err := os.ReadFile(path)
	if err != nil {
		return entry, false
	}
	checksum, body, _ := bytes.Cut(data, []byte("\n"))
	if string(checksum) != Digest(key, string(body)) || json.Unmarshal(body, &entry) != nil {
		return entry, false
	}
	_ = os.Chtimes(path, time.Time{}, time.Now())
	return entry, true
}

// Put stores entry under key, readable by its owner alone.
func (c *Cache) Put(key string, entry Entry) {
	body, err := json.Marshal(entry)
	if err != nil || os.MkdirAll(c.dir, 0o700) != nil {
		return
	}
	data := append([]byte(Digest(key, string(body))+"\n"), body...)
	_ = renameio.WriteFile(c.path(key), data, 0o600, renameio.WithTempDir(c.dir))
}

// Trim brings the cache within its bounds.
func (c *Cache) Trim() { c.trim(MaxEntries, MaxBytes) }

func (c *Cache) trim(entries int, size int64) {
	listing, _ := os.ReadDir(c.dir)
	var files []fs.FileInfo
	for _, item := range listing {
		// This also matches the temporary file of a run that was killed.
		if ours, _ := filepath.Match("*"+extension+"*", item.Name()); !ours {
			continue
		}
		if info, err := item.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for i, file := range files {
		if size -= file.Size(); i >= entries || size < 0 {
			_ = os.Remove(filepath.Join(c.dir, file.Name()))
		}
	}
}

func (c *Cache) path(key string) string {
	return filepath.Join(c.dir, Digest(formatVersion, key)+extension)
}
