package app

import (
	"context"
	"fmt"
	"strings"
	"time"

	"mcp-review/ci"
	"mcp-review/internal/config"
	"mcp-review/internal/snapshot"
)

// askedRanges lists the ways in which the user named a range.
func (a *App) askedRanges() []string {
	var asked []string
	s := a.settings
	for i, given := range []bool{s.Range != "", s.Staged, s.Last > 0, s.Since != "", s.Watch} {
		if given {
			asked = append(asked, []string{"a range", "--staged", "--last", "--since", "--watch"}[i])
		}
	}
	return asked
}

func (a *App) checkOneRange() error {
	if asked := a.askedRanges(); len(asked) > 1 {
		return fmt.Errorf("%s cannot be combined; give one", strings.Join(asked, " and "))
	}
	return nil
}

// followsEvent is true when the CI event decides the range.
func (a *App) followsEvent() bool { return a.event != nil && len(a.askedRanges()) == 0 }

// chooseRange picks the range with no ledger.
func (a *App) chooseRange(ctx context.Context) (choice ci.Choice, err error) {
	s := a.settings
	switch {
	case a.followsEvent():
		return a.event.Choose(ctx, a.repo, "")
	case s.Staged:
		choice.Range, err = a.repo.Staged(ctx)
	case s.Last > 0:
		choice.Range, err = a.repo.Last(ctx, s.Last)
	case s.Since != "":
		var since time.Time
		if since, err = config.ParseSince(s.Since, time.Now()); err == nil {
			choice.Range, err = a.repo.Since(ctx, since)
		}
	default:
		choice.Range, err = a.repo.ParseRange(ctx, s.Range)
	}
	choice.Range.Rules = a.rules
	return choice, err
}

func (a *App) snapshot(ctx context.Context, r snapshot.Range) (*snapshot.Snapshot, error) {
	return a.repo.Snapshot(ctx, r, a.scanner.Mask)
}
