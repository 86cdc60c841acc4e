package symbols

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mcp-review/internal/snapshot"
	"mcp-review/internal/syntax"
)

// Tests returns the tests that are named after a file, best first. Where the
// name occurs all over the tree, only the tests in the likeliest place count.
func (x *Index) Tests(file string) []string {
	return testsAmong(file, x.testsByWord()[firstWord(subjectOf(file))])
}

func (x *Index) indexTests() map[string][]snapshot.Entry {
	index := map[string][]snapshot.Entry{}
	for _, file := range x.files() {
		if syntax.IsTest(file.Path) && !isFixture(file.Path) {
			word := firstWord(subjectOf(file.Path))
			index[word] = append(index[word], file)
		}
	}
	return index
}

func isFixture(file string) bool {
	return classOf(file) == vendoredFile || strings.Contains("/"+file, "/fixtures/") || strings.Contains("/"+file, "/testdata/")
}

func testsAmong(file string, files []snapshot.Entry) []string {
	type test struct {
		path            string
		extra, affinity int // extra: how much longer its subject is, as in cart_add_test
	}
	subject, family := subjectOf(file), syntax.FamilyOf(file)
	if syntax.TestSubject(file) != "" || subject == "" {
		return nil
	}
	var tests []test
	for _, entry := range files {
		if entry.Path == file || syntax.FamilyOf(entry.Path) != family || family == "" && path.Ext(entry.Path) != path.Ext(file) ||
			family == syntax.FamilyGo && path.Dir(entry.Path) != path.Dir(file) {
			continue
		}
		if rest, ok := strings.CutPrefix(subjectOf(entry.Path), subject); ok && (rest == "" || rest[0] == '_') {
			tests = append(tests, test{entry.Path, len(rest), folderAffinity(file, entry.Path)})
		}
	}
	// Where tests say so in their names, a plain namesake in a test folder is a helper.
	isPlain := func(t test) bool { return syntax.TestSubject(t.path) == "" }
	if slices.ContainsFunc(tests, func(t test) bool { return !isPlain(t) }) {
		tests = slices.DeleteFunc(tests, isPlain)
	}
	best := 0
	for _, t := range tests {
		if t.extra == 0 {
			best = max(best, t.affinity)
		}
	}
	slices.SortStableFunc(tests, func(a, b test) int {
		return cmp.Or(cmp.Compare(b.affinity, a.affinity), cmp.Compare(a.extra, b.extra), cmp.Compare(len(a.path), len(b.path)))
	})
	var exact, longer []string
	for _, t := range tests {
		if t.extra == 0 && t.affinity == best {
			exact = append(exact, t.path)
		} else if t.extra > 0 && t.affinity == tests[0].affinity {
			longer = append(longer, t.path)
		}
	}
	return append(exact, longer...)
}

// subjectOf is what a file is about, in snake case: `line_item` for LineItemTest.java or line-item/index.ts.
func subjectOf(file string) string {
	name := cmp.Or(syntax.TestSubject(file), stem(file))
	if slices.Contains([]string{"index", "__init__", "mod", "tests"}, name) {
		for dir := range Ancestors(file) {
			if name = path.Base(dir); !isLayoutFolder(name) {
				break
			}
		}
	}
	var snake []byte
	for i := range len(name) {
		switch b := name[i]; {
		case b == '-' || b == '.':
			snake = append(snake, '_')
		case b >= 'A' && b <= 'Z' && i > 0 && name[i-1] >= 'a' && name[i-1] <= 'z':
			snake = append(snake, '_', b)
		default:
			snake = append(snake, b)
		}
	}
	return strings.ToLower(strings.Trim(string(snake), "_"))
}

func firstWord(subject string) string {
	word, _, _ := strings.Cut(subject, "_")
	return word
}

// isLayoutFolder reports whether a folder's name says where code lives, and not what it is about.
func isLayoutFolder(name string) bool {
	return slices.Contains([]string{"src", "lib", "main", "test", "tests", "spec", "__tests__"}, name)
}

// folderAffinity is highest for a test beside the file, then for one in a tree that mirrors the file's.
func folderAffinity(file, test string) int {
	folders := strings.Split(path.Dir(file), "/")
	affinity := sharedDepth(file, test)
	for folder := range strings.SplitSeq(path.Dir(test), "/") {
		if !isLayoutFolder(folder) && slices.Contains(folders, strings.TrimSuffix(folder, ".Tests")) {
			affinity++
		}
	}
	return affinity
}
