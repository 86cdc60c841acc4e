// Package objects reads git objects from disk and from fetched packs.
//
// go-git's own storage loads every pack index whole and cannot be shared by
// goroutines. This store searches the indexes in place and keeps no read
// position, and leaves loose objects, deltas and pack scanning to go-git.
package objects

import (
	"bufio"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/objfile"
)

const (
	// MaxObjectBytes is the largest object that is ever held in memory.
	MaxObjectBytes = 64 << 20
	// SampleBytes is how much is read of an object that is past the caller's limit.
	SampleBytes = 8000

	baseCacheBytes    = 4 * cache.MiByte
	maxBaseCacheBytes = 32 * cache.MiByte
	baseBytesPerFile  = 8 * cache.KiByte
)

// Errors to test for with errors.Is.
var (
	ErrAbsent   = errors.New("no such object")
	ErrTooLarge = errors.New("too large")
)

// Object is a git object. Its Data is shared and must not be changed.
type Object struct {
	Type plumbing.ObjectType
	Size int64
	Data []byte
}

// Sampled reports that Data holds only the first bytes of the object, or of
// the similar object that it is stored as a delta of.
func (o Object) Sampled() bool { return int64(len(o.Data)) != o.Size }

// Store is safe for parallel readers. Ids are hexadecimal.
type Store struct {
	dirs    []string
	idBytes int
	bases   *cache.BufferLRU

	mu     sync.RWMutex // held for a whole read, so that no pack closes under it
	packs  []*pack
	opened int64
}

// Open reads the object folders and their alternates.
func Open(idBytes int, dirs ...string) (*Store, error) {
	s := &Store{idBytes: idBytes, bases: cache.NewBufferLRU(baseCacheBytes)}
	for _, dir := range dirs {
		s.addDir(dir)
	}
	if err := s.Refresh(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Store) addDir(dir string) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil || slices.Contains(s.dirs, dir) {
		return // its objects are reported when they are missed
	}
	s.dirs = append(s.dirs, dir)
	alternates, _ := os.ReadFile(filepath.Join(dir, "info", "alternates"))
	for line := range strings.Lines(string(alternates)) {
		switch line = strings.TrimRight(line, "\r\n"); {
		case filepath.IsAbs(line):
			s.addDir(line)
		case line != "" && line[0] != '#':
			s.addDir(filepath.Join(dir, line))
		}
	}
}

// Refresh opens new packs and closes those that git has removed.
func (s *Store) Refresh() error {
	onDisk := map[string]bool{}
	for _, dir := range s.dirs {
		files, err := os.ReadDir(filepath.Join(dir, "pack"))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for _, file := range files {
			if name, ok := strings.CutSuffix(file.Name(), ".idx"); ok {
				onDisk[filepath.Join(dir, "pack", name)] = true
			}
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.packs = slices.DeleteFunc(s.packs, func(p *pack) bool {
		gone := p.path != "" && !onDisk[p.path]
		if gone {
			_ = p.close() // opened read-only
		}
		delete(onDisk, p.path)
		return gone
	})
	for path := range onDisk {
		p, err := openPack(path, s.idBytes)
		if errors.Is(err, fs.ErrNotExist) {
			continue // git is repacking
		} else if err != nil {
			return err
		}
		s.add(p)
	}
	return nil
}

func (s *Store) add(p *pack) {
	s.opened++
	p.number = s.opened
	s.packs = append(s.packs, p)
}

// ExpectFiles grows the cache of delta bases for reading so many files out of
// pack order. One too small would have each read rebuild its whole chain.
func (s *Store) ExpectFiles(count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.bases.MaxSize = max(s.bases.MaxSize, min(cache.FileSize(count)*baseBytesPerFile, maxBaseCacheBytes))
}

// Close releases the packs.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var err error
	for _, p := range s.packs {
		err = errors.Join(err, p.close())
	}
	s.packs = nil
	return err
}

// Read returns the object, or a sample of it if it is larger than limit.
func (s *Store) Read(id string, limit int64) (Object, error) {
	object, err := s.readLocked(id, limit)
	if errors.Is(err, ErrAbsent) && s.Refresh() == nil { // git may have packed it since
		object, err = s.readLocked(id, limit)
	}
	return object, err
}

func (s *Store) readLocked(id string, limit int64) (Object, error) {
	raw, ok := s.decode(id)
	if !ok {
		return Object{}, ErrAbsent
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	if at, ok := s.locate(raw); ok {
		return s.readPacked(at, limit)
	}
	return s.readLoose(id, limit)
}

func (s *Store) decode(id string) ([]byte, bool) {
	raw, err := hex.DecodeString(id)
	return raw, err == nil && len(raw) == s.idBytes
}

func (s *Store) locate(id []byte) (location, bool) {
	for _, p := range s.packs {
		if offset, ok := p.index.find(id); ok {
			return location{p, offset}, true
		}
	}
	return location{}, false
}

// Position reports whether the object is here, and gives a number to sort by:
// objects read in that order share their delta bases.
func (s *Store) Position(id string) (int64, bool) {
	raw, ok := s.decode(id)
	if !ok {
		return 0, false
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	if at, ok := s.locate(raw); ok {
		return at.key(), true
	}
	return 0, slices.ContainsFunc(s.dirs, func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, id[:2], id[2:]))
		return err == nil
	})
}

// Has reports whether the object is here.
func (s *Store) Has(id string) bool {
	_, ok := s.Position(id)
	return ok
}

// WithPrefix lists the ids that start with the prefix, of two digits or more.
func (s *Store) WithPrefix(prefix string) []string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	var ids []string
	for _, p := range s.packs {
		ids = append(ids, p.index.withPrefix(prefix)...)
	}
	for _, dir := range s.dirs {
		files, _ := os.ReadDir(filepath.Join(dir, prefix[:2]))
		for _, file := range files {
			if id := prefix[:2] + file.Name(); len(id) == 2*s.idBytes && strings.HasPrefix(id, prefix) {
				ids = append(ids, id)
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (s *Store) readLoose(id string, limit int64) (Object, error) {
	for _, dir := range s.dirs {
		file, err := os.Open(filepath.Join(dir, id[:2], id[2:]))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return Object{}, err
		}
		object, err := decodeLoose(file, limit)
		if err = errors.Join(err, file.Close()); err != nil {
			return Object{}, damaged(file.Name(), err)
		}
		return object, nil
	}
	return Object{}, ErrAbsent
}

func decodeLoose(file io.Reader, limit int64) (Object, error) {
	reader, err := objfile.NewReader(bufio.NewReader(file))
	if err != nil {
		return Object{}, err
	}
	var object Object
	if object.Type, object.Size, err = reader.Header(); err == nil {
		object.Data = make([]byte, bytesToRead(object.Size, limit))
		_, err = io.ReadFull(reader, object.Data)
	}
	return object, errors.Join(err, reader.Close())
}

func bytesToRead(size, limit int64) int64 {
	if size > limit {
		return min(size, SampleBytes)
	}
	return max(size, 0)
}

func damaged(file string, cause error) error {
	return fmt.Errorf("%s is damaged (%w): run git fsck, or clone again", file, cause)
}
