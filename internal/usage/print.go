package usage

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"mcp-review/report"
)

type group struct{ day, model string }

type total struct {
	runs, requests, input, output int
	cost                          float64
	priced, unpriced              bool
}

// Print writes the totals of the history in dir, by day and model. A day is the
// calendar day where the run was made.
func Print(w io.Writer, dir string) error {
	runs, unreadable, err := read(dir)
	if err != nil {
		return err
	}
	text := "No model runs have been recorded yet.\n"
	if len(runs) > 0 {
		text = table(runs)
	}
	if unreadable > 0 {
		text += fmt.Sprintf("Left out: %d damaged or newer-format line(s) of the history.\n", unreadable)
	}
	_, err = io.WriteString(w, text)
	return err
}

func table(runs []run) string {
	totals := map[group]total{}
	var all total
	for _, r := range runs {
		g := group{r.At.Format(time.DateOnly), r.Model}
		totals[g], all = totals[g].plus(r.Usage), all.plus(r.Usage)
	}
	rows := []string{"DAY\tMODEL\tRUNS\tREQUESTS\tINPUT\tOUTPUT\tCOST"}
	for _, g := range slices.SortedFunc(maps.Keys(totals), func(a, b group) int {
		return cmp.Or(cmp.Compare(a.day, b.day), cmp.Compare(a.model, b.model))
	}) {
		// A repository's config can name the model, so its name may hold anything.
		model := strings.Trim(strconv.Quote(g.model), `"`)
		rows = append(rows, g.day+"\t"+model+"\t"+totals[g].cells())
	}
	rows = append(rows, "total\t\t"+all.cells())

	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(columns, strings.Join(rows, "\n"))
	_ = columns.Flush()
	return text.String()
}

func (t total) plus(u report.Usage) total {
	t.runs++
	t.requests += u.Requests
	t.input += u.InputTokens + u.CacheReadTokens + u.CacheWriteTokens
	t.output += u.OutputTokens
	if u.Cost == nil {
		t.unpriced = true
	} else {
		t.cost, t.priced = t.cost+*u.Cost, true
	}
	return t
}

func (t total) cells() string {
	var cost []string
	if t.priced {
		cost = append(cost, fmt.Sprintf("$%.4f", t.cost))
	}
	if t.unpriced {
		cost = append(cost, "unknown")
	}
	return fmt.Sprintf("%d\t%d\t%d\t%d\t%s", t.runs, t.requests, t.input, t.output, strings.Join(cost, " + "))
}
