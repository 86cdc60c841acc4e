package servers

import (
	"encoding/json"
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"mcp-review/internal/secrets"
	"mcp-review/internal/snapshot"
	"mcp-review/internal/syntax"
	"mcp-review/internal/testkit/gitrepo"
)

var update = flag.Bool("update", false, "rewrite testdata/definitions.jsonl")

// session is a real MCP client of each server.
type session struct {
	t       *testing.T
	clients map[string]*client.Client // by tool
}

func open(t *testing.T, git *gitrepo.Repo, r snapshot.Range, conventions ...string) session {
	t.Helper()
	repo, err := snapshot.Open(git.Dir)
	check(t, err)
	t.Cleanup(func() { _ = repo.Close() })
	snap, err := repo.Snapshot(t.Context(), r, secrets.New().Mask)
	check(t, err)
	ws, s := NewWorkspace(snap, syntax.NewCache(), conventions), session{t, map[string]*client.Client{}}
	for _, name := range Names {
		c, err := client.NewInProcessClient(New(name, ws))
		check(t, err)
		check(t, c.Start(t.Context()))
		t.Cleanup(func() { _ = c.Close() })
		_, err = c.Initialize(t.Context(), mcp.InitializeRequest{})
		check(t, err)
		list, err := c.ListTools(t.Context(), mcp.ListToolsRequest{})
		check(t, err)
		for _, tool := range list.Tools {
			s.clients[tool.Name] = c
		}
	}
	return s
}

// openFiles reviews a first commit that holds the files.
func openFiles(t *testing.T, files map[string]string, conventions ...string) session {
	t.Helper()
	git := gitrepo.New(t)
	return open(t, git, snapshot.Range{Head: snapshot.ID(git.Commit("Add files", files))}, conventions...)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// call takes "tool {arguments}". A tool error comes back with "error: " before it.
func (s session) call(call string) string {
	s.t.Helper()
	name, arguments, _ := strings.Cut(call, " ")
	request := mcp.CallToolRequest{Params: mcp.CallToolParams{Name: name}}
	if arguments != "" {
		request.Params.Arguments = json.RawMessage(arguments)
	}
	result, err := s.clients[name].CallTool(s.t.Context(), request)
	check(s.t, err)
	if result.IsError {
		return "error: " + mcp.GetTextFromContent(result.Content[0])
	}
	return mcp.GetTextFromContent(result.Content[0])
}

// want requires the parts in order. A part that starts with ! must be absent.
func (s session) want(call string, parts ...string) {
	s.t.Helper()
	answer := s.call(call)
	rest := answer
	for _, part := range parts {
		ok := false
		if absent, isAbsent := strings.CutPrefix(part, "!"); isAbsent {
			ok = !strings.Contains(answer, absent)
		} else {
			_, rest, ok = strings.Cut(rest, part)
		}
		if !ok {
			s.t.Errorf("%.200s: want %q in:\n%.3000s", call, part, answer)
			return
		}
	}
}

func TestDefinitions(t *testing.T) {
	const path, maxBytes = "testdata/definitions.jsonl", 4200
	var definitions []byte
	names := map[string]bool{}
	for _, tool := range Tools() {
		// What a provider is sent, with every request.
		line, err := json.Marshal(map[string]any{"name": tool.Name, "description": tool.Description, "input_schema": tool.RawInputSchema})
		check(t, err)
		definitions = append(append(definitions, line...), '\n')
		if names[tool.Name] || !*tool.Annotations.ReadOnlyHint || *tool.Annotations.DestructiveHint || strings.Contains(string(line), `Of"`) {
			t.Errorf("%s is a repeat, is not marked read-only, or uses anyOf, oneOf or allOf", tool.Name)
		}
		names[tool.Name] = true
	}
	if *update {
		check(t, os.WriteFile(path, definitions, 0o600))
	}
	if want, _ := os.ReadFile(path); string(want) != string(definitions) {
		t.Errorf("the definitions have changed (accept with go test ./servers -update):\n%s", definitions)
	}
	if len(definitions) > maxBytes {
		t.Errorf("the definitions take %d bytes, over %d", len(definitions), maxBytes)
	}
	manual, err := os.ReadFile("../docs/tools.md")
	check(t, err)
	for name := range names {
		if !strings.Contains(string(manual), "`"+name+"`") {
			t.Errorf("docs/tools.md does not describe %s", name)
		}
	}
	if New("other", nil) != nil {
		t.Error("an unknown name gave a server")
	}
}
