package app

import (
	"fmt"
	"time"

	"mcp-review/report"
)

// logInterval spaces the progress lines of a log; a terminal gets one line, redrawn.
const logInterval = 5 * time.Second

type progress struct {
	Streams
	model           string
	width           int
	live            bool
	started, logged time.Time
}

func newProgress(streams Streams, model string) *progress {
	p := &progress{Streams: streams, model: model, started: time.Now()}
	p.width, p.live = terminalWidth(streams.Err)
	return p
}

func (p *progress) update(done, total int) {
	line := fmt.Sprintf("%d of %d jobs answered by %s, %.0fs", done, total, p.model, time.Since(p.started).Seconds())
	switch {
	case p.live:
		fmt.Fprint(p.Err, "\r\x1b[K", report.Clip(report.Inert(line), max(p.width-1, 20)))
	case time.Since(p.logged) >= logInterval:
		p.logged = time.Now()
		p.Logf("%s", line)
	}
}

func (p *progress) finish() {
	if p.live {
		fmt.Fprint(p.Err, "\r\x1b[K")
	}
}
