package provider

import (
	"cmp"
	"math"
	"sync"

	"mcp-review/report"
)

// expectedOutput is the room set aside for a reply, in tokens, until its real size is known.
const expectedOutput = 4000

// budget shares a run's tokens among the requests in flight.
type budget struct {
	limit    int
	released *sync.Cond
	spent    int
	reserved int
}

func newBudget(limit int) *budget {
	return &budget{limit: cmp.Or(limit, math.MaxInt), released: sync.NewCond(&sync.Mutex{})}
}

// reserve sets tokens aside for a request with that much input, and says how
// long its reply may be. It waits while open requests might use up the room.
// The caller must settle.
func (b *budget) reserve(input int) (maxOutput int, err error) {
	b.released.L.Lock()
	defer b.released.L.Unlock()
	for b.reserved > 0 && b.spent+b.reserved+input+expectedOutput > b.limit {
		b.released.Wait()
	}
	if b.spent+input > b.limit {
		return 0, failed(report.FaultBudget, "the token budget of %d does not cover this job; raise --max-tokens", b.limit)
	}
	maxOutput = max(b.limit-b.spent-b.reserved-input, expectedOutput)
	b.reserved += input + expectedOutput
	return maxOutput, nil
}

// settle replaces the reservation for input by what the request really used.
func (b *budget) settle(input, used int) {
	b.released.L.Lock()
	defer b.released.L.Unlock()
	b.reserved -= input + expectedOutput
	b.spent += used
	b.released.Broadcast()
}

func (b *budget) left() int {
	b.released.L.Lock()
	defer b.released.L.Unlock()
	return b.limit - b.spent
}
