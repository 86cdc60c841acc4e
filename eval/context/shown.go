package main

import (
	"strconv"
	"strings"

	"mcp-review/eval/corpus"
)

// coveringPercent of a range's lines count as the range.
const coveringPercent = 80

// shownLines holds, by path, the numbered lines that a model is shown.
type shownLines map[string]map[int]bool

// read takes the numbered lines from the fenced listing under each file heading of a prompt.
func (s shownLines) read(prompt string) {
	var path, fence string
	for line := range strings.SplitSeq(prompt, "\n") {
		switch {
		case fence == "" && strings.HasPrefix(line, "```"):
			fence = line
		case fence == "":
			path = headingPath(line)
		case line == fence:
			path, fence = "", ""
		case path != "":
			label, _, _ := strings.Cut(line, " ")
			if number, err := strconv.Atoi(strings.TrimSuffix(label, "+")); err == nil {
				if s[path] == nil {
					s[path] = map[int]bool{}
				}
				s[path][number] = true
			}
		}
	}
}

func headingPath(line string) string {
	heading, ok := strings.CutPrefix(line, "### ")
	if !ok {
		return ""
	}
	if quoted, err := strconv.QuotedPrefix(heading); err == nil {
		path, _ := strconv.Unquote(quoted)
		return path
	}
	path, _, _ := strings.Cut(heading, " ")
	return path
}

func (s shownLines) within(r corpus.Range) (count int) {
	for line := r.Start; line <= r.End; line++ {
		if s[r.Path][line] {
			count++
		}
	}
	return count
}

func (s shownLines) covers(r corpus.Range) bool {
	return 100*s.within(r) >= coveringPercent*(r.End-r.Start+1)
}
