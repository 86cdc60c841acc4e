package e2e

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"mcp-review/internal/testkit/modelstub"
	"mcp-review/report"
)

// Every line written in these histories is unique. One that says "bug" is a defect until it is deleted.
var (
	addedLine = regexp.MustCompile(`(?m)^(\d+)\+ ((?:bug|fine)_\d+_end)$`)
	claimLine = regexp.MustCompile(`(?m), at \S+: (bug_\d+_end)$`)
)

// lineReader is a model that finds every added bug, and remembers the lines that it was shown.
type lineReader struct{ read sync.Map }

func (m *lineReader) answer(r modelstub.Request) modelstub.Reply {
	switch r.Schema {
	case modelstub.VerdictsSchema:
		return modelstub.Verdicts(r, "confirmed")
	case modelstub.RecheckSchema:
		_, code, _ := strings.Cut(r.User, "## Code now")
		var verdicts []string
		for i, claim := range claimLine.FindAllStringSubmatch(r.User, -1) {
			verdict := "fixed"
			if regexp.MustCompile(`(?m)^\d+[+ ] ` + claim[1]).MatchString(code) {
				verdict = "present"
			}
			verdicts = append(verdicts, fmt.Sprintf(`{"index":%d,"verdict":%q,"reason":"seen"}`, i, verdict))
		}
		return modelstub.Reply{Text: `{"verdicts":[` + strings.Join(verdicts, ",") + "]}"}
	}
	var findings []modelstub.Finding
	for _, file := range strings.Split(r.User, "\n### ")[1:] {
		path, _, _ := strings.Cut(file, " ")
		for _, line := range addedLine.FindAllStringSubmatch(file, -1) {
			if m.read.Store(line[2], true); strings.HasPrefix(line[2], "bug") {
				findings = append(findings, modelstub.Finding{Path: path, Line: 1, Quote: line[2], Title: line[2]})
			}
		}
	}
	return modelstub.Findings(findings...)
}

type randomHistory struct {
	*ledgerProject
	*rand.Rand
	onSide bool
	serial int
	pushes []ciEvent
}

func (h *randomHistory) content() files {
	all := files{}
	for _, path := range strings.Fields(h.Git("ls-files", "*.log")) {
		all[path] = ciFile(h.t, h.Dir, path)
	}
	return all
}

// nextPush adds a line, and may first rewind the branch, rename a file or delete a line.
func (h *randomHistory) nextPush() ciEvent {
	before, forced := h.tip("HEAD"), len(h.pushes) > 2 && h.IntN(5) == 0
	if forced {
		h.Git("reset", "-q", "--hard", h.pushes[h.IntN(len(h.pushes))].head)
	}
	h.serial++
	if h.onSide && h.IntN(3) == 0 {
		forced = h.takeInMain() || forced
	}
	path := fmt.Sprintf("f%d.log", h.serial)
	if paths := strings.Fields(h.Git("ls-files", "*.log")); len(paths) > 0 && h.IntN(3) > 0 {
		if old := paths[h.IntN(len(paths))]; h.IntN(4) == 0 {
			h.Git("mv", old, path)
		} else {
			path = old
		}
	}
	lines := strings.Fields(h.content()[path])
	if len(lines) > 0 && h.IntN(3) == 0 {
		at := h.IntN(len(lines))
		lines = slices.Delete(lines, at, at+1)
	}
	lines = slices.Insert(lines, h.IntN(len(lines)+1), fmt.Sprintf("%s_%d_end", []string{"bug", "fine"}[h.IntN(2)], h.serial))
	e := h.push(files{path: strings.Join(lines, "\n") + "\n"})
	e.before, e.forced = before, forced
	h.pushes = append(h.pushes, e)
	return e
}

// takeInMain moves main on, and merges it or rebases onto it.
func (h *randomHistory) takeInMain() (rebased bool) {
	h.Git("checkout", "-q", "main")
	h.add(fmt.Sprintf("main%d.txt", h.serial))
	h.Git("checkout", "-q", "side")
	if rebased = h.IntN(2) == 0; rebased {
		h.Git("rebase", "-q", "main")
	} else {
		h.Git("merge", "-q", "--no-edit", "main")
	}
	return rebased
}

func (h *randomHistory) play() string {
	launch := func(e ciEvent) (kill func() error, wait func() result) {
		job := h.job(e)
		cmd := command(h.t, job.Dir, job.env, h.store...)
		wait = start(h.t, cmd)
		return cmd.Process.Kill, wait
	}
	e, action := h.nextPush(), []string{"run", "skip", "repeat", "kill", "race", "outage"}[h.IntN(6)]
	switch action {
	case "repeat":
		first, _ := h.review(e)
		if again, requests := h.review(e); again.Code != first.Code || len(requests) > 0 {
			h.t.Errorf("exit %d, then %d after %d requests\n%s\n%s", first.Code, again.Code, len(requests), first.Stdout, again.Stdout)
		}
		h.review(h.pushes[h.IntN(len(h.pushes))])
	case "kill":
		kill, wait := launch(e)
		time.Sleep(time.Duration(h.IntN(300)) * time.Millisecond)
		_ = kill() // It may have finished.
		wait()
	case "race":
		next := h.nextPush()
		_, first := launch(e)
		_, second := launch(next)
		first()
		second()
	case "run", "outage":
		h.outage.Store(action == "outage")
		h.review(e)
		h.outage.Store(false)
	}
	return action
}

func TestLedgerLosesNothingInRandomHistories(t *testing.T) {
	eachStore(t, func(t *testing.T, store string) {
		seeds := uint64(4)
		if testing.Short() {
			seeds = 1
		}
		for seed := range seeds {
			var model lineReader
			h := &randomHistory{ledgerProject: newLedgerProject(t, store, model.answer), Rand: rand.New(rand.NewPCG(seed, uint64(len(store))))}
			if h.onSide = seed%2 == 1; h.onSide {
				h.Git("checkout", "-q", "-b", "side")
			} else {
				h.review(h.nextPush())
			}
			var actions []string
			for range 12 {
				actions = append(actions, h.play())
			}
			last, _ := h.review(h.nextPush())
			rep := last.report(t)
			if rep.Status != report.Complete || !strings.Contains(rep.Category, "ledger") {
				t.Fatalf("seed %d %v: the ledger is unusable:\n%s", seed, actions, last.Stdout)
			}
			for path, text := range h.content() {
				for i, line := range strings.Fields(text) {
					_, read := model.read.Load(line)
					held := slices.ContainsFunc(rep.Findings, func(f report.Finding) bool { return f.Path == path && f.Line == i+1 && f.Quote == line })
					if !read || strings.HasPrefix(line, "bug") && !held {
						t.Fatalf("seed %d %v: %s in %s: read %t, held %t\n%s", seed, actions, line, path, read, held, last.Stdout)
					}
				}
			}
		}
	})
}
