// Package related is the related-files server: the code that bears on a name, a file or the change.
package related

import "mcp-review/servers/tool"

// Tools returns the server's tools.
func Tools() []tool.Tool {
	return []tool.Tool{
		tool.New("find_definition", "Declarations of a name (or Type.name), with their code.", findDefinition),
		tool.New("find_references", "Every line that uses a name, code before comments.", findReferences),
		tool.New("find_importers", "Files that import a file or package folder.", findImporters),
		tool.New("find_exports", "Signatures of what a file exports.", findExports),
		tool.New("find_test_files", "Tests of a file.", findTestFiles),
		tool.NewStructured("get_change_context", "Unchanged code that bears on changed files: callers, definitions, tests.", getChangeContext),
	}
}

type nameArgs struct {
	Name   string `json:"name"`
	Path   string `json:"path,omitempty" help:"only this folder or glob"`
	Offset int    `json:"offset,omitempty"`
}

type fileArgs struct {
	Path   string `json:"path"`
	Offset int    `json:"offset,omitempty"`
}
