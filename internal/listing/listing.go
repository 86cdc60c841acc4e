package listing

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mcp-review/internal/snapshot"
)

// maxUnchangedLine bounds a line that is only context. A changed line is never cut.
const maxUnchangedLine = 500

// Lines numbers the lines of a span.
func Lines(text *snapshot.Text, span snapshot.Span) string {
	var b strings.Builder
	for i, line := range text.Slice(span) {
		writeUnchanged(&b, max(span.Start, 1)+i, line)
	}
	return b.String()
}

func writeUnchanged(b *strings.Builder, number int, line string) {
	b.WriteString(strconv.Itoa(number))
	b.WriteString("  ")
	b.WriteString(Clip(line, maxUnchangedLine))
	b.WriteByte('\n')
}

// Clip cuts text to about limit bytes, and says so.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + " [cut: " + strconv.Itoa(len(text)-limit) + " more bytes]"
}

// Diff shows a whole patch.
func Diff(patch *snapshot.Patch, contextLines int) string {
	return Merged(patch, patch.Hunks, contextLines, nil)
}

// Merged shows some hunks of a patch and some excerpts of its head version as one listing, each line once.
func Merged(patch *snapshot.Patch, hunks []snapshot.Hunk, contextLines int, excerpts []Excerpt) string {
	var windows []snapshot.Span
	for _, h := range hunks {
		windows = append(windows, snapshot.Span{Start: h.New.Start - contextLines, End: h.New.End + contextLines})
	}
	labels := map[int][]string{}
	for _, e := range excerpts {
		windows = append(windows, snapshot.Span{Start: e.Start, End: e.End})
		if start := max(e.Start, 1); e.Why != "" && !slices.Contains(labels[start], e.Why) {
			labels[start] = append(labels[start], e.Why)
		}
	}
	var b strings.Builder
	for i, window := range mergeSpans(windows, len(patch.After.Lines)) {
		for n := window.Start; n <= window.End+1; n++ {
			if why := labels[n]; len(why) > 0 && n <= window.End {
				b.WriteString("@@ " + strings.Join(why, "; ") + "\n")
			} else if i > 0 && n == window.Start {
				b.WriteString("@@\n")
			}
			for ; len(hunks) > 0 && hunks[0].New.Start <= n; hunks = hunks[1:] {
				for _, line := range patch.Before.Slice(hunks[0].Old) {
					b.WriteString("- " + line + "\n")
				}
				for k, line := range patch.After.Slice(hunks[0].New) {
					b.WriteString(strconv.Itoa(n+k) + "+ " + line + "\n")
				}
				n += hunks[0].New.Len()
			}
			switch {
			case n > window.End:
			case IsAdded(patch, n):
				b.WriteString(strconv.Itoa(n) + "+ " + Clip(patch.After.Lines[n-1], maxUnchangedLine) + "\n")
			default:
				writeUnchanged(&b, n, patch.After.Lines[n-1])
			}
		}
	}
	return b.String()
}

// IsAdded reports whether the patch wrote the head line.
func IsAdded(patch *snapshot.Patch, line int) bool {
	i, _ := slices.BinarySearchFunc(patch.Hunks, line, func(h snapshot.Hunk, line int) int { return cmp.Compare(h.New.End, line) })
	return i < len(patch.Hunks) && patch.Hunks[i].New.Contains(line)
}

// mergeSpans clamps spans to a file and joins those that touch.
func mergeSpans(spans []snapshot.Span, lineCount int) []snapshot.Span {
	slices.SortFunc(spans, func(a, b snapshot.Span) int { return cmp.Compare(a.Start, b.Start) })
	var merged []snapshot.Span
	for _, s := range spans {
		s.Start, s.End = max(s.Start, 1), min(s.End, lineCount)
		if last := len(merged) - 1; last >= 0 && s.Start <= merged[last].End+1 {
			merged[last].End = max(merged[last].End, s.End)
		} else if s.Start <= s.End+1 {
			merged = append(merged, s)
		}
	}
	return merged
}

// Excerpts shows excerpts by file, in the order in which their files first appear.
// A file that cannot be read is left out.
func Excerpts(read func(path string) (*snapshot.Text, error), excerpts []Excerpt) string {
	var paths []string
	byPath := map[string][]Excerpt{}
	for _, e := range excerpts {
		if byPath[e.Path] == nil {
			paths = append(paths, e.Path)
		}
		byPath[e.Path] = append(byPath[e.Path], e)
	}
	var b strings.Builder
	for _, path := range paths {
		if text, err := read(path); err == nil {
			b.WriteString("### " + Path(path) + "\n" + Fence(Merged(&snapshot.Patch{After: text}, nil, 0, byPath[path])))
		}
	}
	return b.String()
}

// Fence puts text in a code fence that nothing inside it can close.
func Fence(text string) string {
	longest, run := 2, 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1) + "\n"
	return fence + strings.TrimSuffix(text, "\n") + "\n" + fence
}

// Path quotes a path that could be mistaken for anything else.
func Path(path string) string {
	if quoted := strconv.Quote(path); quoted[1:len(quoted)-1] != path || strings.ContainsAny(path, " `") {
		return quoted
	}
	return path
}

// Unquote undoes Path.
func Unquote(path string) string {
	if plain, err := strconv.Unquote(path); err == nil {
		return plain
	}
	return path
}

// Describe says what happened to a file, including what its lines cannot show.
func Describe(patch *snapshot.Patch) string {
	kind := string(patch.Kind)
	if patch.Kind == snapshot.Renamed {
		kind += " from " + Path(patch.OldPath)
	}
	return strings.Join(append([]string{kind}, patch.Notes...), "; ")
}

// AsNew is the patch with every head line counted as added.
func AsNew(patch *snapshot.Patch) *snapshot.Patch {
	whole := *patch
	whole.Before, whole.Hunks = &snapshot.Text{Path: patch.OldPath}, nil
	whole.Notes = append(slices.Clip(patch.Notes), "the old version was never reviewed, so every line is shown as new")
	if count := len(patch.After.Lines); count > 0 {
		whole.Hunks = []snapshot.Hunk{{Old: snapshot.Span{Start: 1}, New: snapshot.Span{Start: 1, End: count}}}
	}
	return &whole
}

// Squeeze drops all white space, so that code compares equal however it is laid out.
func Squeeze(text string) string { return strings.Join(strings.Fields(text), "") }
