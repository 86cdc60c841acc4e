package host

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os/exec"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"mcp-review/internal/listing"
)

const (
	// defaultTimeout bounds a server's start and each call to it.
	defaultTimeout = time.Minute
	// maxResultBytes bounds the text of a result; the built-in tools stay well below it.
	maxResultBytes = 100_000
)

// Server says how to reach an MCP server: in process, or else by starting Command.
type Server struct {
	Name      string
	InProcess *server.MCPServer
	Command   string
	Args      []string
	// Env is the child's whole environment.
	Env     []string
	Timeout time.Duration
	// Filter, if set, rewrites the text of each result.
	Filter func(string) string
}

type connection struct {
	Server
	client *client.Client
	tools  []Tool
	kill   context.CancelFunc
}

func connect(ctx context.Context, s Server) (*connection, error) {
	s.Timeout = cmp.Or(s.Timeout, defaultTimeout)
	life, kill := context.WithCancel(context.WithoutCancel(ctx))
	c := &connection{Server: s, kill: kill}
	// A server of either era must answer the probe or be spoken to the older way, within its time.
	c.client = client.NewClient(s.transport(), client.WithDiscoverTimeout(min(s.Timeout/2, 5*time.Second)))
	err := c.client.Start(life)
	if err == nil {
		c.tools, err = within(ctx, s.Timeout, c.listTools)
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (s Server) transport() transport.Interface {
	if s.InProcess != nil {
		return transport.NewInProcessTransport(s.InProcess)
	}
	return transport.NewStdioWithOptions(s.Command, s.Env, s.Args,
		transport.WithCommandLogger(slog.New(slog.DiscardHandler)),
		transport.WithCommandFunc(func(ctx context.Context, command string, env, args []string) (*exec.Cmd, error) {
			cmd := exec.CommandContext(ctx, command, args...)
			// A nil Env would hand the child our keys.
			cmd.Env = append([]string{}, env...)
			return cmd, nil
		}))
}

func (c *connection) listTools(ctx context.Context) ([]Tool, error) {
	var hello mcp.InitializeRequest
	hello.Params.ClientInfo = mcp.Implementation{Name: "mcp-review", Version: "1"}
	if _, err := c.client.Initialize(ctx, hello); err != nil {
		return nil, err
	}
	listed, err := c.client.ListTools(ctx, mcp.ListToolsRequest{})
	if err != nil {
		return nil, err
	}
	tools := make([]Tool, len(listed.Tools))
	for i, t := range listed.Tools {
		schema, err := json.Marshal(t.InputSchema)
		if err != nil {
			return nil, fmt.Errorf("schema of %s: %w", t.Name, err)
		}
		tools[i] = Tool{Name: t.Name, Description: t.Description, Schema: schema, Server: c.Name}
	}
	return tools, nil
}

func (c *connection) call(ctx context.Context, tool string, arguments json.RawMessage) Result {
	answer, err := within(ctx, c.Timeout, func(ctx context.Context) (*mcp.CallToolResult, error) {
		return c.client.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: arguments}})
	})
	var result Result
	if err != nil {
		result = failure("The server %s failed: %v.", c.Name, err)
	} else {
		result = Result{Text: textOf(answer), Structured: answer.RawStructuredContent, IsError: answer.IsError}
	}
	if c.Filter != nil {
		result.Text = c.Filter(result.Text)
	}
	result.Text = listing.Clip(result.Text, maxResultBytes)
	return result
}

func textOf(answer *mcp.CallToolResult) string {
	var texts []string
	for _, content := range answer.Content {
		if text, ok := mcp.AsTextContent(content); ok {
			texts = append(texts, text.Text)
		}
	}
	return cmp.Or(strings.Join(texts, "\n"), string(answer.RawStructuredContent))
}

// within gives up on work that ignores its context: a write to a full pipe, or a stuck handler.
func within[T any](ctx context.Context, limit time.Duration, work func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("no answer within %s", limit))
	defer cancel()
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		value, err := work(ctx)
		done <- outcome{value, err}
	}()
	select {
	case o := <-done:
		if o.err == nil || ctx.Err() == nil {
			return o.value, o.err
		}
	case <-ctx.Done():
	}
	var none T
	return none, context.Cause(ctx)
}

// close gives a child a moment to leave at the end of its input, then kills it.
func (c *connection) close() {
	defer c.kill()
	defer time.AfterFunc(time.Second, c.kill).Stop()
	_ = c.client.Close() // How a finished server exits changes nothing.
}
