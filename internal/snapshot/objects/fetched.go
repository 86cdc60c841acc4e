package objects

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

// AddPack makes a fetched pack readable. It stays compressed, and may be thin.
// An object whose delta base is not here is left out, to be fetched by id.
func (s *Store) AddPack(data []byte) error {
	p := &pack{data: bytes.NewReader(data), fetched: data, close: func() error { return nil }}
	index := memoryIndex{}
	p.index = index
	deltas, err := indexWholeObjects(data, index)
	if err != nil {
		return fmt.Errorf("the remote sent a damaged pack: %w", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.add(p)
	for before := -1; before != len(deltas); { // a base may follow its delta
		before = len(deltas)
		if deltas, err = s.indexDeltas(p, deltas, index); err != nil {
			return err
		}
	}
	return nil
}

// indexWholeObjects verifies the pack and returns the offsets of its deltas.
func indexWholeObjects(data []byte, index memoryIndex) (deltas []int64, err error) {
	scanner := packfile.NewScanner(bytes.NewReader(data))
	_, count, err := scanner.Header()
	if err != nil {
		return nil, err
	}
	for range count {
		header, err := scanner.NextObjectHeader()
		if err != nil {
			return nil, err
		}
		if header.Type.IsDelta() {
			deltas = append(deltas, header.Offset)
			if _, _, err := scanner.NextObject(io.Discard); err != nil {
				return nil, err
			}
			continue
		}
		hasher := plumbing.NewHasher(header.Type, header.Length)
		if _, _, err := scanner.NextObject(hasher); err != nil {
			return nil, err
		}
		id := hasher.Sum()
		index[string(id[:])] = header.Offset
	}
	_, err = scanner.Checksum()
	return deltas, err
}

// indexDeltas returns those whose base it did not find.
func (s *Store) indexDeltas(p *pack, offsets []int64, index memoryIndex) (unresolved []int64, err error) {
	for _, offset := range offsets {
		object, err := s.readPacked(location{p, offset}, MaxObjectBytes)
		switch {
		case errors.Is(err, ErrAbsent):
			unresolved = append(unresolved, offset)
		case errors.Is(err, ErrTooLarge) || err == nil && object.Sampled():
		case err != nil:
			return nil, err
		default:
			// A second copy could close a circle of deltas.
			id := plumbing.ComputeHash(object.Type, object.Data)
			if _, known := s.locate(id[:]); !known {
				index[string(id[:])] = offset
			}
		}
	}
	return unresolved, nil
}

// Fetched returns the packs given to AddPack, in order.
func (s *Store) Fetched() [][]byte {
	s.mu.RLock()
	defer s.mu.RUnlock()
	var packs [][]byte
	for _, p := range s.packs {
		if p.fetched != nil {
			packs = append(packs, p.fetched)
		}
	}
	return packs
}
