package bench

import (
	"encoding/json"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"mcp-review/internal/secrets"
	"mcp-review/internal/snapshot"
	"mcp-review/internal/syntax"
	"mcp-review/servers"
)

// toolCalls has, per repository, a source file, a rare name and a common one.
var toolCalls = []struct{ repo, file, rare, common string }{
	{"pallets/flask", "src/flask/helpers.py", "stream_with_context", "get"},
	{"spring-projects/spring-framework", "spring-core/src/main/java/org/springframework/util/StringUtils.java", "tokenizeToStringArray", "get"},
}

// BenchmarkTools times each tool from cold, opening of the repository included,
// on the small and the large clone that MCP_REVIEW_BENCH_CLONES lists.
func BenchmarkTools(b *testing.B) {
	calls := map[string]string{
		"get_diff": `{}`, "get_diff_stats": `{}`, "get_commit_messages": `{}`, "get_blame": `{"path": "FILE"}`,
		"read_file": `{"path": "FILE"}`, "list_directory": `{}`, "get_file_context": `{"path": "FILE"}`,
		"get_project_conventions": `{"paths": ["FILE"]}`, "scan_lint_config": `{"paths": ["FILE"]}`,
		"find_similar_patterns/literal":  `{"pattern": "RARE("}`,
		"find_similar_patterns/regex":    `{"pattern": "(?i)\\w+ = .*RARE", "regex": true}`,
		"find_similar_patterns/clueless": `{"pattern": "[a-z]{12}[0-9]{3}", "regex": true}`,
		"find_definition/rare":           `{"name": "RARE"}`, "find_definition/common": `{"name": "COMMON"}`,
		"find_references/rare": `{"name": "RARE"}`, "find_references/common": `{"name": "COMMON"}`,
		"find_importers": `{"path": "FILE"}`, "find_exports": `{"path": "FILE"}`, "find_test_files": `{"path": "FILE"}`,
	}
	for _, c := range toolCalls {
		fill := strings.NewReplacer("FILE", c.file, "RARE", c.rare, "COMMON", c.common)
		for _, name := range slices.Sorted(maps.Keys(calls)) {
			b.Run(c.repo[strings.Index(c.repo, "/")+1:]+"/"+name, func(b *testing.B) {
				dir := cloneOf(b, c.repo)
				tool, _, _ := strings.Cut(name, "/")
				answer := ""
				for b.Loop() {
					answer = openTools(b, dir).call(b, tool, fill.Replace(calls[name]))
				}
				b.ReportMetric(float64(len(answer)), "answer-bytes")
			})
		}
	}
}

func cloneOf(tb testing.TB, repo string) string {
	tb.Helper()
	for _, clone := range filepath.SplitList(os.Getenv("MCP_REVIEW_BENCH_CLONES")) {
		if strings.Contains(clone, path.Base(repo)) {
			return clone
		}
	}
	tb.Skipf("MCP_REVIEW_BENCH_CLONES names no clone of %s", repo)
	return ""
}

// toolServers are the four servers on a repository's last commit.
type toolServers []*server.MCPServer

func openTools(tb testing.TB, dir string) toolServers {
	tb.Helper()
	repo, err := snapshot.Open(dir)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = repo.Close() })
	last, err := repo.ParseRange(tb.Context(), "")
	if err != nil {
		tb.Fatal(err)
	}
	snap, err := repo.Snapshot(tb.Context(), last, secrets.New().Mask)
	if err != nil {
		tb.Fatal(err)
	}
	var all toolServers
	ws := servers.NewWorkspace(snap, syntax.NewCache(), nil)
	for _, name := range servers.Names {
		all = append(all, servers.New(name, ws))
	}
	return all
}

func (all toolServers) call(tb testing.TB, tool, arguments string) string {
	tb.Helper()
	owner := all[slices.IndexFunc(all, func(s *server.MCPServer) bool { return s.GetTool(tool) != nil })]
	result, err := owner.GetTool(tool).Handler(tb.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Arguments: json.RawMessage(arguments)}})
	if err != nil || result.IsError {
		tb.Fatalf("%s %s: %v %v", tool, arguments, result, err)
	}
	return mcp.GetTextFromContent(result.Content[0])
}
