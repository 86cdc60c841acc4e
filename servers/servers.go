// Package servers builds the four read-only MCP servers. They see one snapshot of git objects and nothing else.
package servers

import (
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"mcp-review/internal/evidence"
	"mcp-review/internal/snapshot"
	"mcp-review/internal/symbols"
	"mcp-review/internal/syntax"
	"mcp-review/servers/conventions"
	"mcp-review/servers/filecontext"
	"mcp-review/servers/gitdiff"
	"mcp-review/servers/related"
	"mcp-review/servers/tool"
)

// Names lists the servers in the order in which their tools are offered.
var Names = []string{"git-diff", "file-context", "conventions", "related-files"}

var toolsOf = map[string]func() []tool.Tool{
	"git-diff":      gitdiff.Tools,
	"file-context":  filecontext.Tools,
	"conventions":   conventions.Tools,
	"related-files": related.Tools,
}

// NewWorkspace returns what the servers of one run share. Each of the config's
// conventions is a path or glob on the Rules side, or else a rule in words.
func NewWorkspace(snap *snapshot.Snapshot, cache *syntax.Cache, conventions []string) *tool.Workspace {
	index := symbols.New(snap, cache)
	return &tool.Workspace{Snapshot: snap, Syntax: cache, Symbols: index, Evidence: evidence.New(snap, cache, index), Conventions: conventions}
}

// New returns the named server, or nil if there is none.
func New(name string, ws *tool.Workspace) *server.MCPServer {
	tools, ok := toolsOf[name]
	if !ok {
		return nil
	}
	s := server.NewMCPServer(name, "1", server.WithToolCapabilities(false), server.WithRecovery())
	for _, t := range tools() {
		s.AddTool(t.Definition, t.Handler(ws))
	}
	return s
}

// Tools returns the definition of every tool.
func Tools() []mcp.Tool {
	var definitions []mcp.Tool
	for _, name := range Names {
		for _, t := range toolsOf[name]() {
			definitions = append(definitions, t.Definition)
		}
	}
	return definitions
}
