package symbols

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mcp-review/internal/snapshot"
)

func TestNamesAsPeopleWriteThem(t *testing.T) {
	x := indexOf(t, map[string]string{
		"a.rb":  "\uFEFFclass Cart\r\n  def empty?\r\n    @count = carts\r\n  end\r\nend\r\n",
		"a.php": "<?php\nclass Shop {\n  public $items;\n  function f() { $this->items; }\n}\n",
		"a.js":  "class A {\n  #secret = 1\n}\n",
		"b.txt": "“Cart” empty\n",
		"c.bin": "Cart\x00",
	})
	all := func(string) bool { return true }
	for name, want := range map[string][2]string{ // the definitions, then the references
		"Cart":        {"a.rb:1", "a.rb:1 b.txt:1"},
		"Cart#empty?": {"a.rb:2", "a.rb:2"},
		"@count":      {"a.rb:3", "a.rb:3"},
		"$items":      {"a.php:3", "a.php:3 a.php:4"},
		"Shop::f()":   {"a.php:4", "a.php:4"},
		"#secret":     {"a.js:2", "a.js:2"},
		"cart":        {},
	} {
		for i, find := range []func(context.Context, string, func(string) bool) (*Results, error){x.Definitions, x.References} {
			results, err := find(t.Context(), name, all)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for match := range results.Matches {
				got = append(got, fmt.Sprint(match.Text.Path, ":", match.Line))
			}
			if strings.Join(got, " ") != want[i] {
				t.Errorf("%s: got %v, want %q", name, got, want[i])
			}
		}
	}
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
