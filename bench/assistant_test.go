package bench

import (
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-review/internal/testkit"
)

// TestPrepareOnALargeRange times review_prepare on 249 files of cli/cli, each time in a new server.
func TestPrepareOnALargeRange(t *testing.T) {
	const runs, limit = 5, 5 * time.Second
	r := realRange{"cli", "30f3a389", "44ee1776"}
	dir := r.dir(t)
	var walls, cpus []time.Duration
	for range runs {
		cmd := exec.CommandContext(t.Context(), testkit.Binary(t), "mcp", "--repo", dir)
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}
		client := sdk.NewClient(&sdk.Implementation{Name: "bench", Version: "1"}, nil)
		session, err := client.Connect(t.Context(), &sdk.CommandTransport{Command: cmd}, nil)
		if err != nil {
			t.Fatal(err)
		}
		began := time.Now()
		result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "review_prepare", Arguments: map[string]string{"rev": r.base + ".." + r.head}})
		walls = append(walls, time.Since(began))
		if err != nil || result.IsError {
			t.Fatalf("%v %+v", err, result)
		}
		_ = session.Close()
		cpus = append(cpus, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
	}
	slices.Sort(walls)
	slices.Sort(cpus)
	t.Logf("%s: median of %d runs %s, with %s of CPU", r, runs, walls[runs/2].Round(time.Millisecond), cpus[runs/2].Round(time.Millisecond))
	if walls[runs/2] > limit {
		t.Errorf("over %s", limit)
	}
}
