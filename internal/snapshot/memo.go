package snapshot

import (
	"sync"
	"sync/atomic"
)

// memo computes each key's value once, while other keys go ahead.
type memo[K comparable, V any] struct{ cells sync.Map }

type memoCell[V any] struct {
	once  sync.Once
	ready atomic.Bool // the value is there, and no error
	value V
	err   error
}

func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	stored, ok := m.cells.Load(key)
	if !ok {
		stored, _ = m.cells.LoadOrStore(key, new(memoCell[V]))
	}
	cell := stored.(*memoCell[V])
	cell.once.Do(func() {
		cell.value, cell.err = compute()
		cell.ready.Store(cell.err == nil)
	})
	return cell.value, cell.err
}

func (m *memo[K, V]) peek(key K) (value V, ok bool) {
	if stored, ok := m.cells.Load(key); ok && stored.(*memoCell[V]).ready.Load() {
		return stored.(*memoCell[V]).value, true
	}
	return value, false
}

func (m *memo[K, V]) drop(key K) { m.cells.Delete(key) }
