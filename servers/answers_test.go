package servers

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"mcp-review/internal/snapshot"
	"mcp-review/internal/testkit/gitrepo"
	"mcp-review/servers/tool"
)

func shop(t *testing.T) session {
	t.Helper()
	git := gitrepo.New(t)
	base := git.Commit("Add the shop", map[string]string{
		"go.mod":            "module example.test/shop\n",
		"README.md":         "Call Total for the sum.\n",
		"cart/cart.go":      "package cart\n\n// Total sums a cart.\nfunc (c Cart) Total() int {\n\treturn 1\n}\n\nfunc hidden() {}\n",
		"cart/cart_test.go": "package cart\n\nfunc TestTotal() { Cart{}.Total() }\n",
		"cart/view.go":      "package cart\n\nfunc view(c Cart) { c.Total(); Totals() }\n",
		"admin/admin.go":    "package admin\n\nimport \"example.test/shop/cart\"\n\nfunc (r Report) Total() int { return cart.New().Total() }\n",
		"web/price.ts":      "export const price = 1\n",
		"web/page.ts":       "import { price } from './price'\n",
		"old.txt":           "one\ntwo\nthree\n",
		"run.lua":           "function launch() end\n",
	})
	git.Remove("web/price.ts")
	git.Git("mv", "old.txt", "new.txt")
	head := git.Commit("Count tax\n\nThe total left it out.", map[string]string{
		"cart/cart.go": "package cart\n\n// Total sums a cart.\nfunc (c Cart) Total() int {\n\treturn 2\n}\n\nfunc hidden() {}\n",
	})
	return open(t, git, snapshot.Range{Base: snapshot.ID(base), Head: snapshot.ID(head)})
}

func TestAnswers(t *testing.T) {
	t.Parallel()
	s := shop(t)
	s.want(`get_diff`, "### cart/cart.go (modified)", "- \treturn 1\n5+ \treturn 2", "new.txt (renamed from old.txt)", "web/price.ts (deleted)", "- export")
	s.want(`get_diff {"path": "cart/"}`, "cart.go", "!price")
	s.want(`get_diff {"path": "README.md"}`, "No change touches")
	s.want(`get_diff_stats {}`, "Changed files: 3", "cart/cart.go (modified) +1 -1", "web/price.ts (deleted) +0 -1")
	s.want(`get_commit_messages`, "Count tax", "left it out", "!Add the shop")
	s.want(`get_blame {"path": "cart/cart.go", "start_line": 4, "end_line": 5}`, "4-4 ", "Add the shop", "5-5 ", "Count tax")

	s.want(`read_file {"path": "./cart/cart.go", "start_line": 5, "end_line": 99}`, "(8 lines)", "5  \treturn 2", "8  func", "!4  ")
	s.want(`read_file {"path": "cart/cart.go", "side": "base"}`, "return 1")
	s.want(`read_file {"path": "new.txt", "side": "base"}`, "### old.txt", "3  three")
	s.want(`list_directory`, "README.md", "cart/ (3)", "go.mod", "!cart.go")
	s.want(`get_file_context {"path": "cart/cart.go"}`, "Imported by: admin/admin.go", "cart/cart_test.go", "3-6  func (c Cart) Total() int\n", "5  \treturn 2")
	s.want(`get_file_context {"path": "admin/admin.go"}`, "Imported by: none", "Imports from this repository: cart/\n")

	s.want(`find_references {"name": "Total"}`, "cart/cart.go", "4  func", "cart/view.go", "admin/admin.go", "cart/cart_test.go", "3  // Total", "README.md")
	s.want(`find_references {"name": "Report.Total()"}`, "admin/admin.go", "cart/cart.go")
	s.want(`find_references {"name": "Total", "path": "*.md"}`, "README.md", "!cart.go")
	s.want(`find_references {"name": "Tot"}`, "No line holds")
	s.want(`find_definition {"name": "Total"}`, "@@ method Cart.Total, lines 3-6", "return 2", "method Report.Total", "!view.go")
	s.want(`find_definition {"name": "(*Report).Total"}`, "Report.Total", "!Cart.Total")
	s.want(`find_definition {"name": "launch"}`, "No declaration was recognised", "run.lua", "1  function launch")
	s.want(`find_definition {"name": "absent"}`, "No line holds")
	s.want(`find_importers {"path": "cart"}`, "admin/admin.go", "3  import")
	s.want(`find_importers {"path": "admin/admin.go"}`, "No file imports", "same package")
	s.want(`find_importers {"path": "web/price.ts"}`, "web/page.ts") // deleted, and still imported
	s.want(`find_exports {"path": "cart/cart.go"}`, "Total", "!hidden")
	s.want(`find_exports {"path": "cart/view.go"}`, "No exports")
	s.want(`find_test_files {"path": "cart/cart.go"}`, "cart/cart_test.go (named after it)")
	s.want(`find_test_files {"path": "cart/view.go"}`, "cart/cart_test.go (same package)")
	s.want(`find_test_files {"path": "web/page.ts"}`, "No test")
	s.want(`find_similar_patterns {"pattern": "return 2"}`, "5  return 2  [in Cart.Total]")
	s.want(`find_similar_patterns {"pattern": "(?i)^PACKAGE a\\w+$", "regex": true}`, "admin/admin.go", "!cart")
	s.want(`find_similar_patterns {"pattern": "view|hidden"}`, "No line matches", "set regex")
}

func TestBadArgumentsAreToolErrors(t *testing.T) {
	t.Parallel()
	s := shop(t)
	for call, remedy := range map[string]string{
		`read_file`:                                                             "path is required. Usage: read_file(path: string, start_line?: integer",
		`find_references {}`:                                                    "name is required",
		`find_references {"name": " "}`:                                         "nothing to search for",
		`find_references {"symbol": "Total"}`:                                   `unknown argument "symbol"`,
		`find_references {"name": "a", "path": "z"}`:                            "matches no tracked file",
		`find_references {"name": "Total", "offset": 99}`:                       "past the end",
		`read_file {"path": ["go.mod"]}`:                                        "path has the wrong type",
		`read_file ["go.mod"]`:                                                  "must be a JSON object",
		`read_file {"path": "go.mod", "side": "old"}`:                           "head or base",
		`read_file {"path": "go.mod", "start_line": -1}`:                        "negative",
		`read_file {"path": "go.mod", "start_line": 9}`:                         "has 1 lines",
		`get_blame {"path": "new.txt", "start_line": 3, "end_line": 2}`:         "before start_line",
		`read_file {"path": "cart"}`:                                            "use list_directory",
		`read_file {"path": "view.go"}`:                                         "cart/view.go",
		`read_file {"path": "old.txt"}`:                                         "renamed to new.txt",
		`read_file {"path": "web/price.ts"}`:                                    `side "base"`,
		`list_directory {"path": "go.mod"}`:                                     "use read_file",
		`find_exports {"path": "run.lua"}`:                                      "no grammar",
		`find_importers {"path": "web"}`:                                        "name one of its files",
		`find_similar_patterns {"pattern": "a(?=b)", "regex": true}`:            "RE2",
		`find_similar_patterns {"pattern": "a{900}b{900}", "regex": true}`:      "smaller repeat counts",
		`find_similar_patterns {"pattern": "a\nb"}`:                             "line by line",
		`find_similar_patterns {"pattern": "` + strings.Repeat("a", 501) + `"}`: "limit is 500",
	} {
		s.want(call, "error: ", remedy)
	}
}

func TestPagesAreBoundedAndLoseNothing(t *testing.T) {
	t.Parallel()
	const lines = 1500
	var code strings.Builder
	for i := range lines {
		fmt.Fprintf(&code, "export const item%d = count // %s\n", i, strings.Repeat("x", 30))
	}
	s := openFiles(t, map[string]string{"a.ts": code.String(), "wide.txt": "short\n" + strings.Repeat("é ", 200_000) + "needle" + strings.Repeat(" y", 9999) + "\n"})
	next := regexp.MustCompile(`\[More follow: .* (\w+)=(\d+)\.\]`)
	for _, call := range []string{
		`read_file {"path": "a.ts"`, `get_diff {"path": "a.ts"`, `find_exports {"path": "a.ts"`, `find_references {"name": "count"`,
	} {
		var all strings.Builder
		for arguments := "}"; arguments != ""; {
			page := s.call(call + arguments)
			if all.WriteString(page); len(page) > tool.MaxResultBytes+200 {
				t.Fatalf("%s gave %d bytes", call, len(page))
			}
			if arguments = ""; next.MatchString(page) {
				arguments = next.ReplaceAllString(next.FindString(page), `, "$1": $2}`)
			}
		}
		if got := strings.Count(all.String(), "const item"); got != lines {
			t.Errorf("%s: the pages hold %d of %d lines", call, got, lines)
		}
	}
	s.want(`find_similar_patterns {"pattern": "ne+dle", "regex": true}`, "2  ...", "needle", "[cut: ")
	s.want(`read_file {"path": "wide.txt"}`, "[cut: ", "read that line alone")
	for _, call := range []string{`get_diff {"path": "wide.txt", "offset": 2}`, `read_file {"path": "wide.txt", "start_line": 2}`, `get_file_context {"path": "wide.txt"}`} {
		if page := s.call(call); len(page) > tool.MaxResultBytes+200 || !strings.Contains(page, "[cut: ") {
			t.Errorf("%s gave %d bytes", call, len(page))
		}
	}
}

func TestNoneStatesWhatWasNotSearched(t *testing.T) {
	t.Parallel()
	git := gitrepo.New(t)
	base := snapshot.ID(git.Commit("Add files", map[string]string{
		"a.js": "", "large.js": strings.Repeat("x\n", snapshot.MaxFileBytes), "lost.js": "lost()\n",
		"unparsed.js": "import './a'\nfunction deep() {}\n" + strings.Repeat("// filler\n", 120_000),
		"tall.js":     "z" + strings.Repeat("\n", snapshot.MaxFileLines+1),
	}))
	lost := git.Git("rev-parse", "HEAD:lost.js")
	git.Remove(".git/objects/" + lost[:2] + "/" + lost[2:])
	s := open(t, git, snapshot.Range{Base: base, Head: base})
	for _, call := range []string{`find_references {"name": "z"}`, `find_definition {"name": "z"}`, `find_similar_patterns {"pattern": "z"}`, `find_importers {"path": "a.js"}`} {
		s.want(call, "No ", "Not searched", "lost.js", "large.js", "tall.js")
	}
	s.want(`find_importers {"path": "a.js"}`, `"unparsed.js" may import it`)
	s.want(`find_definition {"name": "deep"}`, "2  function deep")
}
