package policy

import (
	"math/rand/v2"
	"strings"
	"testing"

	"mcp-review/internal/testkit/gitrepo"
)

func TestIgnoreAgreesWithGit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	repo := gitrepo.New(t)
	for _, dir := range []string{"", "a/", "b/", "a/a/", "a/b/", "b/a/b/"} {
		for _, name := range []string{"x.go", "y.md", ".c"} {
			repo.Write(dir+name, "")
		}
	}
	paths := strings.Fields(repo.Git("ls-files", "--others"))
	for range 150 {
		var lines []string
		var patterns []pattern
		for range 1 + random.IntN(3) {
			line := pick("", "", "!") + pick("", "", "/", "**/", "a/", "a/**/", "*/") + pick("a", "b", "*", "**", "*.go", "?.md", "[xy].*") + pick("", "", "/", "/*", "/**")
			if !strings.Contains(line, "**/**") {
				lines, patterns = append(lines, line), append(patterns, parsePattern(line))
			}
		}
		repo.Write(".git/info/exclude", strings.Join(lines, "\n"))
		kept := "\n" + repo.Git("ls-files", "--others", "--exclude-standard") + "\n"
		for _, path := range paths {
			if want := !strings.Contains(kept, "\n"+path+"\n"); ignores(patterns, path, false) != want {
				t.Fatalf("%q on %s: git says ignored = %t", lines, path, want)
			}
		}
	}
}
