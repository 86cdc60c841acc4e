// Package listing writes code the way a model is shown it: numbered, with changes marked.
package listing

// Piece is the changes of a file within the head lines Start to End. Both 0 means all of them.
type Piece struct {
	Path  string `json:"path"`
	Start int    `json:"start,omitempty"`
	End   int    `json:"end,omitempty"`
}

// ContextRequest asks for the code that bears on some changes.
type ContextRequest struct {
	Pieces []Piece `json:"pieces,omitempty"`
	// ContextLines is how many lines the diff already shows around each hunk.
	ContextLines int `json:"context_lines,omitempty"`
	// Budget is in bytes; 0 scales it with the change.
	Budget int `json:"budget,omitempty"`
}

// Excerpt is a run of head lines and the reason for showing it.
type Excerpt struct {
	Path  string `json:"path"`
	Start int    `json:"start"`
	End   int    `json:"end"`
	Why   string `json:"why"`
}

// Context answers a ContextRequest, best excerpt first.
type Context struct {
	Excerpts []Excerpt `json:"excerpts"`
	// LeftOut says, in sentences, what was found and did not fit, or was not searched.
	LeftOut []string `json:"left_out,omitempty"`
}
