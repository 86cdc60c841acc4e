package evidence_test

import (
	"path"
	"strings"
	"testing"

	"mcp-review/internal/testkit/gitrepo"
)

func TestEachKindOfEvidence(t *testing.T) {
	t.Parallel()
	cases := map[string]struct {
		edit
		shows, why, hides string
	}{
		"the declaration around a hunk, with its doc comment": {
			edit: edit{files{"a.go": "package a\n\nfunc far() { unrelated() }\n@@// Sum adds under the lock.\nfunc Sum() {\n" + strings.Repeat("\tstep()\n", 30) + "\tn := 1\n}\n"},
				"a.go", "n := 1", "n := 2"},
			shows: "Sum adds under the lock", why: "around the change", hides: "unrelated",
		},
		"a removed name that is still used": {
			edit: edit{files{
				"cart/cart.go": "package cart\n\nfunc Total() int { return 1 }\n",
				"web/page.go":  "package web\n\nimport \"shop/cart\"\n\nfunc show() int {\n\treturn cart.Total()\n}\n",
				"web/other.go": "package web\n\nfunc count() int {\n\treturn votes.Total()\n}\n",
			}, "cart/cart.go", "Total", "Amount"},
			shows: "cart.Total()", why: "still uses Total, which the change removes",
		},
		"a use of a name that is removed in one place and defined in another": {
			edit: edit{files{
				"dates.py": "def parse_day(text):\n    pass\n",
				"times.py": "def parse_day(text, zone):\n    pass\n",
				"views.py": "def page():\n    parse_day('x')\n",
			}, "dates.py", "parse_day", "read_day"},
			shows: "parse_day('x')", why: "one definition of which the change removes",
		},
		"the definition in the same package, not a namesake in another": {
			edit: edit{files{
				"a/run.go":   "package a\n\nfunc run() {\n\tstart()\n}\n",
				"a/retry.go": "package a\n\nfunc shouldRetry() bool {\n\treturn ours\n}\n",
				"b/retry.go": "package b\n\nfunc shouldRetry() bool {\n\treturn theirs\n}\n",
			}, "a/run.go", "start()", "shouldRetry()"},
			shows: "ours", why: "defines shouldRetry", hides: "theirs",
		},
		"a caller of a changed result": {
			edit: edit{files{
				"users.py": "def find_user(name):\n    row = query(name)\n    return row\n",
				"views.py": "from users import find_user\n@@def page(name):\n    user = find_user(name)\n    return user.email\n",
			}, "users.py", "return row", "return row or None"},
			shows: "return user.email", why: "uses the changed find_user",
		},
		"a caller through a wrapper in the same file": {
			edit: edit{files{
				"store/store.go": "package store\n\nfunc flush() {\n\twait(1)\n}\n@@func Shutdown() {\n\tflush()\n}\n",
				"main.go":        "package main\n\nfunc main() {\n\tstore.Shutdown()\n}\n",
			}, "store/store.go", "wait(1)", "wait(2)"},
			shows: "store.Shutdown()", why: "uses Shutdown, which calls the changed code",
		},
		"an override": {
			edit: edit{files{
				"Shape.java":  "public class Shape {\n    public void draw(int scale) {\n    }\n}\n",
				"Circle.java": "public class Circle extends Shape {\n@@    public void draw(int scale) {\n        arc(scale);\n    }\n}\n",
			}, "Shape.java", "int scale", "long scale"},
			shows: "arc(scale)", why: "also defines draw",
		},
		"a subclass": {
			edit: edit{files{
				"shape.py":  "class Shape:\n    def area(self):\n        pass\n",
				"circle.py": "class Circle(Shape):\n    radius = 1\n",
			}, "shape.py", "        pass\n", "        pass\n\n    def outline(self):\n        pass\n"},
			shows: "class Circle(Shape)", why: "extends or implements Shape",
		},
		"the definition of a new call, and what that delegates to": {
			edit: edit{files{
				"app.js":  "import { loadKey } from './keys.js';\n\nfunction start() {\n  ready();\n}\n",
				"keys.js": "export function loadKey() {\n  return mustRead();\n}\n@@function mustRead() {\n  throw new Error('no key');\n}\n@@function idle() {\n  unrelated();\n}\n",
			}, "app.js", "ready()", "loadKey()"},
			shows: "no key", why: "called by loadKey", hides: "unrelated",
		},
		"a reader of a field that is no longer written": {
			edit: edit{files{
				"conn.go": "package net\n\nfunc (c *Conn) open() {\n\tc.deadline = soon()\n\tc.dial()\n}\n",
				"read.go": "package net\n\nfunc (c *Conn) read() {\n\twait(c.deadline)\n}\n",
			}, "conn.go", "\tc.deadline = soon()\n", ""},
			shows: "wait(c.deadline)", why: "also reads or writes deadline",
		},
		"a dropped flag that a workflow passes": {
			edit: edit{files{
				"cli.py":      "def options(parser):\n    parser.add('--dry-run')\n",
				"ci/jobs.yml": "steps:\n  - run: tool --dry-run\n",
			}, "cli.py", "--dry-run", "--preview"},
			shows: "tool --dry-run", why: "also has the string --dry-run",
		},
		"where the siblings of a new field are reset": {
			edit: edit{files{
				"pool.h": "struct pool {\n  int opened;\n  int closed;\n};\n",
				"pool.c": "#include \"pool.h\"\n@@void reset(struct pool *p) {\n  p->opened = 0;\n  p->closed = 0;\n}\n",
			}, "pool.h", "  int closed;\n", "  int closed;\n  int failed;\n"},
			shows: "p->closed = 0", why: "a sibling of what was added",
		},
		"where the siblings of a new member are switched on": {
			edit: edit{files{
				"src/state.rs": "pub enum State {\n    Idle,\n    Running,\n}\n",
				"src/view.rs":  "fn icon(s: State) -> u8 {\n    match s {\n        State::Idle => 1,\n        State::Running => 2,\n        _ => 0,\n    }\n}\n",
			}, "src/state.rs", "    Running,\n", "    Running,\n    Paused,\n"},
			shows: "_ => 0", why: "a sibling of what was added",
		},
		"the matching test": {
			edit: edit{files{
				"price.go":      "package shop\n\nfunc Price() int {\n\treturn 1\n}\n",
				"price_test.go": "package shop\n\nfunc TestPrice(t *testing.T) {\n\tcheck(t, Price() == 1)\n}\n",
			}, "price.go", "return 1", "return 2"},
			shows: "Price() == 1", why: "uses the changed Price",
		},
		"the reader of a changed data file": {
			edit: edit{files{
				"limits.json": "{\n  \"retries\": 3\n}\n",
				"load.rb":     "def load\n  JSON.parse(File.read('limits.json')).fetch(:x)\nend\n",
			}, "limits.json", "3", "\"3\""},
			shows: "File.read", why: "names the changed file limits.json",
		},
		"a line window in prose": {
			edit:  edit{files{"guide.md": "# Install\n\nOne.\nTwo.\nThree.\nFour.\nFive.\n"}, "guide.md", "Five", "Six"},
			shows: "# Install", why: "around the change",
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			snap := c.snapshot(t, nil)
			found := contextOf(t, snap, 0)
			if why, _ := labelOf(snap, found, c.shows); !strings.Contains(why, c.why) {
				t.Errorf("want %q labelled %q in:\n%s", c.shows, c.why, render(snap, found.Excerpts...))
			}
			if _, shown := labelOf(snap, found, c.hides); shown && c.hides != "" {
				t.Errorf("%q is shown:\n%s", c.hides, render(snap, found.Excerpts...))
			}
		})
	}
}

// In each language, `charge` gains a parameter and starts to call `audit`.
func TestCallersAndDefinitionsInEachLanguage(t *testing.T) {
	t.Parallel()
	languages := map[string]struct{ function, call, parameter string }{
		"bill.go":    {"package p\n\nfunc NAME(a int) {\n\tBODY\n}\n", "NAME(1)", "a int, b int"},
		"bill.py":    {"def NAME(a):\n    BODY\n", "NAME(1)", "a, b"},
		"bill.js":    {"export function NAME(a) {\n  BODY;\n}\n", "NAME(1)", "a, b"},
		"bill.ts":    {"export class C_NAME {\n  async NAME(a: number): Promise<void> {\n    BODY;\n  }\n}\n", "this.x.NAME(1)", "a: number, b: number"},
		"bill.tsx":   {"export const NAME = (a: number) => {\n  BODY;\n};\n", "NAME(1)", "a: number, b: number"},
		"Bill.java":  {"class C_NAME {\n    public List<String> NAME(int a) {\n        BODY;\n    }\n}\n", "x.NAME(1)", "int a, int b"},
		"bill.rs":    {"impl T {\n    pub(crate) fn NAME(a: u8) {\n        BODY;\n    }\n}\n", "T::NAME(1)", "a: u8, b: u8"},
		"bill.c":     {"struct r *NAME(int a)\n{\n\tBODY;\n}\n", "NAME(1)", "int a, int b"},
		"bill.cpp":   {"void T::NAME(int a) {\n  BODY;\n}\n", "x->NAME(1)", "int a, int b"},
		"Bill.cs":    {"class C_NAME\n{\n    public async Task NAME(int a)\n    {\n        BODY;\n    }\n}\n", "x.NAME(1)", "int a, int b"},
		"bill.rb":    {"class C_NAME\n  def self.NAME(a)\n    BODY\n  end\nend\n", "x.NAME 1", "a, b"},
		"bill.php":   {"<?php\nclass C_NAME\n{\n    public function NAME($a)\n    {\n        BODY;\n    }\n}\n", "$x->NAME(1)", "$a, $b"},
		"bill.lua":   {"local function NAME(a)\n  BODY\nend\n", "NAME(1)", "a, b"},
		"bill.swift": {"func NAME(a: Int) {\n  BODY\n}\n", "NAME(1)", "a: Int, b: Int"},
	}
	for file, language := range languages {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			function := func(name, body string) string {
				return strings.NewReplacer("NAME", name, "BODY", body).Replace(language.function)
			}
			call := func(name string) string { return strings.ReplaceAll(language.call, "NAME", name) }
			before := function("charge", call("settle"))
			first, _, _ := strings.Cut(language.parameter, ",")
			after := strings.Replace(function("charge", call("audit")), "("+first+")", "("+language.parameter+")", 1)
			snap := edit{files{
				file:                     before,
				"order" + path.Ext(file): function("checkout", call("charge")),
				"log" + path.Ext(file):   function("audit", call("appendEntry")) + "@@" + function("idle", call("unrelated")),
			}, file, before, after}.snapshot(t, nil)
			found := contextOf(t, snap, 0)
			for code, want := range map[string]string{call("charge"): "uses charge, whose declaration changed", "appendEntry": "defines audit", "unrelated": ""} {
				if why, _ := labelOf(snap, found, code); why != want {
					t.Errorf("%q is labelled %q, want %q:\n%s", code, why, want, render(snap, found.Excerpts...))
				}
			}
		})
	}
}

func TestImporterOfAMovedFile(t *testing.T) {
	t.Parallel()
	repo := gitrepo.New(t)
	repo.Commit("Before", files{"pricing.py": "RATE = 1\n", "shop.py": "import pricing\n"})
	repo.Git("mv", "pricing.py", "rates.py")
	repo.Commit("After", nil)
	snap := open(t, repo.Dir, "", nil)
	if why, _ := labelOf(snap, contextOf(t, snap, 0), "import pricing"); !strings.HasPrefix(why, "still imports pricing") {
		t.Errorf("label %q", why)
	}
}
