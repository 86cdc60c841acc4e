package objects

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"sort"
	"strings"

	"golang.org/x/exp/mmap"
)

// index finds objects in one pack.
type index interface {
	find(id []byte) (offset int64, ok bool)
	withPrefix(prefix string) []string
}

// The layout of a version 2 pack index: a header, a count for each first byte,
// then tables of ids, checksums, offsets and 64-bit offsets.
const (
	indexHeader  = "\xfftOc\x00\x00\x00\x02"
	idsStart     = len(indexHeader) + 256*4
	largeOffset  = 1 << 31
	maxIDBytes   = 32
	bytesPerWord = 4
)

// mappedIndex searches an index file in place, so opening it costs nothing.
type mappedIndex struct {
	file    *mmap.ReaderAt
	idBytes int
	count   int
}

func (x *mappedIndex) check() error {
	header := make([]byte, len(indexHeader))
	if _, err := x.file.ReadAt(header, 0); err != nil || string(header) != indexHeader {
		return errors.New("not a version 2 pack index")
	}
	x.count = x.countUpTo(255)
	if x.file.Len() < idsStart+x.count*(x.idBytes+2*bytesPerWord)+2*x.idBytes {
		return errors.New("cut short")
	}
	return nil
}

// word reads as zero past the end of the file, which no object has as offset.
func (x *mappedIndex) word(at int) int {
	var word [bytesPerWord]byte
	_, _ = x.file.ReadAt(word[:], int64(at))
	return int(binary.BigEndian.Uint32(word[:]))
}

func (x *mappedIndex) countUpTo(firstByte int) int {
	if firstByte < 0 {
		return 0
	}
	return x.word(len(indexHeader) + firstByte*bytesPerWord)
}

func (x *mappedIndex) id(n int, buffer *[maxIDBytes]byte) []byte {
	_, _ = x.file.ReadAt(buffer[:x.idBytes], int64(idsStart+n*x.idBytes))
	return buffer[:x.idBytes]
}

// search returns the number of the first id that is not below the key.
func (x *mappedIndex) search(key []byte) int {
	var buffer [maxIDBytes]byte
	low, high := x.countUpTo(int(key[0])-1), x.countUpTo(int(key[0]))
	return low + sort.Search(high-low, func(i int) bool { return bytes.Compare(x.id(low+i, &buffer), key) >= 0 })
}

func (x *mappedIndex) find(id []byte) (int64, bool) {
	var buffer [maxIDBytes]byte
	n := x.search(id)
	if n >= x.count || !bytes.Equal(x.id(n, &buffer), id) {
		return 0, false
	}
	offsets := idsStart + x.count*(x.idBytes+bytesPerWord)
	offset := x.word(offsets + n*bytesPerWord)
	if offset < largeOffset {
		return int64(offset), true
	}
	at := offsets + x.count*bytesPerWord + (offset-largeOffset)*2*bytesPerWord
	return int64(x.word(at))<<32 | int64(x.word(at+bytesPerWord)), true
}

func (x *mappedIndex) withPrefix(prefix string) []string {
	key, err := hex.DecodeString(prefix + strings.Repeat("0", len(prefix)%2))
	if err != nil {
		return nil
	}
	var ids []string
	var buffer [maxIDBytes]byte
	for n := x.search(key); n < x.count; n++ {
		id := hex.EncodeToString(x.id(n, &buffer))
		if !strings.HasPrefix(id, prefix) {
			break
		}
		ids = append(ids, id)
	}
	return ids
}

// memoryIndex holds the offsets of a fetched pack by raw id.
type memoryIndex map[string]int64

func (x memoryIndex) find(id []byte) (int64, bool) {
	offset, ok := x[string(id)]
	return offset, ok
}

func (x memoryIndex) withPrefix(prefix string) []string {
	var ids []string
	for raw := range x {
		if id := hex.EncodeToString([]byte(raw)); strings.HasPrefix(id, prefix) {
			ids = append(ids, id)
		}
	}
	return ids
}
