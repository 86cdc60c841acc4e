// Package ledger remembers, per branch, what has been reviewed and what was found.
//
// Its invariant: every line of the checkpoint's tree that came in since the
// ledger began has been reviewed or is owed, and every unfixed finding is held.
package ledger

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"mcp-review/host/review"
	"mcp-review/internal/snapshot"
	"mcp-review/report"
)

// FormatVersion is the version of the stored document.
const FormatVersion = 1

// The bounds of a ledger.
const (
	maxRuns     = 100
	maxDebts    = 10000
	maxFindings = 5000
	// maxBytes stays below what a store can read back.
	maxBytes = 16 << 20
)

// Ledger is the stored document.
type Ledger struct {
	Version int `json:"version"`
	// Identity goes into the code scanning category, so that a new ledger cannot close a lost one's alerts.
	Identity   string      `json:"identity"`
	Checkpoint snapshot.ID `json:"checkpoint"`
	// Runs are the latest ranges, oldest first; a rerun takes its range from here.
	Runs     []Run   `json:"runs"`
	Owed     []Debt  `json:"owed"`
	Findings []Entry `json:"findings"`
}

// Run is a range that was reviewed or is owed.
type Run struct {
	Base snapshot.ID `json:"base"`
	Head snapshot.ID `json:"head"`
	// Pipeline is set for a manual or scheduled run, whose rerun only this tells from the next one.
	Pipeline string `json:"pipeline,omitempty"`
}

// Debt is a file whose changes since From are still to be reviewed.
type Debt struct {
	Path string      `json:"path"`
	From snapshot.ID `json:"from"`
}

// Entry is an open finding, with its lines as at the checkpoint.
type Entry struct {
	report.Finding
	// Checked holds the blob of its file, and of each file it cites, when it was last judged. "" is an absent file.
	Checked map[string]snapshot.ID `json:"checked"`
}

// New is an empty ledger with an identity of its own.
func New() *Ledger {
	return &Ledger{Version: FormatVersion, Identity: strings.ToLower(rand.Text()[:12])}
}

func decode(data []byte) (*Ledger, error) {
	var header struct {
		Version int `json:"version"`
	}
	if err := json.Unmarshal(data, &header); err == nil && header.Version > FormatVersion {
		return nil, fmt.Errorf("it has format version %d, from a newer mcp-review; upgrade this one", header.Version)
	}
	var l Ledger
	err := json.Unmarshal(data, &l)
	if err == nil && !l.wellFormed() {
		err = errors.New("a version, identity, commit or finding id is missing or malformed")
	}
	if err != nil {
		return nil, fmt.Errorf("it is damaged (%w); delete it to start a new one", err)
	}
	return &l, nil
}

func (l *Ledger) wellFormed() bool {
	return l.Version == FormatVersion && l.Identity != "" && plumbing.IsHash(string(l.Checkpoint)) &&
		!slices.ContainsFunc(l.Owed, func(d Debt) bool { return !plumbing.IsHash(string(d.From)) }) &&
		!slices.ContainsFunc(l.Findings, func(e Entry) bool { return len(e.ID) != review.IDLength })
}

// encode bounds the ledger and says what that cost.
func (l *Ledger) encode() (data []byte, lost []string, err error) {
	l.Runs = l.Runs[max(len(l.Runs)-maxRuns, 0):]
	if extra := len(l.Owed) - maxDebts; extra > 0 {
		l.Owed = l.Owed[extra:]
		lost = append(lost, fmt.Sprintf("The ledger is full: the %d oldest owed files were dropped unreviewed.", extra))
	}
	held := len(l.Findings)
	for keep := maxFindings; ; keep = len(l.Findings) * 9 / 10 {
		if len(l.Findings) > keep {
			slices.SortStableFunc(l.Findings, func(a, b Entry) int { return cmp.Compare(b.Severity.Rank(), a.Severity.Rank()) })
			l.Findings = l.Findings[:keep]
		}
		if data, err = json.Marshal(l); err != nil || len(data) <= maxBytes || len(l.Findings) == 0 {
			break
		}
	}
	if dropped := held - len(l.Findings); dropped > 0 {
		// Under the old category their alerts would close as fixed.
		l.Identity = New().Identity
		data, err = json.Marshal(l)
		lost = append(lost, fmt.Sprintf("The ledger is full: the %d least severe findings were dropped. Fix or dismiss some.", dropped))
	}
	return data, lost, err
}

// Clone is a copy that shares nothing that changes.
func (l *Ledger) Clone() *Ledger {
	c := *l
	c.Runs, c.Owed, c.Findings = slices.Clone(l.Runs), slices.Clone(l.Owed), slices.Clone(l.Findings)
	for i, e := range c.Findings {
		c.Findings[i].Evidence, c.Findings[i].Checked = slices.Clone(e.Evidence), maps.Clone(e.Checked)
	}
	return &c
}

// Equal reports whether storing l over other would change nothing.
func (l *Ledger) Equal(other *Ledger) bool { return reflect.DeepEqual(l, other) }

// Record notes that a range is reviewed or owed.
func (l *Ledger) Record(run Run) {
	l.Runs = append(slices.DeleteFunc(l.Runs, func(r Run) bool { return r == run }), run)
}

// Owe adds debts from one commit. With later set, from is later than every held debt,
// so a path that is owed already needs no second one.
func (l *Ledger) Owe(paths []string, from snapshot.ID, later bool) {
	held := map[string]bool{}
	for _, d := range l.Owed {
		held[d.Path] = held[d.Path] || later || d.From == from
	}
	for _, path := range paths {
		if !held[path] {
			l.Owed = append(l.Owed, Debt{path, from})
		}
	}
}

// Pay clears the debts from one commit, but for the paths that are still unread.
func (l *Ledger) Pay(from snapshot.ID, unread []string) {
	l.Owed = slices.DeleteFunc(l.Owed, func(d Debt) bool { return d.From == from })
	l.Owe(unread, from, false)
}
