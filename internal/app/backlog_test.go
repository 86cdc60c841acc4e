package app

import (
	"context"
	"io"
	"slices"
	"testing"

	"mcp-review/internal/config"
	"mcp-review/internal/testkit/gitrepo"
	"mcp-review/report"
)

// The binary cannot be stopped at this exact point, so the pass is driven by hand.
func TestFilesAreOwedWhenTheChecksAreStopped(t *testing.T) {
	repo := gitrepo.New(t)
	repo.Commit("Add a lock file", map[string]string{"yarn.lock": "text\n"})
	a := newApp(config.Layer{}, Streams{io.Discard, io.Discard})
	a.settings.Repo = repo.Dir
	if err := a.openRepository(); err != nil {
		t.Fatal(err)
	}
	defer a.Close()
	choice, err := a.chooseRange(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	for ctx, want := range map[context.Context][]string{t.Context(): nil, stopped: {"yarn.lock"}} {
		p, err := a.openPass(t.Context(), choice.Range, reader{mode: report.ByProvider})
		if err != nil {
			t.Fatal(err)
		}
		p.sort()
		if err := p.run(ctx, nil, 1); err != nil {
			t.Fatal(err)
		}
		if rep, _ := p.report(t.Context()); !slices.Equal(p.unread(rep), want) {
			t.Errorf("owed %v, want %v", p.unread(rep), want)
		}
	}
}
