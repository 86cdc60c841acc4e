package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"mcp-review/internal/testkit/gitrepo"
	"mcp-review/internal/testkit/modelstub"
	"mcp-review/report"
)

// ledgerProject is a served repository whose pushes to main are reviewed with a ledger.
type ledgerProject struct {
	*ciProject
	stub     *modelstub.Server
	store    []string
	stateDir string
	outage   atomic.Bool
}

func newLedgerProject(t *testing.T, store string, script func(modelstub.Request) modelstub.Reply) *ledgerProject {
	t.Helper()
	p := &ledgerProject{ciProject: newCIProject(t), store: []string{"--state-ref"}, stateDir: t.TempDir()}
	if store == "folder" {
		p.store = []string{"--state-dir", p.stateDir}
	}
	p.stub = modelstub.Start(t, func(r modelstub.Request) modelstub.Reply {
		if p.outage.Load() {
			return modelstub.Reply{Status: 500, Text: "down", Header: http.Header{"Retry-After": {"0"}, "X-Should-Retry": {"false"}}}
		}
		return script(r)
	})
	return p
}

func (p *ledgerProject) push(written files) ciEvent {
	before := p.tip("HEAD")
	return ciEvent{kind: "push", branch: p.Git("branch", "--show-current"), before: before, head: p.Commit("Push", written)}
}

func (p *ledgerProject) job(e ciEvent) *ciJob { return p.onGitHub(e).with(p.stub.Env()...) }

// review returns the run and the requests that it made.
func (p *ledgerProject) review(e ciEvent, args ...string) (result, []modelstub.Request) {
	p.t.Helper()
	earlier := len(p.stub.Requests())
	r := p.job(e).run(slices.Concat(p.store, args, []string{"--output", "json"})...)
	return r, p.stub.Requests()[earlier:]
}

// expect checks the exit code and the findings, each written as "STATE PATH:LINE".
func (p *ledgerProject) expect(e ciEvent, code int, want string, args ...string) (*report.Report, []modelstub.Request) {
	p.t.Helper()
	r, requests := p.review(e, args...)
	rep := r.exits(p.t, code).report(p.t)
	var got []string
	for _, f := range rep.Findings {
		got = append(got, fmt.Sprintf("%s %s:%d", f.State, f.Path, f.Line))
	}
	for _, f := range rep.Fixed {
		got = append(got, "fixed "+f.Path)
	}
	if strings.Join(got, ", ") != want {
		p.t.Fatalf("findings %q, want %q\n%s", got, want, r.Stdout)
	}
	return rep, requests
}

// alerts is what code scanning would keep of a report: its category and fingerprints.
func alerts(t *testing.T, rep *report.Report) string {
	t.Helper()
	var text strings.Builder
	if err := report.Render(&text, rep, report.SARIF, report.RenderOptions{}); err != nil {
		t.Fatal(err)
	}
	var sarif struct {
		Runs []struct {
			AutomationDetails struct{ ID string }
			Results           []struct{ PartialFingerprints map[string]string }
		}
	}
	if err := json.Unmarshal([]byte(text.String()), &sarif); err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint(sarif.Runs)
}

var (
	meanSource = "import sys\n\n\ndef mean(total):\n    " + ciBugLine + "\n" + strings.Repeat("\n# More about the mean, so that a rename is seen as one.\n", 4)
	meanBug    = modelstub.Finding{Path: "stats/mean.py", Line: 5, Quote: ciBugLine}
)

func eachStore(t *testing.T, test func(t *testing.T, store string)) {
	t.Parallel()
	for _, store := range []string{"folder", "ref"} {
		t.Run(store, func(t *testing.T) {
			t.Parallel()
			test(t, store)
		})
	}
}

func TestLedgerStory(t *testing.T) {
	eachStore(t, func(t *testing.T, store string) {
		p := newLedgerProject(t, store, modelstub.Reviewer(meanBug))
		one := p.push(files{meanBug.Path: meanSource})
		first, _ := p.expect(one, 1, "new stats/mean.py:5")

		two := p.push(files{"two.txt": "second push\n"})
		rep, requests := p.expect(two, 0, "open stats/mean.py:5")
		if alerts(t, rep) != alerts(t, first) || len(requests) != 1 {
			t.Errorf("%d requests; alerts %s, were %s", len(requests), alerts(t, rep), alerts(t, first))
		}
		p.expect(two, 1, "open stats/mean.py:5", "--fail-on-open")
		if late, requests := p.expect(one, 1, "new stats/mean.py:5"); len(requests) > 0 || late.Category == first.Category {
			t.Errorf("a rerun of push 1 made %d requests, in category %s", len(requests), late.Category)
		}

		p.push(files{"three.txt": "third push\n"})
		_, requests = p.expect(p.push(files{"four.txt": "fourth push\n"}), 0, "open stats/mean.py:5")
		ciMentions(t, requests[0].User, "+ third push", "+ fourth push")

		p.Remove(meanBug.Path)
		rep, _ = p.expect(p.push(files{"stats/average.py": "# Moved.\n" + meanSource}), 0, "open stats/average.py:6")
		if rep.Findings[0].ID != first.Findings[0].ID || alerts(t, rep) != alerts(t, first) {
			t.Errorf("the finding changed its identity: %+v", rep.Findings[0])
		}

		p.outage.Store(true)
		p.expect(p.push(files{"six.txt": "sixth push\n"}), 3, "open stats/average.py:6")
		p.outage.Store(false)
		rep, requests = p.expect(p.push(files{"seven.txt": "seventh push\n"}), 0, "open stats/average.py:6")
		ciMentions(t, requests[0].User, "+ seventh push")
		ciMentions(t, requests[1].User, "+ sixth push")
		if !slices.Contains(rep.Files, report.File{Path: "six.txt", Status: report.Reviewed, Backlog: true}) {
			t.Errorf("files %+v", rep.Files)
		}

		eight := p.push(files{"stats/average.py": "# Moved.\n" + strings.Replace(meanSource, "/ 0", "/ 2", 1)})
		rep, _ = p.expect(eight, 0, "fixed stats/average.py")
		if got := alerts(t, rep); rep.Category != first.Category || strings.Contains(got, first.Findings[0].ID) {
			t.Errorf("alerts %s", got)
		}
		if _, requests = p.expect(eight, 0, ""); len(requests) > 0 {
			t.Errorf("the rerun made %d requests", len(requests))
		}
		for ref := range strings.Lines(p.Git("for-each-ref", "--format=%(refname)") + "\n") {
			if ref != "refs/heads/main\n" && ref != "refs/mcp-review/main\n" {
				t.Errorf("the remote has %s", ref)
			}
		}
	})
}

func TestLedgerRerunPaysItsOwnDebt(t *testing.T) {
	t.Parallel()
	p := newLedgerProject(t, "folder", modelstub.Reviewer(meanBug))
	push := p.push(files{meanBug.Path: meanSource})
	p.outage.Store(true)
	p.expect(push, 3, "")
	p.expect(push, 3, "")
	p.expect(p.push(files{"go.sum": "skipped\n"}), 0, "")
	p.outage.Store(false)
	p.expect(push, 1, "new stats/mean.py:5")
}

func TestLedgerRunOvertakenBeforeThereWasALedger(t *testing.T) {
	t.Parallel()
	p := newLedgerProject(t, "folder", modelstub.Reviewer(meanBug))
	first, second := p.push(files{meanBug.Path: meanSource}), p.push(files{meanBug.Path: "# Shifted.\n" + meanSource + "\n", "b.txt": "b\n"})
	p.expect(second, 0, "", "--ignore", "*.py")
	p.expect(first, 1, "new stats/mean.py:5")
	p.expect(p.push(files{"c.txt": "c\n"}), 0, "open stats/mean.py:6")
}

func TestLedgerRechecksOnlyWhatAPushCouldFix(t *testing.T) {
	t.Parallel()
	bug := meanBug
	bug.Evidence = []modelstub.Evidence{{Path: "README.md", Line: 1, Quote: "This is README.md."}}
	p := newLedgerProject(t, "folder", modelstub.Reviewer(bug))
	p.expect(p.push(files{bug.Path: meanSource, "conflict.txt": mergeConflict}), 1, "new conflict.txt:1, new stats/mean.py:5")
	rechecks := func(want string, written files) int {
		_, requests := p.expect(p.push(written), 0, want)
		return len(slices.DeleteFunc(requests, func(r modelstub.Request) bool { return r.Schema != modelstub.RecheckSchema }))
	}
	cited := rechecks("open conflict.txt:1, open stats/mean.py:5", files{"README.md": "This is README.md.\nMore.\n"})
	unrelated := rechecks("open stats/mean.py:5, fixed conflict.txt", files{"conflict.txt": "a\n"})
	p.Remove(bug.Path)
	if deleted := rechecks("fixed stats/mean.py", nil); cited != 1 || unrelated+deleted != 0 {
		t.Errorf("rechecks: %d for a cited file, %d for another, %d for a deletion", cited, unrelated, deleted)
	}
}

func TestLedgerPushedDismissalClosesOnlyWhatIsHeld(t *testing.T) {
	t.Parallel()
	r, _ := reviewWith(t, changed(t, files{"NOTE": "x\n"}, files{meanBug.Path: meanSource}), "confirmed", []modelstub.Finding{meanBug})
	dismissal := files{".mcp-review.yml": "dismissed:\n  - id: \"" + r.report(t).Findings[0].ID + "\"\n    reason: fine\n"}

	p := newLedgerProject(t, "folder", modelstub.Reviewer(meanBug))
	p.Write(meanBug.Path, meanSource)
	p.expect(p.push(dismissal), 1, "new stats/mean.py:5")

	p = newLedgerProject(t, "folder", modelstub.Reviewer(meanBug))
	p.expect(p.push(files{meanBug.Path: meanSource}), 1, "new stats/mean.py:5")
	if rep, _ := p.expect(p.push(dismissal), 0, "", "--fail-on-open"); len(rep.Rejected) != 1 {
		t.Errorf("rejected: %+v", rep.Rejected)
	}
}

func TestLedgerTroubleNeverStopsAReview(t *testing.T) {
	t.Parallel()
	for stored, note := range map[string]string{`{"version": 99}`: "newer", `{"version": 1, "iden`: "damaged", "{}": "damaged"} {
		p := newLedgerProject(t, "folder", modelstub.Reviewer(meanBug))
		gitrepo.At(t, p.stateDir).Write("main.json", stored)
		rep, _ := p.expect(p.push(files{meanBug.Path: meanSource}), 1, "new stats/mean.py:5")
		ciMentions(t, strings.Join(rep.Notes, "\n"), note, "lacks the open findings")
		if ciFile(t, p.stateDir, "main.json") != stored || strings.Contains(rep.Category, "ledger") {
			t.Errorf("%s: overwritten, or in category %s", stored, rep.Category)
		}
	}

	p := newLedgerProject(t, "ref", modelstub.Reviewer(meanBug))
	p.Git("config", "http.receivepack", "false")
	rep, _ := p.expect(p.push(files{meanBug.Path: meanSource}), 1, "new stats/mean.py:5")
	ciMentions(t, strings.Join(rep.Notes, "\n"), "was not written", "contents: write")

	p.store = []string{"--state-dir", "state"}
	push := p.push(files{meanBug.Path: meanSource + "def other(total):\n    " + ciBugLine + "\n", filepath.Join("state", "main.json"): "{}"})
	rep, _ = p.expect(push, 1, "new stats/mean.py:5")
	ciMentions(t, strings.Join(rep.Notes, "\n"), "is committed to the repository")
}

func TestLedgerCatchesUpWithABranchWhoseFirstRunWasCancelled(t *testing.T) {
	t.Parallel()
	p := newLedgerProject(t, "folder", modelstub.Reviewer(meanBug))
	p.Git("checkout", "-q", "-b", "side")
	p.push(files{meanBug.Path: meanSource})
	p.expect(p.push(files{"two.txt": "two\n"}), 0, "open stats/mean.py:5")
}

func TestLedgerChargesABacklogFindingToThePushThatOwedIt(t *testing.T) {
	t.Parallel()
	p := newLedgerProject(t, "folder", func(r modelstub.Request) modelstub.Reply {
		if r.Schema == modelstub.VerdictsSchema || !strings.Contains(r.User, "+ renamed") {
			return modelstub.Reviewer()(r)
		}
		return modelstub.Findings(modelstub.Finding{Path: "README.md", Line: 1, Quote: "This is README.md."})
	})
	owing := p.push(files{"api.txt": "renamed\n"})
	p.outage.Store(true)
	p.expect(owing, 3, "")
	p.outage.Store(false)
	p.expect(p.push(files{"two.txt": "two\n"}), 0, "open README.md:1")
	p.expect(owing, 1, "new README.md:1")
}

func TestLedgerBacklogKeepsWithinMaxFiles(t *testing.T) {
	t.Parallel()
	p := newLedgerProject(t, "folder", modelstub.Reviewer())
	p.expect(p.push(files{"a.txt": "a\n", "b.txt": "b\n"}), 0, "", "--checks-only")
	p.expect(p.push(files{"c.txt": "c\n"}), 0, "", "--checks-only")
	for _, name := range []string{"d.txt", "e.txt", "f.txt"} {
		rep, _ := p.expect(p.push(files{name: name + "\n"}), 0, "", "--max-files", "2")
		if read := slices.DeleteFunc(rep.Files, func(f report.File) bool { return f.Status != report.Reviewed }); len(read) != 2 {
			t.Errorf("read %+v", read)
		}
	}
}

func TestLedgerRerunPaysItsOwnDebtBeforeOlderOnes(t *testing.T) {
	t.Parallel()
	p := newLedgerProject(t, "folder", modelstub.Reviewer(meanBug))
	p.expect(p.push(files{"a.txt": "a\n"}), 0, "", "--checks-only")
	push := p.push(files{meanBug.Path: meanSource})
	p.expect(push, 0, "", "--checks-only")
	p.expect(push, 1, "new stats/mean.py:5", "--max-files", "1")
}

func TestLedgerOutOfReachStillLetsThePushBeReviewed(t *testing.T) {
	t.Parallel()
	p := newLedgerProject(t, "folder", modelstub.Reviewer(meanBug))
	p.expect(p.push(files{"one.txt": "first\n"}), 0, "")
	stored := ciFile(t, p.stateDir, "main.json")
	p.push(files{"two.txt": "never run\n"})
	push := p.push(files{meanBug.Path: meanSource})
	// The checkout holds the push and no more, and the server refuses the job's token.
	r := p.onGitHub(push, "--depth=2").with(p.stub.Env()...).with("INPUT_TOKEN=expired").run(append(p.store, "--output", "json")...)
	ciMentions(t, strings.Join(r.exits(t, 1).report(t).Notes, "\n"), "catching up from its checkpoint failed")
	if ciFile(t, p.stateDir, "main.json") != stored {
		t.Error("the checkpoint moved past a commit that no one read")
	}
}
