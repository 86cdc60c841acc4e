package ci_test

import (
	"fmt"
	"testing"

	"mcp-review/ci"
	"mcp-review/internal/snapshot"
	"mcp-review/internal/testkit/gitrepo"
)

// The rows without a checkpoint are tested through the binary, in e2e.
func TestCheckpoints(t *testing.T) {
	// main: m1 m2 m3 m4 m5      dropped from main: m2 x3
	// topic: m2 t3 t4 t5        with main merged in: t4+m4 = merged, then t6
	origin := gitrepo.New(t)
	ids := map[string]snapshot.ID{"": "", "gone": "1234567890123456789012345678901234567890"}
	grow := func(branch, from string, names ...string) {
		if from != "" {
			origin.Git("checkout", "-q", "-B", branch, string(ids[from]))
		}
		for _, name := range names {
			ids[name] = snapshot.ID(origin.Commit(name, map[string]string{name: name}))
		}
	}
	grow("main", "", "m1", "m2", "m3", "m4", "m5")
	grow("dropped", "m2", "x3")
	grow("topic", "m2", "t3", "t4", "t5")
	grow("merging", "t4")
	origin.Git("merge", "-q", "--no-commit", string(ids["m4"]))
	grow("merging", "", "merged", "t6")
	server := gitrepo.Serve(t, origin, "")

	for _, c := range []struct {
		why                              string
		kind                             ci.Kind
		branch, before, head, checkpoint string
		base, rules                      string
		rewritten, incomplete            bool
	}{
		{"up to date", ci.Push, "main", "m3", "m4", "m3", "m3", "m3", false, false},
		{"a run was skipped", ci.Push, "main", "m3", "m4", "m1", "m1", "m3", false, false},
		{"a rerun", ci.Push, "main", "m3", "m4", "m4", "m3", "m3", false, false},
		{"overtaken", ci.Push, "main", "m3", "m4", "m5", "m3", "m3", false, false},
		{"never narrowed", ci.Push, "main", "m2", "m5", "m4", "m2", "m2", false, false},
		{"a force push was skipped", ci.Push, "main", "m3", "m4", "x3", "x3", "m3", true, false},
		{"a rewind was skipped", ci.Push, "main", "m2", "m3", "x3", "x3", "m2", true, false},
		{"the checkpoint is gone", ci.Push, "main", "m3", "m4", "gone", "m3", "m3", true, true},
		{"force push", ci.Push, "main", "x3", "m4", "x3", "x3", "x3", true, false},
		{"force push over unreviewed commits", ci.Push, "main", "x3", "m4", "m1", "m1", "x3", true, false},
		{"force push, rerun", ci.Push, "main", "x3", "m4", "m4", "x3", "x3", true, false},
		{"force push, old tip gone", ci.Push, "main", "gone", "m4", "x3", "x3", "m3", true, false},
		{"force push, both gone", ci.Push, "main", "gone", "m4", "gone", "m3", "m3", true, true},
		{"rewind", ci.Push, "main", "m5", "m3", "m5", "m5", "m5", true, false},
		{"branch, a run was skipped", ci.Push, "topic", "t4", "t5", "t3", "t3", "m5", false, false},
		{"branch, a merge of main was skipped", ci.Push, "topic", "merged", "t6", "t4", "m4", "m5", false, false},
		{"branch, after a merge of main", ci.Push, "topic", "merged", "t6", "merged", "merged", "m5", false, false},
		{"branch, the checkpoint is gone", ci.Push, "topic", "t4", "t5", "gone", "m2", "m5", true, false},
		{"manual", ci.Manual, "main", "", "m5", "m2", "m2", "m4", false, false},
		{"manual, nothing new", ci.Manual, "main", "", "m5", "m5", "m5", "m4", false, false},
		{"manual, rerun of an old run", ci.Manual, "main", "", "m3", "m5", "m2", "m2", false, false},
		{"manual, a force push was skipped", ci.Manual, "main", "", "m5", "x3", "x3", "m4", true, false},
	} {
		t.Run(c.why, func(t *testing.T) {
			t.Parallel()
			repo, err := snapshot.Open(server.Checkout(t, string(ids[c.head])).Dir)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = repo.Close() })
			event := ci.Event{
				Kind: c.kind, Branch: c.branch, DefaultBranch: "main", Before: ids[c.before], Head: ids[c.head],
				Remote: snapshot.Remote{URL: server.URL},
			}
			repo.UseRemote(event.Remote)
			choice, err := event.Choose(t.Context(), repo, ids[c.checkpoint])
			if err != nil {
				t.Fatal(err)
			}
			got := fmt.Sprint(choice.Range.Base, " ", choice.Range.Head, " ", choice.Range.Rules, choice.Rewritten, choice.Incomplete != "")
			if want := fmt.Sprint(ids[c.base], " ", ids[c.head], " ", ids[c.rules], c.rewritten, c.incomplete); got != want {
				t.Errorf("%s\ngot  %s\nwant %s", choice.Range.Reason, got, want)
			}
		})
	}
}
