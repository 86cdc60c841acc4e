package syntax

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"mcp-review/internal/snapshot"
)

// Past one of these limits a file is left unparsed, and gets line windows and word search.
const (
	MaxBytes       = 1 << 20
	MaxParseTime   = 3 * time.Second
	MaxParseMemory = 96 << 20
)

// MaxDepth is how deep in a syntax tree declarations and calls are looked for.
const MaxDepth = 1000

// A parse takes a share of MaxBytes by its size, and at least this much.
const minParseShare = MaxBytes / 4

// Cache parses each blob once. It is safe for concurrent use.
type Cache struct {
	mu    sync.Mutex
	files map[cacheKey]*cachedFile
}

type cacheKey struct {
	blob     snapshot.ID
	size     int // a blob's masked and unmasked texts share its id
	language *Language
}

type cachedFile struct {
	once sync.Once
	file *File
}

// NewCache returns an empty cache.
func NewCache() *Cache { return &Cache{files: map[cacheKey]*cachedFile{}} }

// Parse outlines the text. The result is never nil.
func (c *Cache) Parse(text *snapshot.Text) *File {
	language := LanguageOf(text.Path)
	if language == nil || len(text.Content) > MaxBytes {
		return &File{}
	}
	if text.ID == "" {
		return parse(language, text)
	}
	key := cacheKey{text.ID, len(text.Content), language}
	c.mu.Lock()
	entry := c.files[key]
	if entry == nil {
		entry = &cachedFile{}
		c.files[key] = entry
	}
	c.mu.Unlock()
	entry.once.Do(func() { entry.file = parse(language, text) })
	return entry.file
}

// parseSlots bounds the trees in memory at once: Go does not limit how many goroutines are inside C.
var parseSlots = semaphore.NewWeighted(MaxBytes)

func parse(language *Language, text *snapshot.Text) *File {
	share := int64(max(len(text.Content), minParseShare))
	_ = parseSlots.Acquire(context.Background(), share) // fails only when its context ends
	defer parseSlots.Release(share)
	deadline := time.Now().Add(MaxParseTime)
	language, source := language.adapt(text.Path, text.Content)
	t := parseTree(language.grammar(), source, MaxParseTime)
	if t == nil {
		return &File{}
	}
	return outline(language, t, deadline)
}
