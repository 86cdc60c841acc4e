package secrets

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

const (
	maxLeads = 64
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
}

// newProbe returns nil for a rule whose matches need not start with fixed text.
func newProbe(pattern string, keywords []string) *probe {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil
	}
	tree = withoutOpening(tree)
	leads, _ := leadsOf(tree)
	for i, lead := range leads {
		if len(lead) < minLeadLength {
			return nil
		}
		// The places of a keyword are known already.
		if k := slices.IndexFunc(keywords, func(k string) bool { return strings.HasPrefix(lead, k) }); k >= 0 {
			leads[i] = keywords[k]
		}
	}
	slices.Sort(leads)
	return &probe{
		leads: slices.Compact(leads),
		rest:  sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + tree.String() + `)`) }),
	}
}

// withoutOpening drops the word boundaries and the optional name characters that a match may start with.
func withoutOpening(re *syntax.Regexp) *syntax.Regexp {
	switch re.Op {
	case syntax.OpCapture:
		return withoutOpening(re.Sub[0])
	case syntax.OpAlternate:
		for i, branch := range re.Sub {
			re.Sub[i] = withoutOpening(branch)
		}
	case syntax.OpConcat:
		for len(re.Sub) > 1 && isOpening(re.Sub[0]) {
			re.Sub = re.Sub[1:]
		}
		re.Sub[0] = withoutOpening(re.Sub[0])
	default:
	}
	return re
}

func isOpening(re *syntax.Regexp) bool {
	if re.Op == syntax.OpWordBoundary {
		return true
	}
	return re.Op == syntax.OpRepeat && re.Min == 0 && re.Max > 0 && re.Max <= maxOpening &&
		re.Sub[0].Op == syntax.OpCharClass && len(re.Sub[0].Rune) > 0 && re.Sub[0].Rune[0] > '\n'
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
