// Package review is the engine: plan, find, anchor, verify, settle. It does no model I/O.
// It gives out jobs and takes answers, and a driver carries them to and from a model.
package review

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"sync"

	"mcp-review/host"
	"mcp-review/internal/listing"
	"mcp-review/internal/snapshot"
	"mcp-review/internal/syntax"
	"mcp-review/report"
)

// The errors of Submit, besides *AnswerError.
var (
	ErrUnknownJob = errors.New("no such job")
	ErrAnswered   = errors.New("the job already has a different answer")
)

// Toolbox runs the servers' tools.
type Toolbox interface {
	CallAll(ctx context.Context, calls []host.Call) []host.Result
}

// Source is where the engine reads code.
type Source struct {
	Snapshot *snapshot.Snapshot
	Syntax   *syntax.Cache
	Tools    Toolbox
	// Mask hides secrets in a model's words, since an assistant may have seen more than its job.
	Mask snapshot.Masker
	// Owed is one of the files under review, when the range has later commits that are not.
	Owed string
}

// Engine is one review in progress. It is safe for concurrent use.
type Engine struct {
	source Source
	mu     sync.Mutex
	state  State
}

// Resume continues from a saved State. The source must show the same change.
func Resume(source Source, state State) *Engine { return &Engine{source: source, state: state.clone()} }

// State is a copy of the engine's state.
func (e *Engine) State() State {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.state.clone()
}

func (s State) clone() State {
	s.Tasks = slices.Clone(s.Tasks)
	for i, t := range s.Tasks {
		copied := *t
		copied.Claims = slices.Clone(t.Claims)
		s.Tasks[i] = &copied
	}
	return s
}

// Include adds what the policy, the checks and the analyzers have to say, so that the state holds the whole run.
func (e *Engine) Include(facts Facts) {
	e.mu.Lock()
	defer e.mu.Unlock()
	s := &e.state
	s.Facts = Facts{
		slices.Concat(s.Files, facts.Files), slices.Concat(s.Findings, facts.Findings),
		slices.Concat(s.Faults, facts.Faults), slices.Concat(s.Notes, facts.Notes),
	}
}

// Pending lists the unanswered jobs. Verification comes first, to finish what is begun; then the riskiest files.
func (e *Engine) Pending() []Job {
	e.mu.Lock()
	defer e.mu.Unlock()
	var verify, rest []Job
	for _, t := range e.state.Tasks {
		switch {
		case t.Status != pending:
		case t.Schema == VerdictsSchema:
			verify = append(verify, e.jobOf(t))
		default:
			rest = append(rest, e.jobOf(t))
		}
	}
	return append(verify, rest...)
}

// Paths lists the files that a job is about.
func (e *Engine) Paths(jobID string) []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	if at := e.indexOf(jobID); at >= 0 {
		return pathsOf(e.state.Tasks[at].Parts)
	}
	return nil
}

func (e *Engine) jobOf(t *task) Job {
	if t.job == nil {
		system := e.systemText(t)
		t.job = &Job{ID: t.ID, Schema: t.Schema, System: system, User: t.Intent + t.Body, VerdictCount: len(t.Claims)}
		bare := digest(system, t.Body)
		if t.job.Keys = []string{bare}; t.Intent != "" {
			t.job.Keys = []string{digest(bare, t.Intent), bare}
		}
	}
	return *t.job
}

func digest(texts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(texts, "\x00")))
	return hex.EncodeToString(sum[:])
}

// Submit takes a job's answer. After an error nothing has changed. The same answer twice is accepted.
func (e *Engine) Submit(jobID, answer string) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	at := e.indexOf(jobID)
	if at < 0 {
		return ErrUnknownJob
	}
	t, hash := e.state.Tasks[at], digest(strings.TrimSpace(answer))
	if t.Status == answered {
		if t.AnswerHash != hash {
			return ErrAnswered
		}
		return nil
	}
	if t.Schema == FindingsSchema {
		found, err := parseFindings(answer)
		if err != nil {
			return err
		}
		e.state.Tasks = slices.Insert(e.state.Tasks, at+1, e.acceptFindings(t, found)...)
	} else {
		verdicts, err := parseVerdicts(answer, t.Schema, len(t.Claims))
		if err != nil {
			return err
		}
		e.acceptVerdicts(t, verdicts)
	}
	t.Status, t.AnswerHash, t.Fault, t.Body, t.job = answered, hash, nil, "", nil
	return nil
}

// Fail records that a job will get no answer.
func (e *Engine) Fail(jobID string, fault report.Fault) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if at := e.indexOf(jobID); at >= 0 && e.state.Tasks[at].Status == pending {
		fault.Job, fault.Message = jobID, e.source.Mask("", fault.Message)
		e.state.Tasks[at].Status, e.state.Tasks[at].Fault = failed, &fault
	}
}

// Split replaces a job that overflowed the model's context by smaller ones. It is false when there are none.
func (e *Engine) Split(ctx context.Context, jobID string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	at := e.indexOf(jobID)
	if at < 0 || e.state.Tasks[at].Status != pending {
		return false
	}
	var smaller []*task
	if t := e.state.Tasks[at]; t.Schema == FindingsSchema {
		smaller = e.splitFind(ctx, t)
	} else {
		smaller = e.splitClaims(t)
	}
	if len(smaller) > 0 {
		e.state.Tasks = slices.Replace(e.state.Tasks, at, at+1, smaller...)
	}
	return len(smaller) > 0
}

func (e *Engine) indexOf(jobID string) int {
	return slices.IndexFunc(e.state.Tasks, func(t *task) bool { return t.ID == jobID })
}

func (s Source) headText(path string) (*snapshot.Text, error) {
	return s.Snapshot.Text(snapshot.Head, path)
}

// patch is a file's change as a model is shown it.
func (e *Engine) patch(path string) (*snapshot.Patch, error) {
	patch, err := e.source.Snapshot.Patch(path)
	if err == nil && e.state.Whole[path] {
		patch = listing.AsNew(patch)
	}
	return patch, err
}
