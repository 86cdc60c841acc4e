package symbols

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mcp-review/internal/snapshot"
)

func TestScanWords(t *testing.T) {
	x := indexOf(t, map[string]string{
		"a.rb":  "\uFEFFcart.empty? && cart\r\ncarts\r\nrun --force\r\n",
		"b.txt": "“cart” --forced empty\n",
		"c.bin": "cart\x00",
	})
	want := map[string][]Hit{"cart": {{"a.rb", 1}, {"b.txt", 1}}, "empty?": {{"a.rb", 1}}, "--force": {{"a.rb", 3}}, "&&": {{"a.rb", 1}}}
	few := []string{"cart", "empty?", "--force", "&&"}
	for _, words := range [][]string{few, append(strings.Fields("a b c d e f cart"), few...)} {
		if got, _, err := ScanWords(t.Context(), x.snap, words, nil); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%d words: got %v, %v", len(words), got, err)
		}
	}
}

func TestOnePassAgreesWithSearchingEachWord(t *testing.T) {
	letters := rapid.RuneFrom([]rune("ab_-é \n"))
	rapid.Check(t, func(t *rapid.T) {
		content := []byte(rapid.StringOf(letters).Draw(t, "content"))
		words := rapid.SliceOfN(rapid.StringOfN(letters, 1, 3, -1), fewWords+1, 20).Draw(t, "words")
		all := newWordSet(words).find(content)
		for _, word := range words {
			got := slices.DeleteFunc(slices.Clone(all), func(o occurrence) bool { return o.word != word })
			if want := newWordSet([]string{word}).find(content); !slices.Equal(got, want) {
				t.Fatalf("%q: got %v, want %v", word, got, want)
			}
		}
	})
}

func TestCluesNeverHideARegexMatch(t *testing.T) {
	parts := rapid.SampledFrom([]string{"a", "b", "Ab", "(?i)", "|", "(a|bb)", "(ab)?", "b+", "[ab]", "[Aa]", ".", "a{2}", "b*", "^", "$", `\b`})
	rapid.Check(t, func(rt *rapid.T) {
		expression := strings.Join(rapid.SliceOfN(parts, 1, 6).Draw(rt, "parts"), "")
		line := rapid.StringOfN(rapid.RuneFrom([]rune("abAB ")), 0, 8, -1).Draw(rt, "line")
		pattern, err := Regex(expression)
		if err != nil {
			rt.Fatal(err)
		}
		if got := pattern.inFile(t.Context(), []byte(line+"\r\n")); got != regexp.MustCompile(expression).MatchString(line) {
			rt.Fatalf("got %v", got)
		}
	})
}

func TestChildren(t *testing.T) {
	var files []snapshot.Entry
	for file := range strings.FieldsSeq(".a/x a.b a/b/c a/b/d a/b0 a0 ab/c") {
		files = append(files, snapshot.Entry{Path: file})
	}
	for dir, want := range map[string]string{".": ".a/ a.b a/ a0 ab/", "a": "b/ b0", "a/b": "c d", "a/b0": "", "z": ""} {
		var names []string
		for name := range Children(files, dir) {
			names = append(names, name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s holds %q, want %q", dir, got, want)
		}
	}
}
