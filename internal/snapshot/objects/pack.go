package objects

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	gitbinary "github.com/go-git/go-git/v5/utils/binary"
	"github.com/klauspost/compress/zlib"
	"golang.org/x/exp/mmap"
)

const maxDeltaChain = 4095 // git's own bound

// pack is a pack file, or a fetched pack in memory.
type pack struct {
	path    string // without the extension; "" if fetched
	number  int64
	data    io.ReaderAt
	index   index
	close   func() error
	fetched []byte
}

func openPack(path string, idBytes int) (*pack, error) {
	file, err := os.Open(path + ".pack")
	if err != nil {
		return nil, err
	}
	mapped, err := mmap.Open(path + ".idx")
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	x := &mappedIndex{file: mapped, idBytes: idBytes}
	p := &pack{path: path, data: file, index: x, close: func() error { return errors.Join(file.Close(), mapped.Close()) }}
	if err := x.check(); err != nil {
		return nil, errors.Join(damaged(path+".idx", err), p.close())
	}
	return p, nil
}

type location struct {
	pack   *pack
	offset int64
}

func (l location) key() int64 { return l.pack.number<<44 | l.offset }

// cursor reads one entry of a pack after another.
type cursor struct {
	input    *bufio.Reader
	inflater io.ReadCloser
}

var cursors = sync.Pool{New: func() any { return &cursor{input: bufio.NewReader(nil)} }}

// entry is the header of a packed object.
type entry struct {
	kind       plumbing.ObjectType
	size       int64
	baseOffset int64  // of an offset delta
	baseID     []byte // of a reference delta
}

// seek reads the header at a location and stops before the compressed bytes.
func (c *cursor) seek(at location, idBytes int) (entry, error) {
	c.input.Reset(io.NewSectionReader(at.pack.data, at.offset, math.MaxInt64-at.offset))
	first, err := c.input.ReadByte()
	if err != nil {
		return entry{}, err
	}
	e := entry{kind: plumbing.ObjectType(first >> 4 & 7), size: int64(first & 15)}
	if first&0x80 != 0 {
		rest, err := binary.ReadUvarint(c.input)
		if err != nil || rest > math.MaxInt64>>4 {
			return e, errors.New("bad object size")
		}
		e.size |= int64(rest) << 4
	}
	switch e.kind {
	case plumbing.OFSDeltaObject:
		back, err := gitbinary.ReadVariableWidthInt(c.input)
		if err != nil || back <= 0 || back > at.offset {
			return e, errors.New("bad delta offset")
		}
		e.baseOffset = at.offset - back
	case plumbing.REFDeltaObject:
		e.baseID = make([]byte, idBytes)
		_, err = io.ReadFull(c.input, e.baseID)
	}
	return e, err
}

// inflate returns the first n bytes of the entry. Reading all of it verifies its checksum.
func (c *cursor) inflate(e entry, n int64) (data []byte, err error) {
	if n > MaxObjectBytes {
		return nil, ErrTooLarge
	}
	if resetter, ok := c.inflater.(zlib.Resetter); ok {
		err = resetter.Reset(c.input, nil)
	} else {
		c.inflater, err = zlib.NewReader(c.input)
	}
	if err != nil {
		return nil, err
	}
	data = make([]byte, n, n+1)
	if _, err = io.ReadFull(c.inflater, data); err != nil || n < e.size {
		return data, err
	}
	if _, err := c.inflater.Read(data[n : n+1]); !errors.Is(err, io.EOF) {
		return nil, cmp.Or(err, errors.New("longer than its header says"))
	}
	return data, nil
}

// delta is one step from a base to the object at a location.
type delta struct {
	at           location
	instructions []byte
}

func (s *Store) readPacked(at location, limit int64) (Object, error) {
	c := cursors.Get().(*cursor)
	defer cursors.Put(c)
	object, err := s.unpack(c, at, limit)
	if err != nil && !errors.Is(err, ErrAbsent) && !errors.Is(err, ErrTooLarge) {
		err = damaged(cmp.Or(at.pack.path, "a fetched")+".pack", err)
	}
	return object, err
}

// unpack follows deltas down to a whole or cached object, then applies them.
// Once the object proves larger than limit, it only samples the chain's end.
func (s *Store) unpack(c *cursor, at location, limit int64) (Object, error) {
	var chain []delta
	size, held := int64(-1), int64(0)
	finish := func(base Object, err error) (Object, error) {
		switch {
		case err != nil:
			return Object{}, err
		case size > limit:
			return Object{base.Type, size, base.Data[:min(int64(len(base.Data)), SampleBytes, size-1)]}, nil
		case len(chain) > 0 && base.Sampled():
			return Object{}, ErrTooLarge
		}
		return s.applyDeltas(base, chain)
	}
	for range maxDeltaChain {
		if base, ok := s.cached(at); ok {
			size = firstKnown(size, base.Size)
			return finish(base, nil)
		}
		e, err := c.seek(at, s.idBytes)
		if err != nil {
			return Object{}, err
		}
		if !e.kind.IsDelta() {
			size = firstKnown(size, e.size)
			data, err := c.inflate(e, bytesToRead(e.size, baseLimit(size, limit)))
			base := Object{e.kind, e.size, data}
			if err == nil && !base.Sampled() && (len(chain) > 0 || e.kind == plumbing.TreeObject) {
				s.remember(at, base)
			}
			return finish(base, err)
		}
		if size <= limit {
			instructions, err := c.inflate(e, bytesToRead(e.size, MaxObjectBytes))
			if err != nil {
				return Object{}, err
			}
			result := resultSize(instructions)
			size, held = firstKnown(size, result), held+e.size
			if size <= limit && max(result, held) > MaxObjectBytes {
				return Object{}, ErrTooLarge
			}
			chain = append(chain, delta{at, instructions})
		}
		if e.baseID == nil {
			at.offset = e.baseOffset
		} else if base, ok := s.locateBase(at.pack, e.baseID); ok {
			at = base
		} else {
			return finish(s.readLoose(hex.EncodeToString(e.baseID), baseLimit(size, limit)))
		}
	}
	return Object{}, errors.New("endless delta chain")
}

// locateBase prefers the delta's own pack: two packs may hold the same pair
// of objects as deltas of each other.
func (s *Store) locateBase(p *pack, id []byte) (location, bool) {
	if offset, ok := p.index.find(id); ok {
		return location{p, offset}, true
	}
	return s.locate(id)
}

func firstKnown(size, next int64) int64 {
	if size < 0 {
		return next
	}
	return size
}

// baseLimit lets a small object be built from a large base.
func baseLimit(size, limit int64) int64 {
	if size > limit {
		return 0
	}
	return MaxObjectBytes
}

// resultSize reads the second of the two sizes that lead a delta.
func resultSize(instructions []byte) int64 {
	_, n := binary.Uvarint(instructions)
	size, _ := binary.Uvarint(instructions[max(n, 0):])
	return int64(min(size, math.MaxInt64))
}

func (s *Store) applyDeltas(object Object, chain []delta) (Object, error) {
	for _, step := range slices.Backward(chain) {
		data, err := packfile.PatchDelta(object.Data, step.instructions)
		if err != nil {
			return Object{}, err
		}
		object.Data, object.Size = data, int64(len(data))
		s.remember(step.at, object)
	}
	return object, nil
}

// The cache holds plain bytes, so an object's type rides behind its data.
func (s *Store) remember(at location, object Object) {
	data := object.Data
	if spare := cap(data) - len(data); spare == 0 || spare > len(data)/4 { // the cache counts lengths alone
		data = append(make([]byte, 0, len(data)+1), data...)
	}
	s.bases.Put(at.key(), append(data, byte(object.Type)))
}

func (s *Store) cached(at location) (Object, bool) {
	data, ok := s.bases.Get(at.key())
	if !ok {
		return Object{}, false
	}
	size := len(data) - 1
	return Object{plumbing.ObjectType(data[size]), int64(size), data[:size:size]}, true
}
