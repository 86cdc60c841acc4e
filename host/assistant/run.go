package assistant

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"mcp-review/host/review"
)

var (
	errOtherBuild    = errors.New("the run was prepared by another build of mcp-review: prepare again")
	errSourceChanged = errors.New("the source has changed since the run was prepared: prepare again")
)

// openRun is a stored run with its session. It closes when its last user releases it.
type openRun struct {
	Session
	header header
	// answered is touched only under the store's lock.
	answered map[string]review.Schema
	// stored is the file that the session agrees with.
	stored digest

	users atomic.Int32
	end   context.CancelFunc
}

// open makes a session that outlives the request, unless the request is cancelled before it is made.
func open(request context.Context, start func(context.Context) (Session, error)) (*openRun, error) {
	ctx, end := context.WithCancel(context.WithoutCancel(request))
	detach := context.AfterFunc(request, end)
	session, err := start(ctx)
	cancelled := !detach()
	if err != nil {
		end()
		return nil, err
	}
	run := &openRun{Session: session, end: end}
	run.users.Add(1)
	if cancelled {
		run.release()
		return nil, request.Err()
	}
	return run, nil
}

func (r *openRun) release() {
	if r.users.Add(-1) == 0 {
		r.Close()
		r.end()
	}
}

// keep makes run, which may be nil, the one held between calls. The caller holds a.mu.
func (a *Assistant) keep(run *openRun) {
	if run != nil {
		run.users.Add(1)
	}
	if a.current != nil {
		a.current.release()
	}
	a.current = run
}

func (a *Assistant) save(run *openRun) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	stored, err := a.store.write(storedRun{run.header, run.answered, run.Engine().State()})
	if err != nil {
		// The session may be ahead of the file now.
		a.keep(nil)
		return err
	}
	run.stored = stored
	a.keep(run)
	return nil
}

// active returns the stored run if it is the one asked for and its source is unchanged. The caller releases it.
func (a *Assistant) active(ctx context.Context, runID string) (*openRun, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	data, err := a.store.read()
	if err != nil {
		return nil, err
	}
	if a.current != nil && a.current.stored == digestOf(data) {
		err = a.check(ctx, a.current.header, runID)
	} else {
		err = a.resume(ctx, data, runID)
	}
	if err != nil {
		return nil, err
	}
	a.current.users.Add(1)
	return a.current, nil
}

func (a *Assistant) check(ctx context.Context, h header, runID string) error {
	if runID != "" && runID != h.RunID {
		return fmt.Errorf("run %.40q is not the active run, which is %s: use that one, or prepare again", runID, h.RunID)
	}
	if h.Build != a.config.Build {
		return errOtherBuild
	}
	source, err := a.config.Reviewer.SourceID(ctx, h.Rev)
	if err != nil {
		return fmt.Errorf("the run's source cannot be read (%w): prepare again", err)
	}
	if source != h.SourceID {
		return errSourceChanged
	}
	return nil
}

func (a *Assistant) resume(ctx context.Context, data []byte, runID string) error {
	stored, err := decodeRun(data)
	if err != nil {
		return err
	}
	if err := a.check(ctx, stored.Header, runID); err != nil {
		return err
	}
	run, err := open(ctx, func(ctx context.Context) (Session, error) {
		return a.config.Reviewer.Resume(ctx, stored.Header.Rev, stored.State)
	})
	if err != nil {
		return fmt.Errorf("the run cannot be resumed (%w): prepare again", err)
	}
	defer run.release()
	if run.SourceID() != stored.Header.SourceID {
		return errSourceChanged
	}
	run.header, run.answered, run.stored = stored.Header, stored.Answered, digestOf(data)
	a.keep(run)
	return nil
}
