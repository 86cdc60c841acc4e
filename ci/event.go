// Package ci decides what a CI job reviews. Each platform's package turns its
// variables into an Event, and the rules here turn an Event into a range.
package ci

import (
	"fmt"
	"strings"

	"mcp-review/internal/snapshot"
	"mcp-review/report"
)

// Kind is what started the job.
type Kind int

// The kinds of event.
const (
	// Other events imply no range, so the operator must give one.
	Other Kind = iota
	Push
	PullRequest
	MergeQueue
	// Manual covers scheduled runs too.
	Manual
)

// Event is what started a job, in terms that hold on every platform.
type Event struct {
	Platform string
	// Name is the platform's own word for the event.
	Name string
	Kind Kind
	// Branch is empty for a tag and for a deletion, which have no ledger.
	Branch        string
	DefaultBranch string
	Head          snapshot.ID

	// Before is the tip that a push replaced, and empty for a new ref.
	Before snapshot.ID
	// FastForward is set when the platform states that the push was not forced.
	FastForward bool
	Deleted     bool
	// OldestPushed is the first of the commits that the event lists, if it lists any.
	OldestPushed snapshot.ID

	// Target is the branch that a request or a queue merges into, and TargetCommit
	// the commit of it that the event names.
	Target       string
	TargetCommit snapshot.ID

	Workspace string
	// NoSecrets is set when the platform withholds the repository's secrets from the job.
	NoSecrets bool
	// Remote has no URL when the job names no server.
	Remote snapshot.Remote
	Links  report.Links
	// Remedy names the platform's setting that supplies missing history.
	Remedy string
}

// CommitID reads an id from an event, where all zeros means that there is none.
func CommitID(id string) snapshot.ID {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return snapshot.ID(strings.ToLower(id))
}

func (e *Event) onDefaultBranch() bool {
	return e.Branch != "" && e.Branch == e.DefaultBranch
}

func (e *Event) lacksHistory(err error) error {
	return fmt.Errorf("cannot get the history that this %s event needs: %w; %s", e.Name, err, e.Remedy)
}
