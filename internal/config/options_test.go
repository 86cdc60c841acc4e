package config

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

var update = flag.Bool("update", false, "rewrite the table of options in the docs")

func TestDefaultsAreValid(t *testing.T) {
	for _, o := range Options() {
		if o.Default == "" {
			continue
		}
		if err := o.set(&Settings{}, []string{o.Default}); err != nil {
			t.Errorf("%s: %v", o.Name, err)
		}
	}
}

func TestDocsListEveryOption(t *testing.T) {
	const page, begin, end = "../../docs/configuration.md", "<!-- options -->\n", "<!-- end -->"
	table := "| Option | Default | Input | File key | Meaning |\n|---|---|---|---|---|\n"
	for _, o := range Options() {
		name, input, key := strings.TrimSpace("--"+o.Name+" "+o.Placeholder), "", ""
		if o.Secret {
			name = o.Variable()
		}
		if o.Input {
			input = "yes"
		}
		switch o.File {
		case AnyFile:
			key = "`" + o.Key() + "`"
		case OperatorFile:
			key = "`" + o.Key() + "` (operator)"
		case NoFile:
		}
		table += fmt.Sprintf("| `%s` | %s | %s | %s | %s |\n", name, o.Default, input, key, o.Help)
	}
	data, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	before, rest, _ := strings.Cut(string(data), begin)
	current, after, _ := strings.Cut(rest, end)
	if *update {
		if err := os.WriteFile(page, []byte(before+begin+table+end+after), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if current != table {
		t.Error("the table is stale; run: go test ./internal/config -update")
	}
}

func TestParseSince(t *testing.T) {
	now := time.Date(2027, 3, 10, 15, 30, 0, 0, time.FixedZone("east", 3600))
	for given, want := range map[string]string{
		"Yesterday": "2027-03-09 00:00", "2 weeks ago": "2027-02-24 15:30", "3d": "2027-03-07 15:30", "90min": "2027-03-10 14:00",
		"1.month.ago": "2027-02-10 15:30", "2026-12-01": "2026-12-01 00:00", "2026-12-01T10:00:00Z": "2026-12-01 11:00",
		"01/02/2026": "ambiguous", "3m": "ambiguous", "2030-01-01": "future", "soon": "not a date", "2026-13-01": "not a date",
	} {
		at, err := ParseSince(given, now)
		got := at.In(now.Location()).Format("2006-01-02 15:04")
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", given, got, want)
		}
	}
}
