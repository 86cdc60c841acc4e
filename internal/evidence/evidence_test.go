package evidence_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"mcp-review/internal/evidence"
	"mcp-review/internal/listing"
	"mcp-review/internal/snapshot"
	"mcp-review/internal/syntax"
	"mcp-review/internal/testkit/gitrepo"
)

// crowded renames a function while starting to call a name that the whole tree uses.
func crowded() edit {
	tree := files{
		"lib/cache.py":    "def evict_all():\n    pass\n",
		"zone/cleanup.py": "from lib import cache\n\ndef nightly():\n    cache.evict_all()\n",
	}
	many(tree, 150, "app%d/view.py", "def view%d(request):\n    return request.get('id')\n")
	return edit{tree, "lib/cache.py", "def evict_all():\n    pass", "def clear(store):\n    store.get(1)"}
}

func TestARemovedNameComesFirstAndACommonOneDoesNotFlood(t *testing.T) {
	t.Parallel()
	snap := crowded().snapshot(t, nil)
	for _, budget := range []int{300, 0} {
		found := contextOf(t, snap, budget)
		if len(found.Excerpts) == 0 || found.Excerpts[0].Path != "zone/cleanup.py" || strings.Contains(render(snap, found.Excerpts...), "request.get") {
			t.Errorf("budget %d:\n%s", budget, render(snap, found.Excerpts...))
		}
	}
}

func TestANamesakeOfARemovedFunctionIsNotItsUse(t *testing.T) {
	t.Parallel()
	tree := many(files{"dns/dns.go": "package dns\n\nfunc Cleanup() {}\n"}, 30, "p%d/a.go", "package p\n\nfunc f%d(t T) {\n\tt.Cleanup()\n}\n")
	snap := edit{tree, "dns/dns.go", "Cleanup", "CleanUp"}.snapshot(t, nil)
	if text := render(snap, contextOf(t, snap, 0).Excerpts...); strings.Contains(text, "t.Cleanup") {
		t.Error(text)
	}
}

func TestLeftOutCountsWhatDidNotFit(t *testing.T) {
	t.Parallel()
	const callers = 40
	tree := many(files{"pay.go": "package p\n\nfunc Pay(a int) {}\n"}, callers, "c%d.go", "package p\n\nfunc f%d() {\n\tPay(1)\n}\n")
	snap := edit{tree, "pay.go", "a int", "a, b int"}.snapshot(t, nil)
	found := contextOf(t, snap, 1000)
	shown := strings.Count(render(snap, found.Excerpts...), "Pay(1)")
	if want := fmt.Sprintf("(Pay %d)", callers-shown); shown == 0 || len(found.LeftOut) != 1 || !strings.Contains(found.LeftOut[0], want) {
		t.Errorf("%d callers shown; want %s in %q", shown, want, found.LeftOut)
	}
}

func TestPastTheFileLimitChangedFilesAreFollowedBeforeAddedOnes(t *testing.T) {
	t.Parallel()
	repo := gitrepo.New(t)
	repo.Commit("Before", files{"pay.py": "def pay(a):\n    pass\n", "buy.py": "def buy():\n    pay(1)\n"})
	repo.Write("pay.py", "def pay(a, b):\n    pass\n")
	repo.Git("add", "pay.py")
	blob := strings.TrimSpace(repo.Pipe("x = 1\n", "hash-object", "-w", "--stdin"))
	var entries strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&entries, "100644 %s\tadded/%04d.lua\n", blob, i)
	}
	repo.Pipe(entries.String(), "update-index", "--index-info")
	repo.Git("commit", "--quiet", "-m", "After")
	snap := open(t, repo.Dir, "", nil)
	found := ask(t, newFinder(snap), listing.ContextRequest{Pieces: []listing.Piece{{Path: "pay.py"}, {Path: "added/4999.lua"}}})
	if _, shown := labelOf(snap, found, "pay(1)"); !shown || !strings.Contains(strings.Join(found.LeftOut, " "), "names in 1 of these") {
		t.Errorf("got %v", found)
	}
}

func TestAMissingBlobIsReported(t *testing.T) {
	t.Parallel()
	repo := gitrepo.New(t)
	repo.Commit("Before", files{"a.go": "package p\n\nfunc Pay() {}\n", "gone.go": "package p\n"})
	repo.Commit("After", files{"a.go": "package p\n\nfunc Pay(int) {}\n"})
	id := strings.TrimSpace(repo.Git("rev-parse", "HEAD:gone.go"))
	if err := os.Remove(filepath.Join(repo.Dir, ".git", "objects", id[:2], id[2:])); err != nil {
		t.Fatal(err)
	}
	if notes := contextOf(t, open(t, repo.Dir, "", nil), 0).LeftOut; !strings.Contains(strings.Join(notes, " "), "gone.go") {
		t.Errorf("left out: %q", notes)
	}
}

func TestMaskedTextIsNeitherAClueNorAMatch(t *testing.T) {
	t.Parallel()
	mask := func(path, text string) string {
		if path == "guess.py" {
			return text
		}
		return strings.ReplaceAll(text, "swordfish", "[hidden]")
	}
	for name, e := range map[string]edit{
		"clue":  {files{"a.py": "def f():\n    use('x')\n", "guess.py": "def g():\n    marker('swordfish')\n"}, "a.py", "'x'", "'swordfish'"},
		"match": {files{"guess.py": "def f():\n    use('x')\n", "b.py": "def g():\n    marker('swordfish')\n"}, "guess.py", "'x'", "'swordfish'"},
	} {
		for _, m := range []snapshot.Masker{nil, mask} {
			snap := e.snapshot(t, m)
			if _, shown := labelOf(snap, contextOf(t, snap, 0), "marker("); shown != (m == nil) {
				t.Errorf("%s, masked %v: shown %v", name, m != nil, shown)
			}
		}
	}
}

func TestLineEndsAndByteOrderMarksChangeNothing(t *testing.T) {
	t.Parallel()
	plain := edit{files{"a.c": "int pay(int a)\n{\n\treturn a;\n}\n", "b.c": "int buy(void)\n{\n\treturn pay(1);\n}\n"}, "a.c", "int a", "long a"}
	saved := edit{files{}, plain.path, plain.old, plain.new}
	for path, content := range plain.tree {
		saved.tree[path] = "\uFEFF" + strings.ReplaceAll(content, "\n", "\r\n")
	}
	want, got := contextOf(t, plain.snapshot(t, nil), 0), contextOf(t, saved.snapshot(t, nil), 0)
	if len(want.Excerpts) == 0 || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAPieceGetsTheContextOfItsOwnHunks(t *testing.T) {
	t.Parallel()
	repo := gitrepo.New(t)
	source := func(parameters string) string {
		return "package p\n\nfunc First(" + parameters + ") {}\n@@func Second(" + parameters + ") {}\n"
	}
	repo.Commit("Before", padded(files{"a.go": source(""), "b.go": "package p\n\nfunc b() { First() }\n", "c.go": "package p\n\nfunc c() { Second() }\n"}))
	repo.Commit("After", padded(files{"a.go": source("int")}))
	snap := open(t, repo.Dir, "", nil)
	text := render(snap, ask(t, newFinder(snap), listing.ContextRequest{Pieces: []listing.Piece{{Path: "a.go", Start: 100, End: 200}}}).Excerpts...)
	if !strings.Contains(text, "Second()") || strings.Contains(text, "First()") {
		t.Error(text)
	}
}

func TestACancelledSearchIsNotKept(t *testing.T) {
	t.Parallel()
	snap := crowded().snapshot(t, nil)
	finder := newFinder(snap)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := finder.For(ctx, wholeChange(snap, 0)); err == nil {
		t.Error("a cancelled request succeeded")
	}
	if got, want := ask(t, finder, wholeChange(snap, 0)), contextOf(t, snap, 0); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// randomSource is code-like text in no language, to exercise the readers that do not parse.
func randomSource(random *rand.Rand) string {
	parts := []string{"func ", "def ", "class ", "pub(crate) ", "const ", "impl<", "#define ", "alpha", "beta_two", "Gamma", "é", "(", ")", " {", "}", "end", ".", "::",
		" = ", ": ", ";", "'", "\"", "//", " ", "\n", "\n", "\n\n", "\n\t", "\n    ", "() {\n\t", "\n}\n"}
	var source strings.Builder
	for range random.IntN(600) {
		source.WriteString(parts[random.IntN(len(parts))])
	}
	return source.String()
}

func TestAnyChangeGetsTheSameContextWithinItsBudgetAndEachLineOnce(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	names := strings.Fields("a.go b.go c.py d.py e.rs f.c g.rb h.ts i.ts j.lua k.lua l.java m.json _.php -.cs")
	repo, tree, excerpts := gitrepo.New(t), files{}, 0
	for _, name := range names {
		tree[name] = randomSource(random)
	}
	repo.Commit("First", tree)
	for round := range 25 {
		for range 4 {
			name := names[random.IntN(len(names))]
			lines := strings.SplitAfter(tree[name], "\n")
			at := random.IntN(len(lines))
			lines = slices.Replace(lines, at, min(len(lines), at+random.IntN(4)), strings.SplitAfterN(randomSource(random), "\n", 2)[0])
			tree[name] = strings.Join(lines, "")
		}
		repo.Commit("Next", tree)
		snap, budget := open(t, repo.Dir, "", nil), 200+random.IntN(4000)
		found, finder := contextOf(t, snap, budget), newFinder(snap)
		var group sync.WaitGroup
		for range 2 {
			group.Go(func() {
				if again, err := finder.For(t.Context(), wholeChange(snap, budget)); err != nil || !reflect.DeepEqual(again, found) {
					t.Errorf("round %d: the context differs between runs (%v)", round, err)
				}
			})
		}
		group.Wait()
		if size := len(render(snap, found.Excerpts...)); size > budget*6/5 {
			t.Errorf("round %d: %d bytes for a budget of %d", round, size, budget)
		}
		checkEachLineOnce(t, snap, found)
		excerpts += len(found.Excerpts)
	}
	if excerpts == 0 {
		t.Error("no round had any context")
	}
}

func checkEachLineOnce(t *testing.T, snap *snapshot.Snapshot, found listing.Context) {
	t.Helper()
	shown := map[string][]snapshot.Span{}
	for _, change := range snap.Changes() {
		patch, err := snap.Patch(change.Path)
		if err != nil {
			t.Fatal(err)
		}
		for _, hunk := range patch.Hunks {
			shown[change.Path] = append(shown[change.Path], snapshot.Span{Start: hunk.New.Start - contextLines, End: hunk.New.End + contextLines})
		}
	}
	for _, e := range found.Excerpts {
		if e.Why == "" && !slices.ContainsFunc(shown[e.Path], func(s snapshot.Span) bool { return s.End == e.Start-1 }) ||
			slices.ContainsFunc(shown[e.Path], func(s snapshot.Span) bool { return s.Start <= e.End && e.Start <= s.End }) {
			t.Errorf("%v has no label or repeats a line", e)
		}
		shown[e.Path] = append(shown[e.Path], snapshot.Span{Start: e.Start, End: e.End})
	}
}

func TestLinksJoinAFileToItsTestAndItsChangedCallers(t *testing.T) {
	t.Parallel()
	tree := func(parameter, argument string) files {
		return files{
			"cart/cart.go":      "package cart\n\nfunc Total(" + parameter + ") {}\n",
			"cart/cart_test.go": "package cart\n\nvar cases = []int{" + argument + "}\n",
			"web/page.go":       "package web\n\nfunc show() {\n\tcart.Total(" + argument + ")\n}\n",
			"poll/poll.go":      "package poll\n\nfunc count() {\n\tvotes.Total(" + argument + ")\n}\n",
		}
	}
	repo := gitrepo.New(t)
	repo.Commit("Before", tree("", ""))
	repo.Commit("After", tree("int", "1"))
	got := evidence.Links(open(t, repo.Dir, "", nil), syntax.NewCache(), []string{"cart/cart.go", "cart/cart_test.go", "poll/poll.go", "web/page.go"})
	if want := [][2]string{{"cart/cart.go", "cart/cart_test.go"}, {"cart/cart.go", "web/page.go"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
