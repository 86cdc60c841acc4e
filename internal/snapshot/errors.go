package snapshot

import "errors"

// Errors to test for with errors.Is.
var (
	ErrNotFound = errors.New("not found")
	ErrConflict = errors.New("the ref was changed by another run")
	ErrMissing  = errors.New("missing from this clone")
	ErrGone     = errors.New("not on the remote")
	ErrBinary   = errors.New("binary file")
	ErrTooLarge = errors.New("too large")
	ErrEncoding = errors.New("unreadable text encoding")
	ErrNotAFile = errors.New("not a file")
)
