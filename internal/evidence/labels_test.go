package evidence_test

import (
	"strings"
	"testing"

	"mcp-review/internal/testkit/gitrepo"
)

func TestLabelsAreTrue(t *testing.T) {
	t.Parallel()
	const (
		resigned = "uses price, whose declaration changed"
		oneGone  = "uses price, one definition of which the change removes"
	)
	pythonPrice := func(user string) edit {
		return edit{files{"shop/cart.py": "def price(a):\n    pass\n", "web/page.py": user}, "shop/cart.py", "(a)", "(a, b)"}
	}
	cases := map[string]struct {
		edit
		code, why string
	}{
		"old and new heading in different hunks": {edit{files{
			"cart.rb":     "class Cart\n  def legacy(a)\n    a\n  end\n\n  def price(a)\n    a\n  end\n\n  def get(a)\n    a\n  end\nend\n",
			"web/page.rb": "def page\n  Cart.new.price(1)\nend\n",
		}, "cart.rb", "legacy(a)\n    a\n  end\n\n  def price(a)\n    a\n  end\n\n  def get(a)", "price(a, b)\n    a\n  end\n\n  def get(a, b)"}, "price(1)", resigned},
		"a function that moves down its file and gains a parameter": {edit{files{
			"cart.py": "def price(a):\n    return a\n\ndef tax():\n    one()\n    two()\n    three()\n    four()\n",
			"page.py": "import cart\n@@def page():\n    cart.price(1)\n",
		}, "cart.py", "def price(a):\n    return a\n\ndef tax():\n    one()\n    two()\n    three()\n    four()\n",
			"def tax():\n    one()\n    two()\n    three()\n    four()\n\ndef price(a, b):\n    return a\n"}, "price(1)", resigned},
		"a removed overload": {edit{files{
			"Cart.java":     "public class Cart {\n  public int price() {\n    return 0;\n  }\n@@  public int price(int a) {\n    return a;\n  }\n}\n",
			"web/Page.java": "class Page {\n  int show(Cart c) {\n    return c.price(1);\n  }\n}\n",
		}, "Cart.java", "  public int price(int a) {\n    return a;\n  }\n", ""}, "price(1)", oneGone},
		"a removed method whose name another type keeps": {edit{files{
			"cart.go": "package p\n\nfunc (Item) price(a int) {}\n@@func (Cart) price(a int) {}\n",
			"page.go": "package p\n\nfunc show(c Cart) {\n\tc.price(1)\n}\n",
		}, "cart.go", "func (Cart) price(a int) {}\n", ""}, "price(1)", oneGone},
		"a method made private": {edit{files{
			"Cart.java":     "public class Cart {\n  public int price(int a) {\n    return a;\n  }\n}\n",
			"web/Page.java": "class Page {\n  int show(Cart c) {\n    return c.price(1);\n  }\n}\n",
		}, "Cart.java", "public int", "private int"}, "price(1)", resigned},
		"a default export": {edit{files{
			"cart.ts":     "export default function price(a) {\n}\n",
			"web/page.ts": "import cost from '../cart';\n@@function page() {\n  cost(1);\n}\n",
		}, "cart.ts", "(a)", "(a, b)"}, "cost(1)", "uses the default export of cart, whose declaration changed"},
		"a dropped re-export": {edit{files{
			"shop/__init__.py": "from shop.cart import price, tax\n",
			"web/page.py":      "import shop\n@@def page():\n    shop.price(1)\n",
		}, "shop/__init__.py", "price, ", ""}, "price(1)", "uses price, which the change drops from an export list"},
		"a name dropped from a list of exports": {edit{files{
			"cart.js":     "function price(a) {\n}\nmodule.exports = {\n  tax,\n  price,\n};\n",
			"web/page.js": "function page() {\n  cart.price(1);\n}\n",
		}, "cart.js", "  price,\n", ""}, "price(1)", "uses price, which the change drops from an export list"},
		"a removed field in shorthand": {edit{files{
			"cart.rs":     "pub struct Cart {\n    pub price: u8,\n    pub n: u8,\n}\n",
			"web/page.rs": "fn page() -> Cart {\n    Cart { price, n: 1 }\n}\n",
		}, "cart.rs", "    pub price: u8,\n", ""}, "price, n", "still uses price, which the change removes"},
		"a constant removed just above a function": {edit{files{
			"cart.go": "package p\n\nconst (\n\tFee = 1\n)\nfunc tax(a int) {}\n",
			"page.go": "package p\n\nfunc show() {\n\tadd(Fee)\n}\n",
		}, "cart.go", "const (\n\tFee = 1\n)\n", ""}, "add(Fee)", "still uses Fee, which the change removes"},
		"a renaming import":           {pythonPrice("from shop.cart import price as cost\n@@def page():\n    cost(1)\n"), "cost(1)", resigned},
		"a renaming import in a list": {pythonPrice("from shop.cart import (\n    price as cost,\n)\n@@def page():\n    cost(1)\n"), "cost(1)", resigned},
		"a renaming require": {edit{files{
			"cart.js":     "function price(a) {\n}\n",
			"web/page.js": "const { price: cost } = require('../cart');\n@@function page() {\n  cost(1);\n}\n",
		}, "cart.js", "(a)", "(a, b)"}, "cost(1)", resigned},
		"a use in a file that defines the name itself": {pythonPrice("def price(text):\n    pass\n@@def page():\n    price(1)\n"), "price(1)", "perhaps " + resigned},
		"an unrelated function of the same name":       {pythonPrice("def price(text):\n    return own\n"), "return own", "defines another price"},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			snap := c.snapshot(t, nil)
			found := contextOf(t, snap, 0)
			if why, _ := labelOf(snap, found, c.code); why != c.why {
				t.Errorf("%q is labelled %q, want %q:\n%s", c.code, why, c.why, render(snap, found.Excerpts...))
			}
		})
	}
}

func TestTheCallerOfACommonNameComesBeforeAFewNamesakes(t *testing.T) {
	t.Parallel()
	for _, others := range []string{"shop/n%d.py", "far/n%d.py"} {
		snap := edit{many(files{
			"shop/cart.py": "class Cart:\n    def get(self, a):\n        pass\n",
			"web/page.py":  "from shop.cart import Cart\n@@def page():\n    Cart().get(1)\n",
		}, 25, others, "def f%d(d):\n    d.get('key')\n"), "shop/cart.py", "self, a", "self, a, b"}.snapshot(t, nil)
		found := contextOf(t, snap, 0)
		if shown := render(snap, found.Excerpts...); found.Excerpts[0].Path != "web/page.py" || strings.Count(shown, "d.get(") > 3 {
			t.Errorf("with namesakes in %s:\n%s", others, shown)
		}
	}
}

func TestAnImportLeftBehindByAMoveToAnotherFolder(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ source, user, stale, namesake string }{
		"cart.py": {"RATE = 1\n", "page.py", "from old.cart import RATE\n", "from other.cart import RATE\n"},
		"cart.ts": {"export const rate = 1;\n", "page.ts", "import { rate } from './old/cart';\n", "import { rate } from './other/cart';\n"},
		"cart.h":  {"int rate;\n", "page.c", "#include \"old/cart.h\"\n", "#include \"other/cart.h\"\n"},
		"cart.go": {"package old\n", "page.go", "package p\n\nimport (\n\t\"shop/old\"\n)\n", "package p\n\nimport \"shop/other/old\"\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := gitrepo.New(t)
			repo.Commit("Before", files{"go.mod": "module shop\n", "old/" + name: c.source, "other/" + name: "\n" + c.source, c.user: c.stale, "a" + c.user: c.namesake})
			repo.Git("mv", "old", "new")
			repo.Commit("After", nil)
			snap := open(t, repo.Dir, "", nil)
			found := contextOf(t, snap, 0).Excerpts
			if len(found) != 1 || found[0].Path != c.user || !strings.HasPrefix(found[0].Why, "still imports") {
				t.Errorf("got:\n%s", render(snap, found...))
			}
		})
	}
}

func TestTheImportOfAShownCallerIsNotLeftOut(t *testing.T) {
	t.Parallel()
	snap := edit{files{"cart.py": "def price(a):\n    pass\n", "page.py": "from cart import price\n@@def page():\n    price(1)\n"},
		"cart.py", "(a)", "(a, b)"}.snapshot(t, nil)
	if found := contextOf(t, snap, 0); len(found.Excerpts) == 0 || len(found.LeftOut) > 0 {
		t.Errorf("got %+v", found)
	}
}
