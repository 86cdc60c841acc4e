package secrets

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"
	"github.com/zricethezav/gitleaks/v8/detect"
)

const genericRule = "generic-api-key"

// rule is an entry of gitleaks' configuration, and what is built from it on first use.
type rule struct {
	ID          string
	Regex       string
	Path        string
	SecretGroup int
	Entropy     float64
	Keywords    []string
	Allowlists  []allowlist

	paths    func() *regexp.Regexp
	probe    func() *probe
	detector func() *detect.Detector
}

type allowlist struct {
	Paths       []string
	RegexTarget string
	Regexes     []string
	StopWords   []string
}

type ruleSet struct {
	keywords    *keywordFinder
	byKeyword   map[string][]*rule
	byNameAlone []*rule
	thirdParty  func() *regexp.Regexp
}

func loadRules() *ruleSet {
	var file struct {
		Allowlist allowlist
		Rules     []*rule
	}
	if err := toml.Unmarshal([]byte(config.DefaultConfig), &file); err != nil {
		panic("the embedded gitleaks rules do not parse: " + err.Error())
	}
	set := &ruleSet{byKeyword: map[string][]*rule{}, thirdParty: anyOf(file.Allowlist.Paths...)}
	global := sync.OnceValue(file.Allowlist.compile)
	var keywords []string
	for _, r := range file.Rules {
		r.paths = anyOf(r.Path)
		r.probe = sync.OnceValue(func() *probe { return newProbe(r.Regex, r.Keywords) })
		r.detector = sync.OnceValue(func() *detect.Detector { return r.newDetector(global()) })
		if r.Regex == "" {
			set.byNameAlone = append(set.byNameAlone, r)
		}
		for _, keyword := range r.Keywords {
			if set.byKeyword[keyword] == nil {
				keywords = append(keywords, keyword)
			}
			set.byKeyword[keyword] = append(set.byKeyword[keyword], r)
		}
	}
	set.keywords = newKeywordFinder(keywords)
	return set
}

func anyOf(patterns ...string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?:" + strings.Join(patterns, ")|(?:") + ")")
	})
}

func (s *ruleSet) triggeredBy(hits map[string][]int) []*rule {
	var rules []*rule
	for keyword := range hits {
		for _, r := range s.byKeyword[keyword] {
			if !slices.Contains(rules, r) {
				rules = append(rules, r)
			}
		}
	}
	return rules
}

func (r *rule) appliesTo(path string) bool { return r.Path == "" || r.paths().MatchString(path) }

func (r *rule) precedence() int {
	if r.ID == genericRule {
		return 1
	}
	return 0
}

// compile leaves the paths out: a file's name exempts nothing.
func (a allowlist) compile() *config.Allowlist {
	compiled := &config.Allowlist{RegexTarget: a.RegexTarget, StopWords: a.StopWords}
	for _, pattern := range a.Regexes {
		compiled.Regexes = append(compiled.Regexes, regexp.MustCompile(pattern))
	}
	return compiled
}

func (r *rule) newDetector(global *config.Allowlist) *detect.Detector {
	// No RuleID: findings of a rule named "generic" are compared in pairs, which Find does in one pass.
	compiled := config.Rule{Regex: regexp.MustCompile(r.Regex), SecretGroup: r.SecretGroup, Entropy: r.Entropy}
	for _, a := range r.Allowlists {
		// An allowlist that reads the whole line could be met by a comment beside the secret.
		if len(a.Paths) == 0 && a.RegexTarget != "line" {
			compiled.Allowlists = append(compiled.Allowlists, a.compile())
		}
	}
	detector := detect.NewDetector(config.Config{
		Rules:      map[string]config.Rule{r.ID: compiled},
		Allowlists: []*config.Allowlist{global},
	})
	detector.IgnoreGitleaksAllow = true
	return detector
}

// detect runs the rule over one window of text.
func (r *rule) detect(text string, w span) []match {
	var found []match
	at := w.start
	for _, f := range r.detector().DetectString(text[w.start:w.end]) {
		at += strings.Index(text[at:w.end], f.Match)
		value := f.Secret
		if slices.Contains(rulesCapturingAFragment, r.ID) {
			value = f.Match
		}
		start := at + strings.LastIndex(f.Match, value)
		found = append(found, match{r, span{start, start + len(value)}})
		at += len(f.Match)
	}
	return found
}

// The first group of these rules is a scrap of the credential, not all of it.
var rulesCapturingAFragment = []string{"microsoft-teams-webhook", "jwt-base64"}
