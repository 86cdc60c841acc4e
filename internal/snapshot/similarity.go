package snapshot

import (
	"bytes"
	"cmp"
	"hash/crc32"
	"slices"
)

const (
	maxChunkBytes = 64
	// These bound the work for each added file, which keeps the search linear.
	maxPostingsRead = 256 // and a few more for each chunk
	maxCandidates   = 8
)

// chunk is a line, or a piece of a long one, with the bytes that all its copies take.
type chunk struct{ hash, bytes uint32 }

// fingerprint measures similarity as git does: by the bytes in shared chunks.
type fingerprint struct {
	size   int
	chunks []chunk // sorted by hash
}

func newFingerprint(data []byte) fingerprint {
	table := crc32.MakeTable(crc32.Castagnoli) // built once, and done in hardware
	size := len(data)
	if bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}
	var keys []uint64
	for line := range bytes.Lines(data) {
		for piece := range slices.Chunk(line, maxChunkBytes) {
			keys = append(keys, uint64(crc32.Checksum(piece, table))<<32|uint64(len(piece)))
		}
	}
	slices.Sort(keys)
	var chunks []chunk
	for _, key := range keys {
		if last := len(chunks) - 1; last >= 0 && chunks[last].hash == uint32(key>>32) {
			chunks[last].bytes += uint32(key)
		} else {
			chunks = append(chunks, chunk{uint32(key >> 32), uint32(key)})
		}
	}
	return fingerprint{size: min(size, len(data)), chunks: slices.Clone(chunks)}
}

// similarity is the share of the larger file that the two have in common.
func (f fingerprint) similarity(other fingerprint) float64 {
	var shared uint32
	for a, b := f.chunks, other.chunks; len(a) > 0 && len(b) > 0; {
		switch {
		case a[0].hash < b[0].hash:
			a = a[1:]
		case a[0].hash > b[0].hash:
			b = b[1:]
		default:
			shared, a, b = shared+min(a[0].bytes, b[0].bytes), a[1:], b[1:]
		}
	}
	return float64(shared) / float64(max(f.size, other.size, 1))
}

// chunkIndex finds the files that hold a chunk.
type chunkIndex struct {
	prints   []fingerprint
	postings []uint64 // hash<<32 | file, sorted
	shared   []int    // scratch space, by file
}

func newChunkIndex(prints []fingerprint, files []int) *chunkIndex {
	x := &chunkIndex{prints: prints, shared: make([]int, len(prints))}
	for _, file := range files {
		for _, c := range prints[file].chunks {
			x.postings = append(x.postings, uint64(c.hash)<<32|uint64(file))
		}
	}
	slices.Sort(x.postings)
	return x
}

// candidates returns the few files that share most with f, judged by its rarest chunks.
func (x *chunkIndex) candidates(f fingerprint) []int {
	type holders struct {
		postings []uint64
		bytes    int
	}
	var lists []holders
	for _, c := range f.chunks {
		start, _ := slices.BinarySearch(x.postings, uint64(c.hash)<<32)
		if start < len(x.postings) && uint32(x.postings[start]>>32) == c.hash {
			count, _ := slices.BinarySearch(x.postings[start:], uint64(c.hash)<<32|1<<31)
			lists = append(lists, holders{x.postings[start : start+count], int(c.bytes)})
		}
	}
	slices.SortStableFunc(lists, func(a, b holders) int { return len(a.postings) - len(b.postings) })
	var files []int
	budget := maxPostingsRead + 4*len(lists)
	for _, list := range lists {
		if len(list.postings) > budget && len(files) > 0 {
			break
		}
		for _, posting := range list.postings[:min(len(list.postings), budget)] {
			file := int(uint32(posting))
			if x.shared[file] == 0 {
				files = append(files, file)
			}
			x.shared[file] += list.bytes
		}
		budget -= len(list.postings)
	}
	share := func(file int) float64 { return float64(x.shared[file]) / float64(max(f.size, x.prints[file].size)) }
	slices.SortFunc(files, func(a, b int) int { return cmp.Or(cmp.Compare(share(b), share(a)), a-b) })
	for _, file := range files {
		x.shared[file] = 0
	}
	return files[:min(len(files), maxCandidates)]
}
