package review

// Schema names the shape of an answer.
type Schema string

// The answer schemas.
const (
	FindingsSchema Schema = "review.findings.v1"
	VerdictsSchema Schema = "review.verdicts.v1"
	RecheckSchema  Schema = "review.rechecks.v1"
)

// Job is one question for a model. Its system text spells out the schema.
type Job struct {
	ID     string `json:"job_id"`
	Schema Schema `json:"schema"`
	System string `json:"system"`
	User   string `json:"user"`
	// VerdictCount is how many verdicts the answer must hold; 0 for a find job.
	VerdictCount int `json:"verdict_count"`
	// Keys identify the question by content. An answer is stored under the first
	// and may be taken from any: the second is the same question with no commit
	// message, which is how it was asked while the change was staged.
	Keys []string `json:"-"`
}

// AnswerError says why an answer cannot be used, in words that its author can act on.
type AnswerError struct{ Problem string }

func (e *AnswerError) Error() string { return e.Problem }
