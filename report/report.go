// Package report holds the result of a review and renders it in each format.
// A saved JSON report carries everything that any other format needs.
package report

// FormatVersion is the version of the JSON form of a Report.
const FormatVersion = 1

// Status says whether every changed file was dealt with.
type Status string

// The statuses of a run.
const (
	Complete   Status = "complete"
	Incomplete Status = "incomplete"
	Empty      Status = "empty"
)

// Confidence is the lowest confidence that any job stated.
type Confidence string

// The levels of confidence.
const (
	High   Confidence = "high"
	Medium Confidence = "medium"
	Low    Confidence = "low"
)

// Mode says who read the change.
type Mode string

// The modes of a run.
const (
	ByProvider  Mode = "provider"
	ByAssistant Mode = "assistant"
	ChecksOnly  Mode = "checks-only"
)

// Report is the whole result of one run.
type Report struct {
	Version     int        `json:"version"`
	ToolVersion string     `json:"tool_version"`
	Status      Status     `json:"status"`
	Confidence  Confidence `json:"confidence"`
	Mode        Mode       `json:"mode"`
	Model       string     `json:"model,omitempty"`
	// Only names the jobs that ran in place of the general one.
	Only     []string    `json:"only,omitempty"`
	Range    Range       `json:"range"`
	Files    []File      `json:"files"`
	Findings []Finding   `json:"findings"`
	Rejected []Rejection `json:"rejected"`
	Fixed    []Finding   `json:"fixed"`
	Positive []string    `json:"positive"`
	Faults   []Fault     `json:"faults"`
	// Notes are things the reader should know that do not make the run incomplete.
	Notes []string `json:"notes"`
	Usage Usage    `json:"usage"`
	Gate  Gate     `json:"gate"`
	Links Links    `json:"links,omitzero"`
	// Category is the code scanning category, without its closing slash.
	Category string `json:"category,omitempty"`
}

// Range is what was reviewed. Base is empty for the empty tree, Head for the index.
type Range struct {
	Base    string   `json:"base"`
	Head    string   `json:"head"`
	Reason  string   `json:"reason"`
	Commits []Commit `json:"commits"`
}

// Commit is one commit of a Range.
type Commit struct {
	ID      string `json:"id"`
	Author  string `json:"author"`
	Subject string `json:"subject"`
}

// FileStatus is the fate of a changed file.
type FileStatus string

// The fates of a changed file.
const (
	Reviewed   FileStatus = "reviewed"
	Skipped    FileStatus = "skipped"
	Unreviewed FileStatus = "unreviewed"
)

// File is a changed file and its fate.
type File struct {
	Path   string     `json:"path"`
	Status FileStatus `json:"status"`
	Reason string     `json:"reason,omitempty"`
	// Backlog marks a file owed by an earlier run. It does not make this run incomplete.
	Backlog bool `json:"backlog,omitempty"`
}

// FaultKind is the cause of a Fault.
type FaultKind string

// The causes of a Fault.
const (
	FaultKey       FaultKind = "key"
	FaultProvider  FaultKind = "provider"
	FaultAnswer    FaultKind = "answer"
	FaultBudget    FaultKind = "budget"
	FaultTimeout   FaultKind = "timeout"
	FaultInterrupt FaultKind = "interrupt"
	FaultHistory   FaultKind = "history"
	FaultAnalyzer  FaultKind = "analyzer"
)

// Fault is something that went wrong and makes the run incomplete.
type Fault struct {
	Kind    FaultKind `json:"kind"`
	Message string    `json:"message"`
	Job     string    `json:"job,omitempty"`
}

// Usage is what the run cost. InputTokens leaves out cache reads and writes.
type Usage struct {
	Requests         int `json:"requests"`
	RequestBytes     int `json:"request_bytes"`
	ToolRounds       int `json:"tool_rounds"`
	ToolCalls        int `json:"tool_calls"`
	CachedAnswers    int `json:"cached_answers"`
	InputTokens      int `json:"input_tokens"`
	OutputTokens     int `json:"output_tokens"`
	CacheReadTokens  int `json:"cache_read_tokens"`
	CacheWriteTokens int `json:"cache_write_tokens"`
	// Cost is in US dollars, and nil when the model's prices are unknown.
	Cost *float64 `json:"cost"`
	// The three times add up to the wall time: overlapping requests count once.
	APISeconds      float64 `json:"api_seconds"`
	ToolSeconds     float64 `json:"tool_seconds"`
	OverheadSeconds float64 `json:"overhead_seconds"`
}

// Links are URL prefixes on the forge: Blob takes "/COMMIT/PATH", Commit takes "/COMMIT".
type Links struct {
	Blob   string `json:"blob"`
	Commit string `json:"commit"`
}

// Add counts another pass of the same run. A cost stays unknown once any part of it is.
func (u *Usage) Add(other Usage) {
	switch {
	case other.Requests == 0:
	case u.Requests == 0:
		u.Cost = other.Cost
	case u.Cost != nil && other.Cost != nil:
		u.Cost = new(*u.Cost + *other.Cost)
	default:
		u.Cost = nil
	}
	u.Requests += other.Requests
	u.RequestBytes += other.RequestBytes
	u.ToolRounds += other.ToolRounds
	u.ToolCalls += other.ToolCalls
	u.CachedAnswers += other.CachedAnswers
	u.InputTokens += other.InputTokens
	u.OutputTokens += other.OutputTokens
	u.CacheReadTokens += other.CacheReadTokens
	u.CacheWriteTokens += other.CacheWriteTokens
	u.APISeconds += other.APISeconds
	u.ToolSeconds += other.ToolSeconds
	u.OverheadSeconds += other.OverheadSeconds
}
