package main

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcp-review/host/review"
	"mcp-review/report"
)

//go:embed match.md
var matchPrompt string

// claim is a finding, kept or rejected.
type claim struct {
	report.Finding
	rejected bool
	// defects are the indexes of the labels that the matcher says it states.
	defects []int
}

// claimsOf lists a report's findings in an order that tells neither their severity nor their fate.
func claimsOf(r *report.Report) (claims []claim) {
	for _, f := range r.Findings {
		claims = append(claims, claim{Finding: f})
	}
	for _, f := range r.Rejected {
		claims = append(claims, claim{Finding: f.Finding, rejected: true})
	}
	slices.SortStableFunc(claims, func(a, b claim) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Title, b.Title))
	})
	return claims
}

func (t *trial) matchFile(name string) string {
	return filepath.Join(t.study.dir, "match", t.name, name)
}

func (t *trial) needsMatching(claims []claim) bool { return len(t.Defects) > 0 && len(claims) > 0 }

func match(ctx context.Context, flags *flag.FlagSet, args []string, out io.Writer) error {
	model := flags.String("model", "", "answer the tasks with this model, using its key from the environment")
	s, err := openStudy(flags, args)
	if err != nil {
		return err
	}
	open := &matching{trials: map[string]*trial{}}
	err = s.each(func(t *trial) error {
		r, err := t.report()
		if err != nil {
			return err
		}
		claims := claimsOf(r)
		if !t.needsMatching(claims) || exists(t.matchFile(answerFile)) {
			return nil
		}
		job := review.Job{ID: t.name, Schema: review.VerdictsSchema, System: matchPrompt, User: t.matchTask(claims), VerdictCount: len(claims)}
		open.jobs, open.trials[job.ID] = append(open.jobs, job), t
		return writeFile(t.matchFile(jobFile), job.System+"\nWrite it to "+answerFile+" in this folder.\n\n"+job.User, 0o600)
	})
	if err == nil && *model != "" {
		return open.answer(ctx, *model)
	}
	for _, job := range open.jobs {
		fmt.Fprintln(out, "waiting", open.trials[job.ID].matchFile(""))
	}
	return err
}

func (t *trial) matchTask(claims []claim) string {
	var task strings.Builder
	task.WriteString("# Known defects\n\n")
	for i, d := range t.Defects {
		fmt.Fprintf(&task, "Defect %d, at %v: %q\n\n", i+1, slices.Concat(d.Locations, d.Evidence), d.Description)
	}
	fmt.Fprintf(&task, "# Findings\n\nClaims: %d\n\n", len(claims))
	for i, c := range claims {
		fmt.Fprintf(&task, "Index %d, at %q line %d: %q\n\n", i, c.Path, c.Line, c.Title+". "+c.Message)
	}
	return task.String()
}

// matchedClaims returns a report's findings with the matcher's answer applied.
func (t *trial) matchedClaims(r *report.Report) ([]claim, error) {
	claims := claimsOf(r)
	if !t.needsMatching(claims) {
		return claims, nil
	}
	answer, err := os.ReadFile(t.matchFile(answerFile))
	if err != nil {
		return nil, fmt.Errorf("its findings are not matched yet: %w", err)
	}
	if err := applyMatches(string(answer), claims, len(t.Defects)); err != nil {
		return nil, fmt.Errorf("%s: %w", t.matchFile(answerFile), err)
	}
	return claims, nil
}

func applyMatches(answer string, claims []claim, defects int) error {
	var parsed struct {
		Verdicts []struct {
			Index   int
			Verdict report.Verdict
			Defects []int
		}
	}
	object := answer[max(strings.Index(answer, "{"), 0):] // it may be fenced
	if err := json.NewDecoder(strings.NewReader(object)).Decode(&parsed); err != nil {
		return fmt.Errorf("the answer is not the JSON object asked for: %w", err)
	}
	judged := map[int]bool{}
	for _, v := range parsed.Verdicts {
		if v.Index < 0 || v.Index >= len(claims) || judged[v.Index] {
			return fmt.Errorf("index %d is repeated, or names no finding", v.Index)
		}
		judged[v.Index] = true
		if (v.Verdict == report.Confirmed) != (len(v.Defects) > 0) {
			return fmt.Errorf(`index %d: a verdict lists "defects" exactly when it is confirmed`, v.Index)
		}
		for _, number := range v.Defects {
			if number < 1 || number > defects {
				return fmt.Errorf("index %d: there is no defect %d", v.Index, number)
			}
			claims[v.Index].defects = append(claims[v.Index].defects, number-1)
		}
	}
	if len(judged) != len(claims) {
		return fmt.Errorf("there are %d verdicts for %d findings", len(judged), len(claims))
	}
	return nil
}
