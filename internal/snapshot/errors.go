package snapshot

import (
	"errors"

	"mcp-review/internal/snapshot/objects"
	"mcp-review/internal/snapshot/remote"
)

// Errors to test for with errors.Is.
var (
	ErrNotFound = errors.New("not found")
	ErrConflict = remote.ErrConflict
	ErrMissing  = errors.New("missing from this clone") // and it could not be fetched
	ErrGone     = remote.ErrGone                        // the remote answered, and lacks it; also ErrMissing
	ErrBinary   = errors.New("binary file")
	ErrTooLarge = objects.ErrTooLarge
	ErrEncoding = errors.New("unreadable text encoding")
	ErrNotAFile = errors.New("not a file")
)
