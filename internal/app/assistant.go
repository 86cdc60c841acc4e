package app

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"mcp-review/host"
	"mcp-review/host/assistant"
	"mcp-review/host/review"
	"mcp-review/internal/config"
	"mcp-review/internal/snapshot"
	"mcp-review/report"
	"mcp-review/servers"
)

// Assistant hands this repository's reviews to a connected assistant.
func (a *App) Assistant() (*assistant.Assistant, error) {
	dir, err := a.runFolder()
	if err != nil {
		return nil, err
	}
	return assistant.New(assistant.Config{Reviewer: reviewer{a}, StateDir: dir, Build: build(), Version: Version, Tools: servers.Tools()}), nil
}

// runFolder is where this repository's active run is stored.
func (a *App) runFolder() (string, error) {
	dir, err := StateFolder()
	if err != nil {
		return "", err
	}
	gitDir, err := filepath.EvalSymlinks(a.repo.GitDir())
	sum := sha256.Sum256([]byte(gitDir))
	return filepath.Join(dir, "runs", fmt.Sprintf("%x", sum[:8])), err
}

// build tells two binaries apart even when both say "dev". Hashing the file would cost more than a small review.
func build() string {
	self, _ := os.Executable()
	if info, err := os.Stat(self); err == nil {
		return fmt.Sprint(Version, info.Size(), info.ModTime().UnixNano())
	}
	return Version
}

// reviewer is the App as an assistant sees it.
type reviewer struct{ app *App }

// open reads rev as it is now, with the config as it is now: a server outlives both.
func (r reviewer) open(ctx context.Context, rev string) (*pass, error) {
	a := *r.app
	if err := a.repo.Refresh(); err != nil {
		return nil, err
	}
	if err := a.configure(ctx); err != nil {
		return nil, err
	}
	var rng snapshot.Range
	var err error
	if rev == "" {
		rng, err = a.repo.Staged(ctx)
	} else {
		rng, err = a.repo.ParseRange(ctx, rev)
	}
	if err != nil {
		return nil, err
	}
	rng.Rules = a.rules
	return a.openPass(ctx, rng, reader{mode: report.ByAssistant})
}

func (r reviewer) SourceID(ctx context.Context, rev string) (string, error) {
	p, err := r.open(ctx, rev)
	if err != nil {
		return "", err
	}
	return p.snap.SourceID(), nil
}

func (r reviewer) Prepare(ctx context.Context, rev string, only []string) (assistant.Session, error) {
	p, err := r.open(ctx, rev)
	if err != nil {
		return nil, err
	}
	p.app.settings.Only = nil
	for _, given := range only {
		name, err := config.OneOf(given, config.JobNames)
		if err != nil {
			return nil, fmt.Errorf("only: %w", err)
		}
		p.app.settings.Only = append(p.app.settings.Only, name)
	}
	p.sort()
	if err := p.connect(ctx); err != nil {
		return nil, err
	}
	if err := p.plan(ctx, p.sorting.Read, nil, p.app.settings.MaxTokens); err != nil {
		p.close()
		return nil, err
	}
	p.check(ctx)
	return session{p}, nil
}

func (r reviewer) Resume(ctx context.Context, rev string, state review.State) (assistant.Session, error) {
	p, err := r.open(ctx, rev)
	if err == nil {
		err = p.connect(ctx)
	}
	if err != nil {
		return nil, err
	}
	p.app.settings.Only = state.Options.Only
	p.engine = review.Resume(p.source(), state)
	return session{p}, nil
}

type session struct{ *pass }

func (s session) SourceID() string       { return s.snap.SourceID() }
func (s session) Engine() *review.Engine { return s.engine }
func (s session) Host() *host.Host       { return s.host }
func (s session) Close()                 { s.close() }

func (s session) Report(ctx context.Context) *report.Report {
	rep, _ := s.report(ctx)
	rep.Notes = append(rep.Notes, "A connected assistant supplied the answers. The same assistant verified its own findings, which is weaker than a fresh reading.")
	return rep
}
