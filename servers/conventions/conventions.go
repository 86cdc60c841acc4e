// Package conventions is the conventions server: a project's written rules, its
// lint settings, and a search for how it does things elsewhere.
package conventions

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"mcp-review/internal/symbols"
	"mcp-review/servers/tool"
)

// Tools returns the server's tools.
func Tools() []tool.Tool {
	return []tool.Tool{
		tool.New("find_similar_patterns", "Search every file for lines with a literal text or an RE2 regex.", findSimilarPatterns),
		tool.New("get_project_conventions", "The project's written rules for these files (default: the changed ones).", getProjectConventions),
		tool.New("scan_lint_config", "Lint settings for these files.", scanLintConfig),
	}
}

type rulesArgs struct {
	Paths  []string `json:"paths,omitempty"`
	Budget int      `json:"budget,omitempty" help:"bytes"`
}

// files returns the paths asked about, or else the changed ones.
func (args rulesArgs) files(ws *tool.Workspace) ([]string, error) {
	var files []string
	for _, argument := range args.Paths {
		file, err := tool.CleanPath(argument)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	if len(files) == 0 {
		for _, change := range ws.Snapshot.Changes() {
			files = append(files, change.Path)
		}
	}
	return files, nil
}

func (args rulesArgs) budget(fallback int) int {
	return min(cmp.Or(args.Budget, fallback), tool.MaxResultBytes)
}

// foldersAbove returns the folders whose rules apply to the files, deepest first. A path may itself be a folder.
func foldersAbove(files []string) []string {
	folders := map[string]bool{".": true}
	for _, file := range files {
		for dir := range symbols.Ancestors(path.Join(file, "child")) {
			if folders[dir] {
				break
			}
			folders[dir] = true
		}
	}
	depth := func(dir string) int {
		if dir == "." {
			return 0
		}
		return strings.Count(dir, "/") + 1
	}
	return slices.SortedFunc(maps.Keys(folders), func(a, b string) int { return cmp.Or(cmp.Compare(depth(b), depth(a)), strings.Compare(a, b)) })
}
