package app

import (
	"context"
	"os"
	"slices"
	"sync"

	"mcp-review/host"
	"mcp-review/host/provider"
	"mcp-review/host/review"
	"mcp-review/internal/analyzer"
	"mcp-review/internal/checks"
	"mcp-review/internal/evidence"
	"mcp-review/internal/policy"
	"mcp-review/internal/snapshot"
	"mcp-review/internal/syntax"
	"mcp-review/report"
)

// pass is one review of one snapshot. A run is one pass, and one more for each commit that its backlog dates from.
type pass struct {
	app     *App
	reader  reader
	snap    *snapshot.Snapshot
	syntax  *syntax.Cache
	policy  *policy.Policy
	sorting policy.Sorting
	// backlog limits the pass to these paths, if set.
	backlog map[string]bool

	host   *host.Host
	engine *review.Engine
	usage  report.Usage
	// unchecked is set when the run ended before the built-in checks did.
	unchecked bool
}

func (a *App) openPass(ctx context.Context, rng snapshot.Range, r reader) (*pass, error) {
	snap, err := a.snapshot(ctx, rng)
	if err != nil {
		return nil, err
	}
	return &pass{app: a, reader: r, snap: snap, syntax: syntax.NewCache(), policy: policy.New(snap, a.settings.Ignore)}, nil
}

// connect starts the servers, once.
func (p *pass) connect(ctx context.Context) (err error) {
	if p.host == nil {
		p.host, err = p.app.startHost(ctx, p.snap, p.syntax)
	}
	return err
}

// close stops the servers. The pass can still report.
func (p *pass) close() {
	if p.host != nil {
		p.host.Close()
	}
}

func (p *pass) source() review.Source {
	source := review.Source{Snapshot: p.snap, Syntax: p.syntax, Tools: p.host, Mask: p.app.scanner.Mask}
	if p.backlog != nil && len(p.sorting.Read) > 0 {
		source.Owed = p.sorting.Read[0]
	}
	return source
}

func (p *pass) outside(path string) bool { return p.backlog != nil && !p.backlog[path] }

func (p *pass) sort() {
	p.sorting = p.policy.Sort(slices.DeleteFunc(slices.Clone(p.snap.Changes()), func(c snapshot.Change) bool { return p.outside(c.Path) }))
}

// plan makes the jobs for the paths and the open findings. With no model to ask, it records why instead.
func (p *pass) plan(ctx context.Context, paths []string, recheck []report.Finding, tokens int) (err error) {
	facts := review.Facts{Files: slices.Clone(p.sorting.Others), Notes: slices.Clone(p.sorting.Notes)}
	var change review.Change
	switch {
	case len(paths)+len(recheck) == 0:
	case p.reader.mode == report.ChecksOnly:
		facts.Files = append(facts.Files, fates(paths, report.Skipped, report.ChecksOnlyReason)...)
	case p.reader.lacksKey():
		facts.Files = append(facts.Files, fates(paths, report.Unreviewed, "no API key")...)
		facts.Faults = append(facts.Faults, p.reader.keyFault())
	default:
		if err := p.connect(ctx); err != nil {
			return err
		}
		for _, failure := range p.host.Failures() {
			facts.Notes = append(facts.Notes, "The model had fewer tools, because "+failure.Error()+".")
		}
		change = review.Change{Paths: paths, Whole: p.sorting.Whole, Recheck: recheck, Links: func(admitted []string) [][2]string {
			return evidence.Links(p.snap, p.syntax, admitted)
		}}
	}
	if p.engine, err = review.Plan(ctx, p.source(), change, p.app.planOptions(p.reader, tokens)); err != nil {
		return err
	}
	p.engine.Include(facts)
	return nil
}

func fates(paths []string, status report.FileStatus, reason string) []report.File {
	files := make([]report.File, len(paths))
	for i, path := range paths {
		files[i] = report.File{Path: path, Status: status, Reason: reason}
	}
	return files
}

// check runs what needs no model.
func (p *pass) check(ctx context.Context) {
	s := p.app.settings
	findings, faults := checks.Run(ctx, p.snap, p.app.scanner, func(path string) bool { return p.outside(path) || p.policy.Ignored(path) })
	p.engine.Include(review.Facts{Findings: findings, Faults: faults})
	p.unchecked = slices.ContainsFunc(faults, stopsRun)
	if p.backlog != nil || len(s.Analyzers)+len(s.IncludeSARIF) == 0 {
		return
	}
	findings, faults = analyzer.Run(ctx, p.snap, analyzer.Options{
		Commands: s.Analyzers, Files: s.IncludeSARIF, Dir: p.app.repo.Root(), Timeout: s.RequestTimeout,
		Mask: p.app.scanner.Mask, HideEnv: keyVariables(s.APIKeyEnv),
	})
	findings = slices.DeleteFunc(findings, func(f report.Finding) bool { return p.policy.Ignored(f.Path) })
	p.engine.Include(review.Facts{Findings: findings, Faults: faults})
}

func keyVariables(chosen string) []string {
	names := []string{chosen, "MCP_REVIEW_API_KEY", "MCP_REVIEW_TOKEN"}
	for _, model := range provider.Aliases() {
		names = append(names, model.KeyEnv)
	}
	return slices.DeleteFunc(names, func(name string) bool { return os.Getenv(name) == "" })
}

// ask has the provider answer the jobs.
func (p *pass) ask(ctx context.Context, tokens int) {
	if len(p.engine.Pending()) == 0 {
		return
	}
	s := p.app.settings
	progress := newProgress(p.app.Streams, p.reader.model.ID)
	defer progress.finish()
	p.usage = provider.Drive(ctx, p.engine, p.host, provider.Options{
		Model: p.reader.model, Key: p.reader.key, ToolRounds: s.ToolRounds, MaxTokens: tokens,
		RequestTimeout: s.RequestTimeout, Cache: p.app.answerCache(), Progress: progress.update,
	})
}

// run reviews the sorted changes. The checks run while the model thinks.
func (p *pass) run(ctx context.Context, recheck []report.Finding, tokens int) error {
	defer p.close()
	if err := p.plan(ctx, p.sorting.Read, recheck, tokens); err != nil {
		return err
	}
	var wg sync.WaitGroup
	wg.Go(func() { p.check(ctx) })
	p.ask(ctx, tokens)
	wg.Wait()
	return nil
}
