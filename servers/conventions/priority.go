package conventions

import (
	"slices"
	"strings"
)

// priority says how much a reviewer needs a passage, or a section.
type priority int

const (
	essential priority = iota // in a document for reviewers, or one that the config names
	style                     // in a section on style or review
	rule                      // says what code must do
	guidance                  // in another section about code
	background
	irrelevant // setting up, filing issues, releasing
)

// Words that tell what a heading or a passage is about.
const (
	styleTopics = "style convention review coding standards pitfall gotcha invariant"
	codeTopics  = "guideline code rule practice pattern naming error security performance compatib api test principle " +
		"important constraint"
	processTopics = "issue bug question support licen conduct cla dco sign setup set install getting prerequisite quick " +
		"pull pr prs commit branch fork clone release publish community sponsor translat contents build run running command debug " +
		"workflow submit environment thank ai llm certificate merge merging propos editor editing container"
	processWords = "pr prs pull commit commits issue issues merge branch install run running"
	obligations  = "must never always avoid prefer should don't not need needs require ensure instead"
)

// rate gives each passage its heading and its priority.
func rate(d document, passages []*passage) {
	type section struct {
		level int
		topic priority
	}
	sections := []section{{0, background}}
	var heading *passage
	for i, p := range passages {
		content := strings.ToLower(strings.TrimSpace(strings.Join(d.text.Slice(p.lines), " ")))
		if !p.isHeading {
			p.heading, p.priority = heading, priorityOf(content, sections[len(sections)-1].topic, d.audience)
			continue
		}
		level := max(len(content)-len(strings.TrimLeft(content, "#")), 1)
		sections = slices.DeleteFunc(sections, func(s section) bool { return s.level >= level })
		topic := sections[len(sections)-1].topic
		if i > 0 || level > 1 { // a title says nothing about its sections
			topic = topicOf(content, topic)
		}
		heading, sections = p, append(sections, section{level, topic})
	}
}

func topicOf(heading string, inherited priority) priority {
	switch {
	case mentions(heading, processTopics):
		return irrelevant
	case mentions(heading, styleTopics):
		return style
	case mentions(heading, codeTopics):
		return min(inherited, guidance)
	}
	return inherited
}

func priorityOf(content string, topic priority, audience audience) priority {
	switch {
	case audience == configured || audience == reviewers:
		return essential
	case topic == irrelevant, strings.IndexAny(content, "<@") == 0, strings.HasPrefix(content, "[!"): // markup, an include, a badge
		return irrelevant
	}
	isRule, isProcess := mentions(content, obligations), mentions(content, processWords)
	isExample := strings.Contains(content, "```") || strings.HasSuffix(content, ":")
	switch {
	case audience == contributors && (isProcess || topic == background || topic == guidance && (!isRule || isExample)):
		return irrelevant
	case isProcess || isExample && !isRule:
		return background
	case isRule && audience == coders:
		return min(topic, rule)
	}
	return topic
}

// mentions reports whether lower-case text has one of the words. A word of over three letters may have any ending.
func mentions(text, words string) bool {
	isLetter := func(i int) bool { return i >= 0 && i < len(text) && text[i] >= 'a' && text[i] <= 'z' }
	for word := range strings.FieldsSeq(words) {
		for from := 0; ; {
			i := strings.Index(text[from:], word)
			if i < 0 {
				break
			}
			start := from + i
			if from = start + len(word); !isLetter(start-1) && (len(word) > 3 || !isLetter(from)) {
				return true
			}
		}
	}
	return false
}
