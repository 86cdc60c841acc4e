package syntax

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"mcp-review/internal/snapshot"
)

var update = flag.Bool("update", false, "rewrite the .outline files")

func parseText(path, content string) *File {
	return NewCache().Parse(&snapshot.Text{Path: path, Content: content})
}

// samples returns the sources in testdata, by the path that each stands for.
func samples(t testing.TB) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob("testdata/*.txt")
	sources := map[string]string{}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		sources[strings.TrimSuffix(path, ".txt")] = string(content)
	}
	return sources
}

func describe(f *File) string {
	var b strings.Builder
	for _, d := range f.Decls {
		for p := d.Parent; p >= 0; p = f.Decls[p].Parent {
			b.WriteString("  ")
		}
		fmt.Fprintf(&b, "%s %s %v signature %v", d.Kind, strings.TrimPrefix(d.Container+"."+d.Name, "."), d.Span, d.Signature)
		if d.Exported {
			b.WriteString(" exported")
		}
		if d.Prototype {
			b.WriteString(" prototype")
		}
		if d.Bases != nil {
			fmt.Fprintf(&b, " bases %v", d.Bases)
		}
		b.WriteString("\n")
	}
	var comments []int
	for line := range f.lines {
		if f.InComment(line) {
			comments = append(comments, line)
		}
	}
	fmt.Fprintf(&b, "calls %v\nimports %v\nnamespaces %v\nexport lines %v\ncomments %v\n", f.Calls, f.Imports, f.Namespaces, f.ExportLines, comments)
	return b.String()
}

func TestOutlines(t *testing.T) {
	covered := map[*Language]bool{}
	for path, source := range samples(t) {
		language, _ := LanguageOf(path).adapt(path, source)
		covered[language] = true
		got := describe(parseText(path, source))
		if *update {
			if err := os.WriteFile(path+".outline", []byte(got), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if want, _ := os.ReadFile(path + ".outline"); got != string(want) {
			t.Errorf("%s has changed (accept with -update):\n%s", path, got)
		}
	}
	if len(covered) != len(languages) {
		t.Errorf("samples cover %d of %d languages", len(covered), len(languages))
	}
}

func TestEnclosing(t *testing.T) {
	sources := samples(t)
	for _, c := range []struct {
		path string
		line int
		want string
	}{
		{"go.go", 1, ""}, {"go.go", 31, "Add"}, {"go.go", 43, "empty cart"},
		{"python.py", 14, "__init__"}, {"python.py", 18, "size"},
		{"javascript.js", 11, "constructor"}, {"javascript.js", 33, "adds %s"},
		{"rust.rs", 22, "Cart"}, {"ruby.rb", 32, "adds"},
	} {
		got := ""
		if d := parseText(c.path, sources["testdata/"+c.path]).Enclosing(c.line); d != nil {
			got = d.Name
		}
		if got != c.want {
			t.Errorf("%s:%d is in %q, want %q", c.path, c.line, got, c.want)
		}
	}
}

func TestDamagedSourceGivesAConsistentOutline(t *testing.T) {
	for path, source := range samples(t) {
		t.Run(filepath.Base(path), rapid.MakeCheck(func(t *rapid.T) {
			from := rapid.IntRange(0, len(source)).Draw(t, "from")
			to := rapid.IntRange(from, len(source)).Draw(t, "to")
			damaged := source[:from] + rapid.StringOfN(rapid.RuneFrom([]rune("{}()<>\"'\n:é")), 0, 3, -1).Draw(t, "noise") + source[to:]
			f := parseText(path, damaged)
			for i, d := range f.Decls {
				if d.Parent >= i || d.Span.Start < 1 || d.Span.End > strings.Count(damaged, "\n")+1 || !d.Span.Contains(d.Line) || !d.Signature.Contains(d.Line) {
					t.Fatalf("inconsistent: %+v", d)
				}
			}
		}))
	}
}

func TestLimits(t *testing.T) {
	if parseText("notes.txt", "func f() {}").Parsed || parseText("a.go", strings.Repeat("// x\n", MaxBytes/4)).Parsed {
		t.Error("parsed a file with no grammar, or one past the size limit")
	}
	if parseTree(LanguageOf("a.go").grammar(), strings.Repeat("var a = f(1)\n", 50_000), time.Microsecond) != nil {
		t.Error("the time limit did not stop a parse")
	}
	const depth = 20_000
	if f := parseText("a.js", strings.Repeat("f(", depth)+strings.Repeat(")", depth)); len(f.Calls) < MaxDepth/3 || len(f.Calls) > MaxDepth {
		t.Errorf("found %d of %d nested calls", len(f.Calls), depth)
	}
	if parseTree(LanguageOf("a.js").grammar(), strings.Repeat("[", MaxBytes), time.Minute) != nil {
		t.Error("the memory limit did not stop a parse")
	}
	if f := parseText("a.rs", "use "+strings.Repeat("a::{", 500)+strings.Repeat("b},", 499)+"b};"); len(f.Imports) > 0 {
		t.Errorf("expanded an endless path %d times", len(f.Imports))
	}
}

func TestCacheSharesOneParse(t *testing.T) {
	cache := NewCache()
	files := make([]*File, 8)
	var group sync.WaitGroup
	for i := range files {
		group.Go(func() { files[i] = cache.Parse(&snapshot.Text{Path: "a.py", ID: "1", Content: "def f(): pass\n"}) })
	}
	group.Wait()
	for _, f := range files {
		if f != files[0] {
			t.Fatal("one blob was parsed twice")
		}
	}
	if cache.Parse(&snapshot.Text{Path: "a.rb", ID: "1", Content: "def f(): pass\n"}) == files[0] {
		t.Error("two languages share an outline")
	}
}

func TestIsTest(t *testing.T) {
	for path, want := range map[string]bool{
		"a/cart_test.go": true, "test_cart.py": true, "cart.spec.tsx": true, "src/test/java/Helper.java": true,
		"Shop.Tests/Cart.cs": true, "CartTest.php": true, "test-cart.c": true,
		"contest.go": false, "latest/a.js": false, "attest.rb": false, "Latest.java": false,
	} {
		if IsTest(path) != want {
			t.Errorf("IsTest(%q) = %v", path, !want)
		}
	}
}
