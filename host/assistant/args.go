package assistant

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"mcp-review/host/review"
)

// ProtocolVersion is the version of a Reply and of the SubmitArgs that answer it.
const ProtocolVersion = 1

// maxSubmitBytes leaves room for an answer of the largest size in which every byte is escaped.
const maxSubmitBytes = 8 * review.MaxAnswerBytes

// PrepareArgs chooses what to review.
type PrepareArgs struct {
	// Rev is a revision or range; "" is the staged change.
	Rev string `json:"rev"`
	// Only is a comma-separated list of job names.
	Only string `json:"only"`
}

// SubmitArgs is the answer to one job. Every field is required.
type SubmitArgs struct {
	Version  int           `json:"version"`
	RunID    string        `json:"run_id"`
	SourceID string        `json:"source_id"`
	JobID    string        `json:"job_id"`
	Schema   review.Schema `json:"schema"`
	// Answer is JSON in a string.
	Answer string `json:"answer"`
}

type reportArgs struct {
	RunID        string `json:"run_id"`
	SkipFindings int    `json:"skip_findings"`
}

var errAnswerTooLarge = fmt.Errorf("the answer is larger than %d KiB: shorten it and submit it again", review.MaxAnswerBytes>>10)

func (s SubmitArgs) validate() error {
	if s.Version != ProtocolVersion {
		return fmt.Errorf("version must be %d", ProtocolVersion)
	}
	required := [][2]string{{"run_id", s.RunID}, {"source_id", s.SourceID}, {"job_id", s.JobID}, {"schema", string(s.Schema)}}
	for _, field := range required {
		if field[1] == "" {
			return fmt.Errorf("%s is missing: copy it from the reply that held the job", field[0])
		}
	}
	if len(s.Answer) > review.MaxAnswerBytes {
		return errAnswerTooLarge
	}
	return nil
}

// ReadSubmitArgs reads the one JSON object that a shell gives to submit.
func ReadSubmitArgs(in io.Reader) (SubmitArgs, error) {
	data, err := io.ReadAll(io.LimitReader(in, maxSubmitBytes+1))
	if err != nil {
		return SubmitArgs{}, err
	}
	if len(data) > maxSubmitBytes {
		return SubmitArgs{}, errAnswerTooLarge
	}
	return decodeArgs[SubmitArgs](bytes.TrimPrefix(data, []byte("\uFEFF")))
}

// decodeArgs refuses unknown names, so that a mistyped "rev" does not review something else.
func decodeArgs[T any](data []byte) (T, error) {
	var args T
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	var wrongType *json.UnmarshalTypeError
	switch err := decoder.Decode(&args); {
	case errors.As(err, &wrongType) && wrongType.Field == "answer":
		return args, errors.New("answer must be a string that holds the JSON: encode it and submit it again")
	case errors.As(err, &wrongType) && wrongType.Field != "":
		return args, fmt.Errorf("%s must be of type %s", wrongType.Field, wrongType.Type.Kind())
	case err != nil:
		return args, fmt.Errorf("the arguments must be one JSON object with the documented fields: %.200s", err.Error())
	case decoder.More():
		return args, errors.New("the arguments must be one JSON object, with nothing after it")
	}
	return args, nil
}
