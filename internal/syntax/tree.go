package syntax

// #include <stdlib.h>
// #include "tree.h"
import "C"

import (
	"slices"
	"strings"
	"sync"
	"time"
	"unsafe"
)

// node is a named syntax node. Its descendants are the nodes that follow it, up to after.
type node struct {
	symbol, field uint16
	parent, after int32
	start, end    int32 // bytes
}

// tree is a syntax tree copied out of C in one call: the Go binding would
// cross into C for every node, and back into Go for every allocation.
type tree struct {
	source     string
	nodes      []node
	lineStarts []int32
}

const noNode int32 = -1

var useCAllocator = sync.OnceFunc(func() { C.use_c_allocator() })

// parseTree returns nil when the parse runs out of time or memory.
func parseTree(grammar unsafe.Pointer, source string, limit time.Duration) *tree {
	useCAllocator()
	text := C.CString(source)
	defer C.free(unsafe.Pointer(text))
	limits := C.parse_limits{micros: C.uint64_t(limit.Microseconds()), bytes: MaxParseMemory, depth: MaxDepth}
	flat := C.parse_flat(grammar, text, C.uint32_t(len(source)), limits)
	if flat.nodes == nil {
		return nil
	}
	defer C.free(unsafe.Pointer(flat.nodes))
	t := &tree{source: source, nodes: slices.Clone(unsafe.Slice((*node)(unsafe.Pointer(flat.nodes)), flat.count))}
	offset := 0
	for line := range strings.Lines(source) {
		t.lineStarts = append(t.lineStarts, int32(offset))
		offset += len(line)
	}
	return t
}

func (t *tree) text(n int32) string { return t.source[t.nodes[n].start:t.nodes[n].end] }

func (t *tree) isLeaf(n int32) bool { return t.nodes[n].after == n+1 }

// child returns the first child in the field, or noNode.
func (t *tree) child(n int32, field uint16) int32 {
	for c := n + 1; field != 0 && c < t.nodes[n].after; c = t.nodes[c].after {
		if t.nodes[c].field == field {
			return c
		}
	}
	return noNode
}

func (t *tree) lineAt(offset int32) int {
	line, _ := slices.BinarySearch(t.lineStarts, offset+1)
	return line
}

func (t *tree) firstLine(n int32) int { return t.lineAt(t.nodes[n].start) }

func (t *tree) lastLine(n int32) int { return t.lineAt(max(t.nodes[n].start, t.nodes[n].end-1)) }

// ownsLines reports whether only white space precedes the node on its first
// line, and whether only white space follows it on its last.
func (t *tree) ownsLines(n int32) (first, last bool) {
	before := strings.TrimRight(t.source[:t.nodes[n].start], " \t")
	after := strings.TrimLeft(t.source[t.nodes[n].end:], " \t")
	return before == "" || before[len(before)-1] == '\n', after == "" || after[0] == '\n' || strings.HasSuffix(t.text(n), "\n")
}
