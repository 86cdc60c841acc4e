package bench

import (
	"maps"
	"slices"
	"strings"
	"testing"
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
