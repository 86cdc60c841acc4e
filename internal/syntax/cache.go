package syntax

import (
	"runtime"
	"sync"
	"time"

	"mcp-review/internal/snapshot"
)

// Past either limit a file is left unparsed, and gets line windows and word search.
const (
	MaxBytes     = 1 << 20
	MaxParseTime = 3 * time.Second
)

const maxParallelParses = 4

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
var parseSlots = make(chan struct{}, min(runtime.GOMAXPROCS(0), maxParallelParses))

func parse(language *Language, text *snapshot.Text) *File {
	parseSlots <- struct{}{}
	defer func() { <-parseSlots }()
	deadline := time.Now().Add(MaxParseTime)
	language, source := language.adapt(text.Path, text.Content)
	t := parseTree(language.grammar(), source, MaxParseTime)
	if t == nil {
		return &File{}
	}
	return outline(language, t, deadline)
}
