package app

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"mcp-review/host/provider"
	"mcp-review/host/review"
	"mcp-review/internal/answercache"
	"mcp-review/internal/config"
	"mcp-review/report"
)

// reader is who reads the change.
type reader struct {
	mode  report.Mode
	model provider.Model
	key   string
	// note says why no model reads it, when the user did not ask for that.
	note string
}

func (a *App) chooseReader() (reader, error) {
	s := a.settings
	if s.ChecksOnly {
		return reader{mode: report.ChecksOnly}, nil
	}
	model, err := provider.Resolve(s.Model, s.Provider, s.BaseURL, s.APIKeyEnv)
	if err == nil {
		err = a.checkKeyStaysHome(model)
	}
	r := reader{mode: report.ByProvider, model: model, key: strings.TrimSpace(cmp.Or(s.APIKey, os.Getenv(model.KeyEnv)))}
	if r.lacksKey() && a.event != nil && a.event.NoSecrets {
		r = reader{mode: report.ChecksOnly, note: "Warning: the platform gives this run no secrets, so only the built-in checks ran."}
	}
	return r, err
}

// checkKeyStaysHome stops a repository's file from sending a key of no named service to a service of its choice.
func (a *App) checkKeyStaysHome(model provider.Model) error {
	o := config.Resolve(a.operatorFile, a.process)
	if o.APIKey == "" && o.APIKeyEnv == "" || o.BaseURL != "" {
		return nil
	}
	if meant, err := provider.Resolve(o.Model, o.Provider, "", ""); err == nil && meant.BaseURL == model.BaseURL {
		return nil
	}
	return fmt.Errorf("the repository's config would send the key to %s; if the key is for that service, name the model where the key is given (--model, or the model input)", model.Service)
}

func (r reader) lacksKey() bool {
	return r.mode == report.ByProvider && r.key == "" && r.model.NeedsKey()
}

func (r reader) keyFault() report.Fault {
	return report.Fault{Kind: report.FaultKey, Message: fmt.Sprintf(
		"no API key: set %s (the api-key input in the action), name a local model with --model and --base-url, "+
			"let a connected assistant review with `mcp-review mcp`, or pass --checks-only", r.model.KeyEnv)}
}

const (
	// bytesPerToken is on the low side for code, so that an estimate errs towards fitting.
	bytesPerToken = 3
	// A connected assistant refuses a result of over about 25,000 tokens.
	assistantJobBytes  = 60000
	assistantDiffBytes = 32000
)

// planOptions fit jobs to the reader, within the tokens that the run has left.
func (a *App) planOptions(r reader, tokens int) review.Options {
	s := a.settings
	o := review.Options{
		Focus: s.Focus, Only: s.Only, ContextLines: s.ContextLines,
		MaxFiles: s.MaxFiles, MaxBytes: tokens * bytesPerToken, JobSize: s.JobSize,
	}
	if r.mode == report.ByAssistant {
		o.MaxJobBytes = assistantJobBytes
		if s.IsSet("job-size") {
			o.MaxJobBytes += max(o.JobSize-assistantDiffBytes, 0)
		} else {
			o.JobSize = assistantDiffBytes
		}
		return o
	}
	// Half of the window, and of the budget, is left for tool results and the answer.
	o.MaxJobBytes = min(cmp.Or(r.model.ContextTokens, tokens), tokens) * bytesPerToken / 2
	o.JobSize = min(o.JobSize, max(o.MaxJobBytes/2, 1000))
	return o
}

// answerCache is nil in CI, where the home folder is thrown away and may belong to another user.
func (a *App) answerCache() *answercache.Cache {
	dir, err := cacheFolder()
	if a.settings.NoCache || a.event != nil || err != nil {
		return nil
	}
	return answercache.Open(dir)
}

// ModelAliases lists the short names that --model takes.
func ModelAliases() []string {
	var names []string
	for _, model := range provider.Aliases() {
		names = append(names, model.Alias)
	}
	return names
}
