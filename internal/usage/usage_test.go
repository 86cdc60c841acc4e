package usage

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"mcp-review/report"
)

func printed(t *testing.T, dir string) string {
	t.Helper()
	var out strings.Builder
	if err := Print(&out, dir); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTotals(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if got := printed(t, dir); !strings.HasPrefix(got, "No model runs") {
		t.Errorf("with no history: %q", got)
	}
	if err := os.WriteFile(filepath.Join(dir, fileName), []byte("{\"version\":2}\n{\"version\":1,\"at\":\"20"), 0o600); err != nil {
		t.Fatal(err)
	}
	evening := time.Date(2026, 12, 1, 23, 0, 0, 0, time.FixedZone("", -8*3600))
	var runs sync.WaitGroup
	record := func(at time.Time, model string, cost *float64) {
		runs.Go(func() {
			if err := Record(dir, at, model, report.Usage{Requests: 2, InputTokens: 60, CacheReadTokens: 40, OutputTokens: 10, Cost: cost}); err != nil {
				t.Error(err)
			}
		})
	}
	for range 20 {
		record(evening, "priced", new(0.25))
	}
	record(evening, "odd\x1b", nil)
	record(evening.Add(2*time.Hour), "priced", new(0.5))
	runs.Wait()

	want := `DAY         MODEL    RUNS  REQUESTS  INPUT  OUTPUT  COST
2026-12-01  odd\x1b  1     2         100    10      unknown
2026-12-01  priced   20    40        2000   200     $5.0000
2026-12-02  priced   1     2         100    10      $0.5000
total                22    44        2200   220     $5.5000 + unknown
Left out: 2 damaged or newer-format line(s) of the history.
`
	if got := printed(t, dir); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
