package bench

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"mcp-review/internal/testkit"
	"mcp-review/internal/testkit/modelstub"
	"mcp-review/report"
)

type realRange struct{ repo, base, head string }

var peerRanges = []realRange{
	{"cli", "fafda489", "e7446676"},
	{"cli", "1d382306", "8a82e3a8"},
	{"cli", "30f3a389", "44ee1776"},
	{"flask", "7b008869", "fbb6f0bc"},
	{"flask", "8728c3e4", "ab814966"},
	{"vite", "f6547698", "a98c8d95"},
}

func (r realRange) String() string { return r.repo + " " + r.base + ".." + r.head }

// dir is the clone, among those in MCP_REVIEW_BENCH_CLONES, that holds the range.
func (r realRange) dir(t testing.TB) string {
	t.Helper()
	for _, clone := range filepath.SplitList(os.Getenv("MCP_REVIEW_BENCH_CLONES")) {
		if exec.CommandContext(t.Context(), "git", "-C", clone, "merge-base", r.base, r.head).Run() == nil {
			return clone
		}
	}
	t.Skip("list clones of cli/cli, pallets/flask and vitejs/vite in MCP_REVIEW_BENCH_CLONES, separated by colons")
	return ""
}

var figureNames = [...]string{"CPU s", "peak MB", "requests", "request KB", "wall s"}

type figures [len(figureNames)]float64

// TestAgainstPeer runs mcp-review and open-code-review on the same ranges, with the
// same scripted model, and prints what each used. It needs GNU time, and git 2.41
// or later on PATH. MCP_REVIEW_BENCH_RUNS sets how many runs each median is taken from.
func TestAgainstPeer(t *testing.T) {
	peer := os.Getenv("MCP_REVIEW_BENCH_PEER")
	if peer == "" {
		t.Skip("set MCP_REVIEW_BENCH_PEER to the native binary of open-code-review 1.12.4")
	}
	runs, _ := strconv.Atoi(os.Getenv("MCP_REVIEW_BENCH_RUNS"))
	rows := []string{"range\ttool\t" + strings.Join(figureNames[:], "\t")}
	var ratios []figures
	for _, r := range peerRanges {
		t.Run(r.String(), func(t *testing.T) {
			var ourRuns, peerRuns []figures
			for range max(runs, 1) {
				ourRuns = append(ourRuns, measureOurs(t, r, time.Second))
				peerRuns = append(peerRuns, measurePeer(t, peer, r))
			}
			ours, theirs := eachFigure(ourRuns, middle), eachFigure(peerRuns, middle)
			ratio := eachFigure([]figures{ours, theirs}, func(pair []float64) float64 { return pair[0] / pair[1] })
			ratios = append(ratios, ratio)
			rows = append(rows, ours.row(r.String(), "mcp-review"), theirs.row("", "peer"), ratio.row("", "ratio"))
		})
	}
	rows = append(rows, eachFigure(ratios, geometricMean).row(fmt.Sprintf("geometric mean of %d", len(ratios)), "ratio"))
	table := tabwriter.NewWriter(t.Output(), 0, 0, 2, ' ', 0)
	_, err := fmt.Fprintln(table, strings.Join(rows, "\n"))
	if err := errors.Join(err, table.Flush()); err != nil {
		t.Fatal(err)
	}
}

// TestEveryChangedLineReachesTheModel needs only the clones.
func TestEveryChangedLineReachesTheModel(t *testing.T) {
	for _, r := range peerRanges {
		t.Run(r.String(), func(t *testing.T) { t.Log(measureOurs(t, r, 0).row(r.String(), "mcp-review")) })
	}
}

func measureOurs(t *testing.T, r realRange, delay time.Duration) figures {
	t.Helper()
	dir := r.dir(t)
	stub := modelstub.Start(t, delayed(delay, answerOurs))
	used, out := measureRun(t, stub, dir, stub.Env(), testkit.Binary(t), r.base+".."+r.head, "--output", "json", "--fail-on", "never")
	result, err := report.Load(bytes.NewReader(out))
	if err != nil {
		t.Fatal(err)
	}
	reviews := slices.DeleteFunc(stub.Requests(), func(q modelstub.Request) bool { return q.Schema != modelstub.FindingsSchema || q.Round > 0 })
	verified := slices.DeleteFunc(result.Findings, func(f report.Finding) bool { return f.Title != scriptedTitle || !f.Verified })
	if result.Status != report.Complete || len(verified) != len(reviews) || result.Usage.ToolCalls != len(reviews) {
		t.Fatalf("status %s: %d reviews made %d tool calls and %d verified findings", result.Status, len(reviews), result.Usage.ToolCalls, len(verified))
	}
	wantEveryChangedLine(t, dir, r, result.Files, reviews)
	return used
}

func measurePeer(t *testing.T, binary string, r realRange) figures {
	t.Helper()
	rule := filepath.Join(t.TempDir(), "rule.json")
	if err := os.WriteFile(rule, []byte(`{"include":["**/*"]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	stub := modelstub.Start(t, delayed(time.Second, answerPeer))
	env := []string{
		"OCR_NO_UPDATE=1", "OCR_ENABLE_TELEMETRY=0",
		"OCR_LLM_URL=" + stub.URL + "/v1/messages", "OCR_LLM_TOKEN=dummy", "OCR_LLM_MODEL=claude-sonnet-5-6",
	}
	used, out := measureRun(t, stub, r.dir(t), env, binary, "review", "--from", r.base, "--to", r.head, "--rule", rule, "--format", "json")
	var result struct {
		Status    string
		Summary   struct{ Comments int }
		ToolCalls struct{ Failure int } `json:"tool_calls"`
	}
	if err := json.Unmarshal(out, &result); err != nil {
		t.Fatal(err)
	}
	reviews := len(slices.DeleteFunc(stub.Requests(), func(q modelstub.Request) bool { return !isPeerReview(q) || q.Round > 0 }))
	if result.Status != "complete" || reviews == 0 || result.Summary.Comments != reviews || result.ToolCalls.Failure > 0 {
		t.Fatalf("the peer made %d reviews, and reports %+v", reviews, result)
	}
	return used
}

// measureRun runs a command in a clean environment. It goes through GNU time
// because a direct child would inherit this process's peak memory.
func measureRun(t *testing.T, stub *modelstub.Server, dir string, env []string, command ...string) (figures, []byte) {
	t.Helper()
	home := t.TempDir()
	peakFile := filepath.Join(home, "peak")
	cmd := exec.CommandContext(t.Context(), "time", append([]string{"-f", "%M", "-o", peakFile}, command...)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr, cmd.Env = dir, &stderr, append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + home}, env...)
	started := time.Now()
	out, err := cmd.Output()
	wall := time.Since(started)
	if err != nil {
		t.Fatalf("%s: %v\n%.2000s\n%.2000s", command[0], err, stderr.Bytes(), out)
	}
	peak, _ := os.ReadFile(peakFile)
	kibibytes, err := strconv.ParseFloat(strings.TrimSpace(string(peak)), 64)
	if err != nil {
		t.Fatal(err)
	}
	if stub.Peak() > 8 {
		t.Errorf("%s had %d requests open at once", command[0], stub.Peak())
	}
	sent := 0
	for _, request := range stub.Requests() {
		sent += len(request.Body)
	}
	cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return figures{cpu.Seconds(), kibibytes / 1024, float64(len(stub.Requests())), float64(sent) / 1000, wall.Seconds()}, out
}

func (f figures) row(label, tool string) string {
	row := label + "\t" + tool
	for _, value := range f {
		row += "\t" + strconv.FormatFloat(math.Round(value*100)/100, 'f', -1, 64)
	}
	return row
}

func eachFigure(samples []figures, combine func([]float64) float64) (combined figures) {
	for i := range combined {
		var column []float64
		for _, sample := range samples {
			column = append(column, sample[i])
		}
		combined[i] = combine(column)
	}
	return combined
}

func middle(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func geometricMean(values []float64) float64 {
	product := 1.0
	for _, value := range values {
		product *= value
	}
	return math.Pow(product, 1/float64(len(values)))
}
