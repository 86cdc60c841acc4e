package provider

import (
	"sync"
	"time"

	"mcp-review/report"
)

type activity int

const (
	waitingForModel activity = iota
	runningTools
)

// meter adds up a run's usage. Each moment counts once: as API time while any
// request is open, else as tool time while any tool runs, else as overhead.
type meter struct {
	prices *Prices

	mu     sync.Mutex
	usage  report.Usage
	active [2]int
	since  time.Time
}

func newMeter(m Model) *meter {
	return &meter{prices: m.Prices, usage: report.Usage{Cost: m.EstimateCost(0, 0)}, since: time.Now()}
}

func (m *meter) add(change func(*report.Usage)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	elapsed := now.Sub(m.since).Seconds()
	m.since = now
	switch {
	case m.active[waitingForModel] > 0:
		m.usage.APISeconds += elapsed
	case m.active[runningTools] > 0:
		m.usage.ToolSeconds += elapsed
	default:
		m.usage.OverheadSeconds += elapsed
	}
	change(&m.usage)
}

// busy times an activity until done is called.
func (m *meter) busy(a activity) (done func()) {
	m.add(func(*report.Usage) { m.active[a]++ })
	return func() { m.add(func(*report.Usage) { m.active[a]-- }) }
}

func (m *meter) charge(t tokens) {
	m.add(func(u *report.Usage) {
		u.InputTokens += t.input
		u.OutputTokens += t.output
		u.CacheReadTokens += t.cacheRead
		u.CacheWriteTokens += t.cacheWrite
		if u.Cost == nil {
			return
		}
		if cost, known := m.prices.ofRequest(t); known {
			*u.Cost += cost
		} else {
			u.Cost = nil
		}
	})
}

func (m *meter) total() (usage report.Usage) {
	m.add(func(u *report.Usage) { usage = *u })
	return usage
}
