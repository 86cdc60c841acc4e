// Command context measures how much of the code that a corpus's regressions
// need is in the first request, and how large that request is. It asks no model.
//
//	go run ./eval/context [-v] CORPUS.jsonl CLONES
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"

	"mcp-review/eval/corpus"
	"mcp-review/internal/app"
	"mcp-review/report"
)

// The targets.
const (
	minCoveredPercent = 60
	maxMedianBytes    = 35_000
)

// heldOutEvery sets aside each third regression. -v does not list its misses,
// so that tuning cannot be fitted to them.
const heldOutEvery = 3

func main() {
	verbose := flag.Bool("v", false, "list each request's size and each miss, except for the held-out cases")
	flag.Parse()
	if flag.NArg() != 2 {
		fmt.Fprintln(os.Stderr, "usage: go run ./eval/context [-v] CORPUS.jsonl CLONES")
		os.Exit(2)
	}
	detail := io.Discard
	if *verbose {
		detail = os.Stdout
	}
	if err := run(context.Background(), flag.Arg(0), flag.Arg(1), os.Stdout, detail); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

type tally struct{ covered, total int }

func (t *tally) count(covered bool) {
	if t.total++; covered {
		t.covered++
	}
}

func (t tally) String() string { return corpus.Share(t.covered, t.total) }

type figures struct {
	all, heldOut, elsewhere tally
	sizes                   []int
}

// run prints the figures, and fails if a case could not be measured or a target is missed.
func run(ctx context.Context, corpusFile, clones string, out, detail io.Writer) error {
	cases, err := corpus.Load(corpusFile, corpus.Regression)
	if err != nil {
		return err
	}
	var f figures
	var failures []error
	for i, c := range cases {
		if err := f.measure(ctx, c, clones, (i+1)%heldOutEvery == 0, detail); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", c.ID, err))
		}
	}
	if len(f.sizes) == 0 {
		return errors.Join(failures...)
	}
	median := corpus.Median(f.sizes)
	fmt.Fprintf(out, "Regressions measured:         %d of %d\n", len(f.sizes), len(cases))
	fmt.Fprintf(out, "Ranges in the first request:  %v, target %d%%\n", f.all, minCoveredPercent)
	fmt.Fprintf(out, "  in files the diff leaves:   %v\n", f.elsewhere)
	fmt.Fprintf(out, "  in the held-out third:      %v\n", f.heldOut)
	fmt.Fprintf(out, "Median first request:         %.1f KB, target %d KB\n", median/1000, maxMedianBytes/1000)
	fmt.Fprintf(out, "Largest first request:        %.1f KB\n", float64(slices.Max(f.sizes))/1000)
	if 100*f.all.covered < minCoveredPercent*f.all.total || median > maxMedianBytes {
		failures = append(failures, errors.New("a target is missed"))
	}
	return errors.Join(failures...)
}

// measure plans a case with default settings. The size of a case that needs
// several jobs is the sum of their first requests.
func (f *figures) measure(ctx context.Context, c corpus.Case, clones string, heldOut bool, detail io.Writer) error {
	clone, err := corpus.Clone(clones, c.Repo)
	if err != nil {
		return err
	}
	plan, err := app.Preview(ctx, clone, c.Range())
	if err != nil {
		return err
	}
	if heldOut {
		detail = io.Discard
	}
	shown, size := shownLines{}, 0
	for _, job := range plan.Jobs {
		shown.read(job.User)
		size += job.RequestBytes
	}
	f.sizes = append(f.sizes, size)
	fmt.Fprintf(detail, "%s: %d bytes\n", c.ID, size)
	for _, defect := range c.Defects {
		for _, needed := range slices.Concat(defect.Evidence, defect.Context) {
			covered := shown.covers(needed)
			f.all.count(covered)
			if heldOut {
				f.heldOut.count(covered)
			}
			if !slices.ContainsFunc(plan.Files, func(file report.File) bool { return file.Path == needed.Path }) {
				f.elsewhere.count(covered)
			}
			if !covered {
				fmt.Fprintf(detail, "  missed %v: %d of its lines and %d of its file's are shown\n", needed, shown.within(needed), len(shown[needed.Path]))
			}
		}
	}
	return nil
}
