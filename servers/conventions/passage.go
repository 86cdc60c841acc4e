package conventions

import (
	"cmp"
	"slices"
	"strings"

	"mcp-review/internal/listing"
	"mcp-review/internal/snapshot"
)

// passage is a heading, a paragraph, a list item or a code block.
type passage struct {
	lines     snapshot.Span
	isHeading bool
	heading   *passage // the one that it stands under
	priority  priority
	chosen    bool
}

// choosePassages marks the passages that a reviewer needs most, within the
// budget. Among equals, an earlier document comes first.
func choosePassages(documents []document, budget int) [][]*passage {
	type offer struct {
		*passage
		text *snapshot.Text
	}
	var offers []offer
	passages := make([][]*passage, len(documents))
	for i, d := range documents {
		passages[i] = splitPassages(d.text)
		rate(d, passages[i])
		for _, p := range passages[i] {
			if !p.isHeading && p.priority != irrelevant {
				offers = append(offers, offer{p, d.text})
			}
		}
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(a.priority, b.priority) })
	opened := map[*snapshot.Text]bool{}
	for _, o := range offers {
		cost := len(listing.Lines(o.text, o.lines))
		if o.heading != nil && !o.heading.chosen {
			cost += len(listing.Lines(o.text, o.heading.lines))
		}
		if !opened[o.text] {
			cost += len(fileHeading(o.text.Path))
		}
		if cost <= budget {
			budget -= cost
			o.chosen, opened[o.text] = true, true
			if o.heading != nil {
				o.heading.chosen = true
			}
		}
	}
	return passages
}

// maxPassageLines splits a wall of text, so that a part of it can fit.
const maxPassageLines = 12

// splitPassages reads Markdown, and the underlined headings of reStructuredText.
func splitPassages(text *snapshot.Text) []*passage {
	var passages []*passage
	var open *passage
	inCode := false
	for i := len(frontMatter(text)); i < len(text.Lines); i++ {
		line := strings.TrimSpace(text.Lines[i])
		isFence := strings.HasPrefix(line, "```")
		isHeading := !inCode && strings.HasPrefix(line, "#")
		switch {
		case line == "" && !inCode:
			open = nil
		case !inCode && isFence && len(passages) > 0 && strings.HasSuffix(text.Lines[passages[len(passages)-1].lines.End-1], ":"):
			// An example stays with the sentence that leads up to it.
			open = passages[len(passages)-1]
			open.lines.End = i + 1
		case !inCode && len(line) > 2 && strings.Trim(line, "=-~^") == "":
			if open != nil && open.lines.Len() == 1 {
				open.isHeading = true
			}
			open = nil
		case open == nil || open.isHeading || isHeading || !inCode && (isFence || startsItem(text.Lines[i])) || !inCode && open.lines.Len() >= maxPassageLines:
			open = &passage{lines: snapshot.Span{Start: i + 1, End: i + 1}, isHeading: isHeading}
			passages = append(passages, open)
		default:
			open.lines.End = i + 1
		}
		inCode = inCode != isFence
	}
	return passages
}

func startsItem(line string) bool {
	marker, _, _ := strings.Cut(line, " ")
	return marker == "-" || marker == "*" || marker != "." && strings.TrimLeft(marker, "0123456789") == "."
}

// frontMatter returns the lines of a leading block between --- lines, with those lines.
func frontMatter(text *snapshot.Text) []string {
	if len(text.Lines) > 0 && text.Lines[0] == "---" {
		if end := slices.Index(text.Lines[1:], "---"); end >= 0 {
			return text.Lines[:end+2]
		}
	}
	return nil
}

// scopeOf returns the globs in a rule file's front matter, which is often not valid YAML.
func scopeOf(text *snapshot.Text) []string {
	var globs []string
	inList := false
	for _, line := range frontMatter(text) {
		key, value, _ := strings.Cut(line, ":")
		if item, isItem := strings.CutPrefix(strings.TrimSpace(line), "- "); isItem {
			value = item
		} else {
			inList = key == "applyTo" || key == "globs" || key == "paths"
		}
		if key == "alwaysApply" && strings.TrimSpace(value) == "true" {
			return nil
		}
		if inList {
			braces := strings.Contains(value, "{")
			for glob := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(` "'[]`, r) || r == ',' && !braces }) {
				globs = append(globs, strings.Trim(glob, ","))
			}
		}
	}
	return globs
}
