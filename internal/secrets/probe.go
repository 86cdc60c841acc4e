package secrets

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

const (
	// nameOpening starts each rule that knows a value by the name before it.
	nameOpening = `[\w.-]{0,50}?`
	maxLeads    = 64
	// minLeadLength keeps out leads so short that they occur everywhere.
	minLeadLength = 2
)

// probe tells cheaply where a rule can match. It is worked out from the rule's
// expression, so it holds for rules whose keywords are not part of the match.
type probe struct {
	// leads are lower-case strings, one of which starts every match of rest.
	leads []string
	// rest is the rule without its optional opening, anchored at the start.
	rest func() *regexp.Regexp
	// run serves the few rules with no leads. Each of them matches one token, on one line.
	run run
}

func newProbe(pattern string, keywords []string) *probe {
	pattern = strings.ReplaceAll(pattern, nameOpening, "")
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		panic("an embedded gitleaks rule does not parse: " + err.Error())
	}
	leads, _ := leadsOf(tree)
	for i, lead := range leads {
		if len(lead) < minLeadLength {
			return &probe{run: requiredRun(tree)}
		}
		// The places of a keyword are known already.
		if k := slices.IndexFunc(keywords, func(k string) bool { return strings.HasPrefix(lead, k) }); k >= 0 {
			leads[i] = keywords[k]
		}
	}
	slices.Sort(leads)
	return &probe{
		leads: slices.Compact(leads),
		rest:  sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + pattern + `)`) }),
	}
}

// leadsOf returns strings one of which starts every match of re, and whether they are the whole of each match.
func leadsOf(re *syntax.Regexp) (leads []string, whole bool) {
	switch re.Op {
	case syntax.OpLiteral:
		return []string{strings.ToLower(string(re.Rune))}, true
	case syntax.OpEmptyMatch, syntax.OpWordBoundary:
		return []string{""}, true
	case syntax.OpCapture:
		return leadsOf(re.Sub[0])
	case syntax.OpQuest:
		leads, whole = leadsOf(re.Sub[0])
		return append(leads, ""), whole
	case syntax.OpCharClass:
		return leadsOfClass(re.Rune)
	case syntax.OpAlternate:
		whole = true
		for _, branch := range re.Sub {
			more, all := leadsOf(branch)
			leads, whole = append(leads, more...), whole && all
		}
		return leads, whole
	case syntax.OpConcat:
		return leadsOfSequence(re.Sub)
	default:
		return []string{""}, false
	}
}

func leadsOfClass(ranges []rune) (leads []string, whole bool) {
	const widest = 4
	for bounds := range slices.Chunk(ranges, 2) {
		for c := bounds[0]; c <= bounds[1]; c++ {
			if leads = append(leads, strings.ToLower(string(c))); len(leads) > widest {
				return []string{""}, false
			}
		}
	}
	return leads, true
}

func leadsOfSequence(parts []*syntax.Regexp) (leads []string, whole bool) {
	leads = []string{""}
	for _, part := range parts {
		tails, all := leadsOf(part)
		if len(leads)*len(tails) > maxLeads {
			return leads, false
		}
		var longer []string
		for _, lead := range leads {
			for _, tail := range tails {
				longer = append(longer, lead+tail)
			}
		}
		if leads = longer; !all {
			return leads, false
		}
	}
	return leads, true
}
