// Package corpus reads a file of labelled commit ranges, one JSON object a
// line, and finds the clones that they refer to.
package corpus

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Kind says where a case's labels come from.
type Kind string

// The kinds of case.
const (
	Regression Kind = "regression" // a later fix names the commit as its cause
	Clean      Kind = "clean"      // no known defect
	Benchmark  Kind = "benchmark"  // from AACR-Bench
)

// Case is one range to review.
type Case struct {
	ID        string   `json:"id"`
	Kind      Kind     `json:"kind"`
	Repo      string   `json:"repo"` // OWNER/NAME
	Base      string   `json:"base"`
	Head      string   `json:"head"`
	CrossFile bool     `json:"cross_file"`
	Defects   []Defect `json:"defects"`
}

// Defect is an expected finding.
type Defect struct {
	Description string  `json:"description"`
	Category    string  `json:"category"`
	Locations   []Range `json:"locations"`
	// Evidence is what the fix touched outside the diff; Context is what else a reviewer needs.
	Evidence []Range `json:"evidence"`
	Context  []Range `json:"context"`
}

// Range is some lines at the head, inclusive.
type Range struct {
	Path  string `json:"path"`
	Start int    `json:"start"`
	End   int    `json:"end"`
}

func (r Range) String() string { return fmt.Sprintf("%s:%d-%d", r.Path, r.Start, r.End) }

// Load reads the cases of the given kinds.
func Load(path string, kinds ...Kind) ([]Case, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var cases []Case
	for i, line := range strings.Split(strings.TrimPrefix(string(data), "\uFEFF"), "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		var c Case
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		if c.ID == "" || c.Repo == "" || c.Base == "" || c.Head == "" {
			return nil, fmt.Errorf("%s:%d: a case needs id, repo, base and head", path, i+1)
		}
		if slices.Contains(kinds, c.Kind) {
			cases = append(cases, c)
		}
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("%s holds no case of kind %v", path, kinds)
	}
	return cases, nil
}

// Range spells the case's commits as the command line takes them.
func (c Case) Range() string { return c.Base + ".." + c.Head }

// Clone finds the repository OWNER/NAME in a folder of clones, bare or not.
func Clone(clones, repo string) (string, error) {
	flat := strings.ReplaceAll(repo, "/", "+")
	for _, name := range []string{flat, flat + "/repo", repo} {
		dir := filepath.Join(clones, filepath.FromSlash(name))
		for _, sign := range []string{".git", "HEAD"} {
			if _, err := os.Stat(filepath.Join(dir, sign)); err == nil {
				return filepath.Abs(dir)
			}
		}
	}
	return "", fmt.Errorf("no clone of %s: put one in %s", repo, filepath.Join(clones, flat))
}

// Median returns the middle value, or 0 when there is none.
func Median(values []int) float64 {
	if len(values) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(values))
	return float64(sorted[(len(sorted)-1)/2]+sorted[len(sorted)/2]) / 2
}

// Share spells a count with its percentage.
func Share(part, whole int) string {
	if whole == 0 {
		return "0 of 0"
	}
	return fmt.Sprintf("%d of %d (%.0f%%)", part, whole, 100*float64(part)/float64(whole))
}
