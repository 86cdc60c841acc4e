package secrets

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/zricethezav/gitleaks/v8/config"
	"github.com/zricethezav/gitleaks/v8/detect"
)

// sample writes a random string that the expression is likely to match.
func sample(random *rand.Rand, re *syntax.Regexp, out *strings.Builder) {
	repeat := func(least, most int) {
		if most < 0 {
			most = least + 12
		}
		for range []int{least, most, least + random.IntN(most-least+1)}[random.IntN(3)] {
			sample(random, re.Sub[0], out)
		}
	}
	switch re.Op {
	case syntax.OpLiteral:
		for _, c := range re.Rune {
			if re.Flags&syntax.FoldCase != 0 && random.IntN(2) == 0 {
				c = unicode.ToLower(c)
			}
			out.WriteRune(c)
		}
	case syntax.OpCharClass:
		var members []rune
		for bounds := range slices.Chunk(re.Rune, 2) {
			for c := max(bounds[0], '\t'); c <= min(bounds[1], '~'); c++ {
				members = append(members, c)
			}
		}
		out.WriteRune(members[random.IntN(len(members))])
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		out.WriteByte(byte(' ' + random.IntN(95)))
	case syntax.OpAlternate:
		sample(random, re.Sub[random.IntN(len(re.Sub))], out)
	case syntax.OpStar:
		repeat(0, -1)
	case syntax.OpPlus:
		repeat(1, -1)
	case syntax.OpQuest:
		repeat(0, 1)
	case syntax.OpRepeat:
		repeat(re.Min, re.Max)
	default:
		for _, sub := range re.Sub {
			sample(random, sub, out)
		}
	}
}

func TestFindsWhatTheStockDetectorFinds(t *testing.T) {
	t.Parallel()
	stock, err := detect.NewDetectorDefaultConfig()
	if err != nil {
		t.Fatal(err)
	}
	rules := slices.DeleteFunc(stock.Config.GetOrderedRules(), func(r config.Rule) bool { return r.Regex == nil })
	scanner, random := New(), rand.New(rand.NewPCG(1, 2))
	filler := []string{"\n", "\n", " ", "\n\n", `"`, "é İ\n", "x", "// the api key, a token\n", strings.Repeat("word ", 40), ";", "\tkeys = "}
	trees := map[string]*syntax.Regexp{}
	for _, r := range rules {
		trees[r.RuleID], _ = syntax.Parse(r.Regex.String(), syntax.Perl)
	}
	seen := map[string]bool{}
	for round := range 100 * len(rules) {
		// Four samples of each rule, and more of one that the stock detector has not yet taken.
		if round >= 4*len(rules) && seen[rules[round%len(rules)].RuleID] {
			continue
		}
		chosen := []config.Rule{rules[round%len(rules)], rules[random.IntN(len(rules))], stock.Config.Rules[genericRule]}
		var text strings.Builder
		for _, r := range chosen {
			text.WriteString(filler[random.IntN(len(filler))])
			sample(random, trees[r.RuleID], &text)
			text.WriteString(filler[random.IntN(len(filler))])
		}
		// Some rules have a keyword that is no part of the match.
		text.WriteString(strings.Repeat("\n", 20) + chosen[0].Keywords[0])
		path := "a.go"
		for _, name := range []string{"a.php", "a.tf", "a.yaml", "nuget.config"} {
			if chosen[0].Path != nil && chosen[0].Path.MatchString(name) {
				path = name
			}
		}
		ours := scanner.matches(path, text.String())
		for _, want := range stock.Detect(detect.Fragment{Raw: text.String(), FilePath: path}) { //nolint:staticcheck // the only type that Detect takes
			seen[want.RuleID] = true
			if !slices.ContainsFunc(ours, func(m match) bool {
				return m.rule.ID == want.RuleID && strings.Contains(text.String()[m.start:m.end], want.Secret)
			}) {
				t.Errorf("missed %s %q in %q", want.RuleID, want.Secret, text.String())
			}
		}
		if round < len(rules) && strings.Count(scanner.Mask(path, text.String()), "\n") != strings.Count(text.String(), "\n") {
			t.Errorf("masking changed the line count of %q", text.String())
		}
	}
	for _, r := range rules {
		if !seen[r.RuleID] {
			t.Errorf("no sample set off %s, so it was not compared", r.RuleID)
		}
	}
}

func randomText(seed uint64, length int) string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	random := rand.New(rand.NewPCG(seed, 7))
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

func TestMask(t *testing.T) {
	t.Parallel()
	token, generic := "ghp_"+randomText(1, 36), randomText(2, 24)
	begin, end := "-----BEGIN RSA "+"PRIVATE KEY-----", "-----END RSA "+"PRIVATE KEY-----"
	key := []string{randomText(3, 64), randomText(4, 64), randomText(5, 10) + "=="}
	code := "const begin = \"" + begin + "\"\n" + strings.Repeat("runTheInputThroughEveryParserInTurn(input)\n", 9) + "const end = \"" + end + "\"\n"
	standIn := begin + `\nfresh\n` + end + "\nfunc TestSha256OfEveryStoredAccountKey() {}\n" + end
	for name, c := range map[string]struct{ path, text, want string }{
		"token":            {"a.go", "a\nt := \"" + token + "\"\nb\n", "a\nt := \"@\"\nb\n"},
		"allow comment":    {"a.go", token + " // gitleaks:allow", "@ // gitleaks:allow"},
		"line allowlist":   {"a.sh", "secret=" + generic + " # --mount=type=secret,", "secret=@ # --mount=type=secret,"},
		"allowlisted path": {"node_modules/a/gitleaks.toml", token, "@"},
		"every occurrence": {"a.py", "use('" + generic + "')\napi_key = '" + generic + "'\n", "use('@')\napi_key = '@'\n"},
		"longer token":     {"a.go", token + "tail9 x", "@ x"},
		"key":              {"id", begin + "\n" + strings.Join(key, "\n") + "\n" + end + "\n", begin + "\n@\n@\n@\n" + end + "\n"},
		"key on one line":  {"a.json", begin + `\n` + strings.Join(key, `\n`) + `\n` + end, begin + `\n@\n@\n@\n` + end},
		"stray armour":     {"a.go", begin + strings.Repeat(" word", 20) + begin + key[0] + end, begin + strings.Repeat(" word", 20) + begin + "@" + end},
		"stand-in key":     {"a.go", standIn, standIn},
		"code in armour":   {"a.go", code, code},
		"webhook": {"", fmt.Sprintf("to https://x.webhook.office.com/webhookb2/%[1]s@%[1]s/IncomingWebhook/%s/%[1]s now",
			"0a1b2c3d-4e5f-6a7b-8c9d-0e1f2a3b4c5d", strings.ToLower(randomText(6, 32))), "to @ now"},
	} {
		want := strings.ReplaceAll(c.want, "@", Placeholder)
		if got := New().Mask(c.path, c.text); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestFindGivesLinesAndThePreciseRule(t *testing.T) {
	t.Parallel()
	found := New().Find("a.py", "\ntoken = 'ghp_"+randomText(1, 36)+"'\n\npassword = '"+randomText(2, 24)+"'\n")
	var got []string
	for _, s := range found {
		got = append(got, fmt.Sprint(s.Rule, " ", s.Line, " ", s.Loose))
	}
	if want := []string{"github-pat 2 false", "generic-api-key 4 true"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// BenchmarkStart is the cost of the first small file.
func BenchmarkStart(b *testing.B) {
	for b.Loop() {
		New().Mask("a.py", "def test_task(keys):\n    return api.tokens.get(password, secret)\n")
	}
}

// BenchmarkMask reads the Go distribution's net and go packages.
func BenchmarkMask(b *testing.B) {
	root, err := exec.CommandContext(b.Context(), "go", "env", "GOROOT").Output()
	if err != nil {
		b.Fatal(err)
	}
	var texts []string
	size := 0
	for _, folder := range []string{"net", "go"} {
		err := filepath.WalkDir(filepath.Join(strings.TrimSpace(string(root)), "src", folder), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || !strings.HasSuffix(path, ".go") {
				return err
			}
			data, err := os.ReadFile(path)
			texts, size = append(texts, string(data)), size+len(data)
			return err
		})
		if err != nil {
			b.Fatal(err)
		}
	}
	b.SetBytes(int64(size))
	scanner := New()
	for b.Loop() {
		for _, text := range texts {
			scanner.Mask("a.go", text)
		}
	}
}

// BenchmarkMaskRepetitive shows that the time stays linear on one long line of near misses.
func BenchmarkMaskRepetitive(b *testing.B) {
	for name, unit := range map[string]string{"jwt": "ey", "armour": "-----BEGIN " + "PRIVATE KEY-----", "curl": "curl ", "generic": "key" + "=a1b2c3" + "d4e5f6g7 "} {
		for _, size := range []int{64 << 10, 256 << 10} {
			b.Run(fmt.Sprint(name, size), func(b *testing.B) {
				text, scanner := strings.Repeat(unit, size/len(unit)), New()
				b.SetBytes(int64(size))
				for b.Loop() {
					scanner.Mask("a.js", text)
				}
			})
		}
	}
}
