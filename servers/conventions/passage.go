package conventions

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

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

type priority int

const (
	essential priority = iota // a document for reviewers, or one that the config names
	rule                      // says what code must do
	guidance                  // in a section about code
	background
	irrelevant // setting up, filing issues, releasing
)

// The words of a heading that mark its section as about code, or about process. Each also matches as a prefix.
const (
	codeTopics = "review style convention guideline coding code rule standard practice pattern naming error security " +
		"performance compatib api test design principle pitfall gotcha important constraint invariant"
	processTopics = "issue bug question support licen conduct cla dco sign setup set install getting prerequisite quick " +
		"pull pr prs commit branch fork clone release publish communit sponsor translat contents build run running command debug " +
		"workflow submit environment thank ai llm certificate"
	obligations = "must never always avoid prefer should don't do not only require ensure instead"
)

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
		passages[i] = rate(d, splitPassages(d.text))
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
		case !inCode && len(line) > 2 && strings.Trim(line, "=-~^") == "":
			if open != nil && open.lines.Len() == 1 {
				open.isHeading = true
			}
			open = nil
		case open == nil || open.isHeading || isHeading || !inCode && (isFence || startsItem(text.Lines[i])) || open.lines.Len() == maxPassageLines:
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

func rate(d document, passages []*passage) []*passage {
	type section struct {
		level int
		topic priority
	}
	sections := []section{{0, background}}
	var heading *passage
	for i, p := range passages {
		content := strings.ToLower(strings.Join(d.text.Slice(p.lines), " "))
		if p.isHeading {
			level := max(len(content)-len(strings.TrimLeft(content, "#")), 1)
			sections = slices.DeleteFunc(sections, func(s section) bool { return s.level >= level })
			topic := sections[len(sections)-1].topic
			if i > 0 || level > 1 { // a title says nothing about its sections
				topic = topicOf(content, topic)
			}
			heading, sections = p, append(sections, section{level, topic})
			continue
		}
		p.heading, p.priority = heading, priorityOf(content, sections[len(sections)-1].topic, d.audience)
	}
	return passages
}

func topicOf(heading string, inherited priority) priority {
	switch {
	case mentions(heading, "style convention review"):
		return guidance
	case mentions(heading, processTopics):
		return irrelevant
	case mentions(heading, codeTopics):
		return guidance
	}
	return inherited
}

func priorityOf(content string, topic priority, audience audience) priority {
	switch {
	case audience == configured || audience == reviewers:
		return essential
	case strings.HasPrefix(content, "<") || strings.HasPrefix(content, "@") || strings.HasPrefix(content, "[!"):
		return irrelevant // markup, an include or a badge
	case topic == irrelevant, topic == background && audience == contributors:
		return irrelevant
	case strings.HasPrefix(strings.TrimSpace(content), "```"):
		return background
	case mentions(content, obligations) && audience == coders:
		return rule
	case audience == contributors && !mentions(content, obligations):
		return background
	}
	return topic
}

// mentions reports whether the text has one of the words. A word of over three letters may have any ending.
func mentions(text, words string) bool {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && r != '\'' }) {
		for wanted := range strings.FieldsSeq(words) {
			if word == wanted || len(wanted) > 3 && strings.HasPrefix(word, wanted) {
				return true
			}
		}
	}
	return false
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
