package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"mcp-review/host"
	"mcp-review/host/provider"
	"mcp-review/host/review"
	"mcp-review/report"
)

// matching is the open matching tasks, as work for a provider.
type matching struct {
	mu       sync.Mutex
	jobs     []review.Job
	trials   map[string]*trial
	failures []error
}

func (m *matching) answer(ctx context.Context, name string) error {
	model, err := provider.Resolve(name, os.Getenv("MCP_REVIEW_PROVIDER"), os.Getenv("MCP_REVIEW_BASE_URL"), os.Getenv("MCP_REVIEW_API_KEY_ENV"))
	if err != nil {
		return err
	}
	key := os.Getenv(model.KeyEnv)
	if key == "" && model.NeedsKey() {
		return fmt.Errorf("set %s to the key of %s", model.KeyEnv, name)
	}
	provider.Drive(ctx, m, noTools{}, provider.Options{Model: model, Key: key})
	return errors.Join(m.failures...)
}

func (m *matching) Pending() []review.Job {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.jobs)
}

func (m *matching) Submit(jobID, answer string) error {
	t := m.trials[jobID]
	r, err := t.report()
	if err != nil {
		return err
	}
	if err := applyMatches(answer, claimsOf(r), len(t.Defects)); err != nil {
		return &review.AnswerError{Problem: err.Error()}
	}
	m.finish(jobID, writeFile(t.matchFile(answerFile), answer, 0o600))
	return nil
}

func (m *matching) Fail(jobID string, fault report.Fault) {
	m.finish(jobID, fmt.Errorf("%s: %s", m.trials[jobID].ID, fault.Message))
}

func (*matching) Split(context.Context, string) bool { return false }

func (m *matching) finish(jobID string, failure error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.jobs = slices.DeleteFunc(m.jobs, func(job review.Job) bool { return job.ID == jobID })
	m.failures = append(m.failures, failure)
}

type noTools struct{}

func (noTools) Tools() []host.Tool                                 { return nil }
func (noTools) CallAll(context.Context, []host.Call) []host.Result { return nil }
