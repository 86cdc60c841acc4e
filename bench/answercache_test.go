package bench

import (
	"os/exec"
	"testing"
	"time"

	"mcp-review/internal/testkit"
	"mcp-review/internal/testkit/modelstub"
)

// BenchmarkCachedReview repeats the review of a real two-file commit. The first run
// stores a finding, its tool call and its verdict; the others may ask nothing.
func BenchmarkCachedReview(b *testing.B) {
	small := peerRanges[0]
	dir, binary := small.dir(b), testkit.Binary(b)
	stub := modelstub.Start(b, answerOurs)
	env := append(stub.Env(), "HOME="+b.TempDir())
	review := func() time.Duration {
		cmd := exec.CommandContext(b.Context(), binary, small.base+".."+small.head, "--fail-on", "never")
		cmd.Dir, cmd.Env = dir, env
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, out)
		}
		return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	review()
	bought := len(stub.Requests())
	var cpu time.Duration
	for b.Loop() {
		cpu += review()
	}
	b.ReportMetric(cpu.Seconds()/float64(b.N), "cpu-s/op")
	if again := len(stub.Requests()) - bought; bought == 0 || again > 0 {
		b.Fatalf("%d requests at first, and %d after", bought, again)
	}
}
