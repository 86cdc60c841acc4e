package provider

import (
	"context"
	"iter"
	"strconv"
	"sync/atomic"

	"mcp-review/host/review"
	"mcp-review/internal/answercache"
)

// memory is the answer cache as one run sees it.
type memory struct {
	cache *answercache.Cache
	tools *toolset
	// scope names who was asked, and with which tools.
	scope string
	grown atomic.Bool
}

func newMemory(o Options, tools *toolset) *memory {
	parts := []string{o.Model.Provider, o.Model.BaseURL, o.Model.ID, strconv.Itoa(o.ToolRounds)}
	for _, tool := range tools.offered {
		parts = append(parts, tool.Name, tool.Description, string(tool.Schema))
	}
	return &memory{cache: o.Cache, tools: tools, scope: answercache.Digest(parts...)}
}

// recall yields the stored answers to the job whose tool calls still give the same results.
func (m *memory) recall(ctx context.Context, job review.Job) iter.Seq[string] {
	return func(yield func(string) bool) {
		if m.cache == nil {
			return
		}
		for _, key := range job.Keys {
			entry, found := m.cache.Get(m.scope + key)
			if found && m.stillHolds(ctx, entry.Lookups) && !yield(entry.Answer) {
				return
			}
		}
	}
}

func (m *memory) stillHolds(ctx context.Context, lookups []answercache.Lookup) bool {
	for i, result := range m.tools.run(ctx, lookups) {
		if answercache.Digest(result.Text) != lookups[i].Digest {
			return false
		}
	}
	return true
}

func (m *memory) keep(job review.Job, entry answercache.Entry) {
	if m.cache != nil && len(job.Keys) > 0 {
		m.cache.Put(m.scope+job.Keys[0], entry)
		m.grown.Store(true)
	}
}

func (m *memory) close() {
	if m.grown.Load() {
		m.cache.Trim()
	}
}
