// Package filecontext is the file-context server: files and folders as they were committed.
package filecontext

import "mcp-review/servers/tool"

// Tools returns the server's tools.
func Tools() []tool.Tool {
	return []tool.Tool{
		tool.New("read_file", "Numbered lines of a file. Paths are relative to the repository root.", readFile),
		tool.New("list_directory", "Files and folders in a directory.", listDirectory),
		tool.New("get_file_context", "A file's exports, imports, importers, tests and first lines.", getFileContext),
	}
}
