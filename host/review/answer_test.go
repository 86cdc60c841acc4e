package review

import (
	"errors"
	"strings"
	"testing"
)

const cleanAnswer = `{"confidence":"High","findings":[{"severity":"critical","category":"bug","path":"a","line":1,"quote":"q","title":"t","message":"use ` + "```" + `"}]}`

func TestAnswersAreBareOrFenced(t *testing.T) {
	for _, answer := range []string{
		cleanAnswer, "\ufeff " + cleanAnswer + "\r\n", "```json\n" + cleanAnswer + "\n```", "Here:\r\n```\r\n" + cleanAnswer + "\r\n```\r\nDone.",
		"```go\nx := 1\n```\n````JSON\n" + cleanAnswer + "\n````", "I read the change.\n\n" + cleanAnswer,
	} {
		if found, err := parseFindings(answer); err != nil || len(found.Findings) != 1 {
			t.Errorf("%q: %v", answer, err)
		}
	}
}

func TestUnusableAnswersSayWhy(t *testing.T) {
	for answer, want := range map[string]string{
		"Looks fine.":                           "one JSON object",
		cleanAnswer[:60]:                        "not valid JSON",
		cleanAnswer + cleanAnswer:               "not valid JSON",
		`{"issues":[]}`:                         `no "findings"`,
		`{"confidence":"high","findings":null}`: `no "findings"`,
		strings.Replace(cleanAnswer, "critical", "major", 1):   "findings[0].severity",
		strings.Repeat("```\n"+cleanAnswer+"\n```\n", 2):       "exactly one",
		strings.Repeat(" ", MaxAnswerBytes) + cleanAnswer:      "256 KiB",
		`{"findings":` + strings.Repeat("[", MaxAnswerBytes/2): "not valid JSON",
	} {
		if _, err := parseFindings(answer); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", answer, err, want)
		}
	}
}

func FuzzAnswers(f *testing.F) {
	f.Add(cleanAnswer)
	f.Add("```json\n" + `{"verdicts":[{"index":1,"verdict":"confirmed","reason":"r"},{"index":0,"verdict":"rejected","reason":"r"}]}` + "\n```")
	f.Fuzz(func(t *testing.T, answer string) {
		var problem *AnswerError
		found, err := parseFindings(answer)
		if err != nil && !errors.As(err, &problem) {
			t.Fatalf("not an AnswerError: %v", err)
		}
		for _, finding := range found.Findings {
			if err == nil && (finding.Severity.Rank() == 0 || finding.Path == "") {
				t.Fatalf("accepted %+v", finding)
			}
		}
		verdicts, err := parseVerdicts(answer, VerdictsSchema, 2)
		if err == nil && (len(verdicts) != 2 || *verdicts[0].Index != 0 || *verdicts[1].Index != 1) {
			t.Fatalf("accepted %+v", verdicts)
		}
	})
}
