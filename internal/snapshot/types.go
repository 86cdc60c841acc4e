// Package snapshot reads a range of a git repository: its commits, changed
// files, texts and hunks. It sees git objects only, never the work tree, and
// everything in it is safe for parallel readers.
package snapshot

import (
	"strings"
	"time"
)

// ID is a full object id in hexadecimal.
type ID string

// Short abbreviates the id for display.
func (id ID) Short() string { return string(id[:min(len(id), 8)]) }

// Span is a run of lines, 1-based and inclusive. End == Start-1 is the empty
// span just before Start.
type Span struct{ Start, End int }

// Len is the number of lines.
func (s Span) Len() int { return max(s.End-s.Start+1, 0) }

// Contains reports whether the line lies in the span.
func (s Span) Contains(line int) bool { return s.Start <= line && line <= s.End }

// Side names one of the trees of a range.
type Side int

// The sides of a range.
const (
	Head Side = iota
	Base
	Rules // where trusted instructions come from
)

// Range is a plain comparison of two trees: any merge base is already applied.
type Range struct {
	Base   ID     `json:"base"`             // "" is the empty tree
	Head   ID     `json:"head"`             // "" when Staged
	Staged bool   `json:"staged,omitempty"` // the head side is the index
	Rules  ID     `json:"rules,omitempty"`  // "" is the head side
	Reason string `json:"reason,omitempty"` // which rule chose the range
}

// Commit is what a review needs to know of a commit.
type Commit struct {
	ID      ID
	Parents []ID
	Author  string    // the name alone
	Time    time.Time // when it was committed
	Message string
}

// Subject is the first line of the message.
func (c Commit) Subject() string {
	subject, _, _ := strings.Cut(strings.TrimSpace(c.Message), "\n")
	return strings.TrimSpace(subject)
}

// Mode is the kind of a file, with the value that git gives it.
type Mode uint32

// The modes that a file can have.
const (
	Regular    Mode = 0o100644
	Executable Mode = 0o100755
	Symlink    Mode = 0o120000
	Submodule  Mode = 0o160000
)

// IsFile is false for symlinks, submodules and the zero Mode.
func (m Mode) IsFile() bool { return m == Regular || m == Executable }

func (m Mode) String() string {
	switch m {
	case Regular:
		return "file"
	case Executable:
		return "executable"
	case Symlink:
		return "symlink"
	case Submodule:
		return "submodule"
	}
	return "absent"
}

// Entry is a file in a tree. The zero Entry means that there is none.
type Entry struct {
	Path string
	ID   ID
	Mode Mode
}

// ChangeKind says what happened to a file.
type ChangeKind string

// The kinds of change. A change of mode or type is Modified.
const (
	Added    ChangeKind = "added"
	Modified ChangeKind = "modified"
	Deleted  ChangeKind = "deleted"
	Renamed  ChangeKind = "renamed"
)

// Change is one changed file.
type Change struct {
	Path     string // at the head; at the base if deleted
	OldPath  string // at the base; "" if added
	Kind     ChangeKind
	Old, New Entry
}

// Text is a decoded file: UTF-8, LF line ends, no byte-order mark.
type Text struct {
	Path           string
	ID             ID
	Content        string
	Lines          []string
	NoFinalNewline bool
	CRLF           bool // some line ended in CRLF
	BOM, UTF16     bool
	LFSPointer     bool

	undecoded string // Content with its invalid bytes kept, so that a change to one shows
}

// Slice returns the lines of the span that exist.
func (t *Text) Slice(s Span) []string {
	start, end := max(s.Start, 1), min(s.End, len(t.Lines))
	if start > end {
		return nil
	}
	return t.Lines[start-1 : end]
}

// Hunk is a run of changed lines, with no context.
type Hunk struct{ Old, New Span }

// Patch is a change with its texts and hunks.
type Patch struct {
	Change
	Before, After *Text // masked; empty when absent, never nil
	Hunks         []Hunk
	// Notes say what changed that the lines do not show: the mode, line ends,
	// the byte-order mark, the final newline, the encoding.
	Notes []string
}

// Masker hides the secrets in a text and keeps its line count.
type Masker func(path, text string) string

// BlameSpan names the commit that last wrote some lines.
type BlameSpan struct {
	Lines  Span
	Commit Commit
	Known  bool // false when the budget or the history ran out, or the lines are staged
}

// Remote is a server with its credentials.
type Remote struct{ URL, Username, Password, CAFile string }

// Layout describes how a repository is stored.
type Layout struct {
	Bare, Shallow, Partial bool
	ReadBy                 string // "go-git", or "git (reason)"
}
