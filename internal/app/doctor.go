package app

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"

	"mcp-review/host"
	"mcp-review/internal/config"
	"mcp-review/internal/snapshot"
	"mcp-review/report"
)

// diagnosis is what doctor prints.
type diagnosis struct {
	Version string `json:"version"`
	Git     struct {
		Root    string `json:"root"`
		GitDir  string `json:"git_dir"`
		ReadBy  string `json:"read_by"`
		Bare    bool   `json:"bare"`
		Shallow bool   `json:"shallow"`
		Partial bool   `json:"partial"`
	} `json:"git"`
	Platform    string          `json:"platform"`
	Range       snapshot.Range  `json:"range"`
	ConfigFiles []string        `json:"config_files"`
	Settings    []config.Origin `json:"settings"`
	Model       string          `json:"model"`
	Key         struct {
		Variable string `json:"variable"`
		Needed   bool   `json:"needed"`
		Present  bool   `json:"present"`
	} `json:"key"`
	Servers   []serverTools   `json:"servers"`
	Analyzers []analyzerFound `json:"analyzers"`
	State     struct {
		Cache        string `json:"cache"`
		Usage        string `json:"usage"`
		AssistantRun string `json:"assistant_run"`
		Ledger       string `json:"ledger"`
	} `json:"state"`
	Problems []string `json:"problems"`
}

type serverTools struct {
	Name  string   `json:"name"`
	Tools []string `json:"tools"`
}

type analyzerFound struct {
	Command string `json:"command"`
	Found   bool   `json:"found"`
}

// Doctor says what a run would work with, as far as it can get, and makes no model request.
// It exits 2 if a review could not start.
func Doctor(ctx context.Context, process config.Layer, streams Streams, asJSON bool) (int, error) {
	a := newApp(process, streams)
	d := &diagnosis{Version: Version, Platform: "none", Servers: []serverTools{}, Analyzers: []analyzerFound{}, Problems: []string{}}
	d.ok(a.detectPlatform())
	if a.event != nil {
		d.Platform = a.event.Platform
	}
	if d.ok(a.openRepository()) {
		defer a.Close()
		d.ok(a.configure(ctx))
		a.diagnoseRepository(ctx, d)
	}
	a.diagnoseSettings(d)
	code := report.ExitPassed
	if len(d.Problems) > 0 {
		code = report.ExitCannotRun
	}
	if asJSON {
		return code, report.WriteJSON(a.Out, d)
	}
	_, err := io.WriteString(a.Out, report.Inert(d.String()))
	return code, err
}

func (d *diagnosis) ok(err error) bool {
	if err != nil {
		d.Problems = append(d.Problems, err.Error())
	}
	return err == nil
}

func (a *App) diagnoseRepository(ctx context.Context, d *diagnosis) {
	layout, git := a.repo.Layout(), &d.Git
	git.Root, git.GitDir, git.ReadBy = a.repo.Root(), a.repo.GitDir(), layout.ReadBy
	git.Bare, git.Shallow, git.Partial = layout.Bare, layout.Shallow, layout.Partial
	d.State.AssistantRun, _ = a.runFolder()
	if store := a.ledgerStore(cmp.Or(a.repo.Branch(), "BRANCH")); store != nil {
		d.State.Ledger = store.String()
	}
	if choice, err := a.chooseRange(ctx); d.ok(err) {
		d.Range = choice.Range
	}
	// Listing tools reads no code, so the servers need no real range.
	p, err := a.openPass(ctx, snapshot.Range{}, reader{})
	if !d.ok(err) || !d.ok(p.connect(ctx)) {
		return
	}
	defer p.close()
	for _, failure := range p.host.Failures() {
		d.ok(failure)
	}
	for _, tool := range p.host.Tools() {
		d.addTool(tool)
	}
}

func (d *diagnosis) addTool(tool host.Tool) {
	if len(d.Servers) == 0 || d.Servers[len(d.Servers)-1].Name != tool.Server {
		d.Servers = append(d.Servers, serverTools{Name: tool.Server})
	}
	last := &d.Servers[len(d.Servers)-1]
	last.Tools = append(last.Tools, tool.Name)
}

func (a *App) diagnoseSettings(d *diagnosis) {
	d.ConfigFiles = append([]string{}, a.configFiles...)
	for _, o := range config.Options() {
		if at := slices.IndexFunc(a.settings.Origins, func(set config.Origin) bool { return set.Option == o.Name }); at >= 0 {
			origin := a.settings.Origins[at]
			origin.Value = a.scanner.Mask("", origin.Value)
			d.Settings = append(d.Settings, origin)
		} else if o.Default != "" {
			d.Settings = append(d.Settings, config.Origin{Option: o.Name, Value: o.Default, Source: "default"})
		}
	}
	if r, err := a.chooseReader(); d.ok(err) && r.mode == report.ByProvider {
		d.Model, d.Key.Variable, d.Key.Needed, d.Key.Present = r.model.ID, r.model.KeyEnv, r.model.NeedsKey(), r.key != ""
	}
	for _, command := range a.settings.Analyzers {
		program, _, _ := strings.Cut(strings.TrimSpace(command), " ")
		_, err := exec.LookPath(program)
		d.Analyzers = append(d.Analyzers, analyzerFound{command, err == nil})
	}
	d.State.Cache, _ = cacheFolder()
	d.State.Usage, _ = StateFolder()
}

func (d *diagnosis) String() string {
	var b strings.Builder
	row := func(name, format string, args ...any) {
		fmt.Fprintf(&b, "%-15s %s\n", name, cmp.Or(fmt.Sprintf(format, args...), "none"))
	}
	row("version", "%s", d.Version)
	row("git root", "%s", cmp.Or(d.Git.Root, d.Git.GitDir))
	row("layout", "read by %s; bare %t, shallow %t, partial %t", d.Git.ReadBy, d.Git.Bare, d.Git.Shallow, d.Git.Partial)
	row("CI platform", "%s", d.Platform)
	row("range", "%s..%s (%s)", d.Range.Base.Short(), d.Range.Head.Short(), d.Range.Reason)
	row("config", "%s", strings.Join(d.ConfigFiles, ", "))
	for _, s := range d.Settings {
		row("", "%s = %s (%s)", s.Option, s.Value, s.Source)
	}
	row("model", "%s", d.Model)
	switch {
	case d.Key.Present:
		row("key", "present; not tried")
	case d.Key.Needed:
		row("key", "missing; set %s", d.Key.Variable)
	default:
		row("key", "not needed")
	}
	for _, s := range d.Servers {
		row("server", "%s: %s", s.Name, strings.Join(s.Tools, ", "))
	}
	for _, found := range d.Analyzers {
		row("analyzer", "%s (found: %t)", found.Command, found.Found)
	}
	row("answer cache", "%s", d.State.Cache)
	row("usage history", "%s", d.State.Usage)
	row("assistant run", "%s", d.State.AssistantRun)
	row("ledger", "%s", d.State.Ledger)
	for _, problem := range d.Problems {
		row("PROBLEM", "%s", problem)
	}
	return b.String()
}
