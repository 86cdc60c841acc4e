package review

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"mcp-review/report"
)

// The limits of one answer.
const (
	MaxAnswerBytes = 256 << 10
	maxFindings    = 200
)

type findingsAnswer struct {
	Confidence report.Confidence `json:"confidence"`
	Positive   []string          `json:"positive"`
	Findings   []answeredFinding `json:"findings"`
}

type answeredFinding struct {
	citation
	Severity report.Severity `json:"severity"`
	Category report.Category `json:"category"`
	EndLine  int             `json:"end_line"`
	Title    string          `json:"title"`
	Message  string          `json:"message"`
	Fix      string          `json:"fix"`
	Evidence []citation      `json:"evidence"`
}

type citation struct {
	Path  string `json:"path"`
	Line  int    `json:"line"`
	Quote string `json:"quote"`
}

type verdict struct {
	Index    *int            `json:"index"`
	Verdict  string          `json:"verdict"`
	Reason   string          `json:"reason"`
	Severity report.Severity `json:"severity"`
}

const recheckFixed = "fixed"

var severities = []report.Severity{report.Critical, report.Warning, report.Suggestion}

func unusable(format string, args ...any) error { return &AnswerError{fmt.Sprintf(format, args...)} }

// decode reads the one JSON object of an answer, bare or fenced.
func decode[T any](answer string) (T, error) {
	var value T
	if len(answer) > MaxAnswerBytes {
		return value, unusable("the answer is over 256 KiB; shorten it")
	}
	object := strings.TrimSpace(strings.TrimPrefix(answer, "\ufeff"))
	if !strings.HasPrefix(object, "{") {
		// With two candidates, one may be a quotation from the repository.
		fenced := fencedObjects(object)
		if at := strings.Index(object, "\n{"); at >= 0 && len(fenced) == 0 {
			// Models often think aloud first, and a repair request costs a round trip.
			fenced = []string{object[at:]}
		}
		if len(fenced) != 1 {
			return value, unusable("the answer must be exactly one JSON object, bare or in a code fence")
		}
		object = fenced[0]
	}
	if err := json.Unmarshal([]byte(object), &value); err != nil {
		return value, unusable("the answer is not valid JSON of the schema: %v", err)
	}
	return value, nil
}

// fencedObjects finds fences only at the start of a line, where a JSON string cannot have one.
func fencedObjects(text string) []string {
	var objects []string
	for i, block := range strings.Split("\n"+text, "\n```") {
		body := strings.TrimSpace(strings.TrimLeft(block, "`"))
		body = strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(body, "json"), "JSON"))
		if i%2 == 1 && strings.HasPrefix(body, "{") {
			objects = append(objects, strings.TrimRight(body, "`"))
		}
	}
	return objects
}

// oneOf normalises an enumerated field in place.
func oneOf[T ~string](field string, value *T, valid ...T) error {
	*value = T(strings.ToLower(strings.TrimSpace(string(*value))))
	if !slices.Contains(valid, *value) {
		return unusable("%s is %.40q; it must be one of %v", field, string(*value), valid)
	}
	return nil
}

func required(field, value string) error {
	if strings.TrimSpace(value) == "" {
		return unusable("%s is missing", field)
	}
	return nil
}

func parseFindings(answer string) (findingsAnswer, error) {
	a, err := decode[findingsAnswer](answer)
	switch {
	case err != nil:
		return a, err
	case a.Findings == nil:
		return a, unusable(`the answer has no "findings" list; give [] if there are none`)
	case len(a.Findings) > maxFindings:
		return a, unusable("the answer has over %d findings; keep the gravest", maxFindings)
	}
	for i := range a.Findings {
		f, field := &a.Findings[i], fmt.Sprintf("findings[%d].", i)
		if err := cmp.Or(
			oneOf(field+"severity", &f.Severity, severities...),
			oneOf(field+"category", &f.Category, report.Categories...),
			required(field+"path", f.Path), required(field+"title", f.Title), required(field+"message", f.Message),
		); err != nil {
			return a, err
		}
	}
	err = oneOf("confidence", &a.Confidence, report.High, report.Medium, report.Low)
	return a, err
}

// parseVerdicts returns exactly count verdicts, in the order of the claims.
func parseVerdicts(answer string, schema Schema, count int) ([]verdict, error) {
	a, err := decode[struct {
		Verdicts []verdict `json:"verdicts"`
	}](answer)
	if err != nil {
		return nil, err
	}
	if len(a.Verdicts) != count {
		return nil, unusable(`"verdicts" must hold exactly %d, one per claim, and holds %d`, count, len(a.Verdicts))
	}
	valid := []string{string(report.Confirmed), string(report.Rejected), string(report.Uncertain)}
	if schema == RecheckSchema {
		valid = []string{recheckFixed, "present", string(report.Uncertain)}
	}
	ordered := make([]verdict, count)
	for i, v := range a.Verdicts {
		field := fmt.Sprintf("verdicts[%d].", i)
		if v.Index == nil || *v.Index < 0 || *v.Index >= count || ordered[*v.Index].Index != nil {
			return nil, unusable("%sindex must be from 0 to %d, each used once", field, count-1)
		}
		err := cmp.Or(oneOf(field+"verdict", &v.Verdict, valid...), required(field+"reason", v.Reason))
		if err == nil && v.Severity != "" {
			err = oneOf(field+"severity", &v.Severity, severities...)
		}
		if err != nil {
			return nil, err
		}
		ordered[*v.Index] = v
	}
	return ordered, nil
}
