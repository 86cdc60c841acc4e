package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"slices"
	"strconv"

	"mcp-review/eval/corpus"
	"mcp-review/report"
)

// outcome is how the review of one case went.
type outcome struct {
	corpus.Case
	complete bool
	// fails is the build failing for any reason, failsRightly for a labelled defect.
	fails, failsRightly bool
	found               []bool // by label: some kept finding states it
	findings, matching  int    // kept findings, and those of them that state a label
	wronglyRejected     int
	rounds              int
}

func outcomeOf(c corpus.Case, r *report.Report, claims []claim) outcome {
	o := outcome{Case: c, complete: r.Status != report.Incomplete, found: make([]bool, len(c.Defects)), rounds: r.Usage.ToolRounds}
	for _, finding := range claims {
		right := len(finding.defects) > 0
		if finding.rejected {
			if right {
				o.wronglyRejected++
			}
			continue
		}
		if o.findings++; right {
			o.matching++
		}
		if r.Gate.Trips(finding.Finding) {
			o.fails, o.failsRightly = true, o.failsRightly || right
		}
		for _, i := range finding.defects {
			o.found[i] = true
		}
	}
	return o
}

func (o outcome) foundAny() bool { return slices.Contains(o.found, true) }

// score prints the figures of the cases that are ready, and fails if any is not.
func score(_ context.Context, flags *flag.FlagSet, args []string, out io.Writer) error {
	verbose := flags.Bool("v", false, "list each case that went wrong")
	s, err := openStudy(flags, args)
	if err != nil {
		return err
	}
	byKind := map[corpus.Kind][]outcome{}
	err = s.each(func(t *trial) error {
		r, err := t.report()
		if err != nil {
			return err
		}
		claims, err := t.matchedClaims(r)
		if err != nil {
			return err
		}
		o := outcomeOf(t.Case, r, claims)
		if exists(t.progressFile()) {
			if o.rounds, err = t.lookUpRounds(); err != nil {
				return err
			}
		}
		if problem := o.problem(); *verbose && problem != "" {
			fmt.Fprintf(out, "%s: %s (%s)\n", t.ID, problem, t.private(""))
		}
		byKind[t.Kind] = append(byKind[t.Kind], o)
		return nil
	})
	printRegressions(out, byKind[corpus.Regression], byKind[corpus.Clean])
	printBenchmark(out, byKind[corpus.Benchmark], s.JobSize)
	return err
}

func (o outcome) problem() string {
	switch {
	case !o.complete:
		return "the review is incomplete"
	case o.wronglyRejected > 0:
		return "verification rejected a true finding"
	case o.Kind == corpus.Clean && o.fails:
		return "a clean commit fails the build"
	case o.Kind != corpus.Regression || o.failsRightly:
		return ""
	case o.foundAny():
		return "found, but it does not fail the build"
	}
	return "missed"
}

func share(outcomes []outcome, holds func(outcome) bool) string {
	count := 0
	for _, o := range outcomes {
		if holds(o) {
			count++
		}
	}
	return corpus.Share(count, len(outcomes))
}

func printRegressions(out io.Writer, regressions, clean []outcome) {
	all := slices.Concat(regressions, clean)
	if len(all) == 0 {
		return
	}
	crossFile := slices.DeleteFunc(slices.Clone(regressions), func(o outcome) bool { return !o.CrossFile })
	rightly := func(o outcome) bool { return o.failsRightly }
	fails := func(o outcome) bool { return o.fails }
	printTable(out, "Regressions and clean commits", all, [][2]string{
		{"Regressions that fail the build for the labelled defect", share(regressions, rightly)},
		{"Cross-file ones", share(crossFile, rightly)},
		{"Regressions that fail the build for any finding", share(regressions, fails)},
		{"Regressions found at any severity", share(regressions, outcome.foundAny)},
		{"Clean commits that fail the build", share(clean, fails)},
	})
}

func printBenchmark(out io.Writer, outcomes []outcome, jobSize int) {
	if len(outcomes) == 0 {
		return
	}
	var labels, found, defects, defectsFound, findings, matching int
	for _, o := range outcomes {
		findings, matching = findings+o.findings, matching+o.matching
		for i, label := range o.Defects {
			hit := 0
			if o.found[i] {
				hit = 1
			}
			if labels, found = labels+1, found+hit; label.Category != "maintainability" {
				defects, defectsFound = defects+1, defectsFound+hit
			}
		}
	}
	size := "default"
	if jobSize > 0 {
		size = strconv.Itoa(jobSize)
	}
	printTable(out, "AACR-Bench, job size "+size, outcomes, [][2]string{
		{"Labels found", corpus.Share(found, labels)},
		{"Labels found, maintainability aside", corpus.Share(defectsFound, defects)},
		{"Findings that match a label", corpus.Share(matching, findings)},
	})
}

// printTable adds the rows that every kind of case has.
func printTable(out io.Writer, title string, outcomes []outcome, rows [][2]string) {
	var rounds []int
	rejected := 0
	for _, o := range outcomes {
		rounds, rejected = append(rounds, o.rounds), rejected+o.wronglyRejected
	}
	rows = append(rows,
		[2]string{"Look-up rounds, median", fmt.Sprint(corpus.Median(rounds))},
		[2]string{"True findings that verification rejects", strconv.Itoa(rejected)},
		[2]string{"Incomplete reviews", share(outcomes, func(o outcome) bool { return !o.complete })})
	fmt.Fprintf(out, "\n| %s | |\n|---|---|\n", title)
	for _, row := range rows {
		fmt.Fprintf(out, "| %s | %s |\n", row[0], row[1])
	}
}
