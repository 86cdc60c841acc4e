package assistant

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"mcp-review/host"
)

//go:embed instructions.md
var instructions string

const (
	revHelp  = "A revision or range, such as HEAD or main..HEAD. Leave it out for the staged change."
	onlyHelp = "Comma-separated jobs to run in place of the general one: security, performance, consistency, tests."

	replySchema = `{"type":"object","required":["version","run_id","source_id","jobs","pending","report"],"properties":{
"version":{"type":"integer"},"run_id":{"type":"string"},"source_id":{"type":"string"},
"jobs":{"type":"array","items":{"type":"object","required":["job_id","schema","system","user","verdict_count"],"properties":{
"job_id":{"type":"string"},"schema":{"type":"string"},"system":{"type":"string"},"user":{"type":"string"},"verdict_count":{"type":"integer"}}}},
"pending":{"type":"integer","description":"Unanswered jobs, including those in jobs."},"report":{"type":"object"}}}`
)

// Server returns the MCP server: the three review tools, the read-only tools and a prompt.
func (a *Assistant) Server() *server.MCPServer {
	s := server.NewMCPServer("mcp-review", a.config.Version,
		server.WithInstructions(instructions), server.WithRecovery(),
		server.WithToolCapabilities(false), server.WithPromptCapabilities(false))

	s.AddTool(reviewTool("review_prepare",
		"Start a code review of the staged change, a commit or a range. Runs the built-in checks, replaces the active run, and returns jobs to answer with review_submit.",
		mcp.WithString("rev", mcp.Description(revHelp)),
		mcp.WithString("only", mcp.Description(onlyHelp)),
	), handler(a.Prepare))
	s.AddTool(reviewTool("review_submit",
		"Answer one job of the active run. Returns the next jobs and the report; go on until pending is 0.",
		mcp.WithIdempotentHintAnnotation(true),
		mcp.WithInteger("version", mcp.Required(), mcp.Description("Always 1.")),
		mcp.WithString("run_id", mcp.Required(), mcp.Description("From the reply that held the job.")),
		mcp.WithString("source_id", mcp.Required(), mcp.Description("From the reply that held the job.")),
		mcp.WithString("job_id", mcp.Required(), mcp.Description("The job's job_id.")),
		mcp.WithString("schema", mcp.Required(), mcp.Description("The job's schema.")),
		mcp.WithString("answer", mcp.Required(), mcp.Description("The JSON object that the job asks for, in a string of at most 256 KiB.")),
	), handler(a.Submit))
	s.AddTool(reviewTool("review_report",
		"Get the active run's pending jobs and its findings so far. The report is incomplete while a job is pending.",
		mcp.WithReadOnlyHintAnnotation(true), mcp.WithIdempotentHintAnnotation(true),
		mcp.WithString("run_id", mcp.Description("From review_prepare. Leave it out for the active run.")),
		mcp.WithInteger("skip_findings", mcp.Description("How many findings to pass over, when a report was shortened.")),
	), handler(a.reportFrom))

	for _, tool := range a.config.Tools {
		s.AddTool(tool, a.callTool)
	}
	s.AddPrompt(mcp.NewPrompt("review",
		mcp.WithPromptDescription("Review the staged change, a commit or a range"),
		mcp.WithArgument("rev", mcp.ArgumentDescription(revHelp)),
		mcp.WithArgument("only", mcp.ArgumentDescription(onlyHelp)),
	), reviewPrompt)
	return s
}

func reviewTool(name, description string, options ...mcp.ToolOption) mcp.Tool {
	return mcp.NewTool(name, append([]mcp.ToolOption{
		mcp.WithDescription(description),
		mcp.WithRawOutputSchema(json.RawMessage(replySchema)),
		mcp.WithDestructiveHintAnnotation(false), mcp.WithOpenWorldHintAnnotation(false),
	}, options...)...)
}

// handler turns every failure into a tool error, which the assistant can read and act on.
func handler[T any](operation func(context.Context, T) (*Reply, error)) server.ToolHandlerFunc {
	return func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		args, err := decodeArgs[T](argumentsOf(request))
		if err != nil {
			return toolError(err)
		}
		reply, err := operation(ctx, args)
		if err != nil {
			return toolError(err)
		}
		text := encode(reply)
		return mcp.NewToolResultStructured(json.RawMessage(text), string(text)), nil
	}
}

func (a *Assistant) callTool(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	result, err := a.Call(ctx, host.Call{Name: request.Params.Name, Arguments: argumentsOf(request)})
	if err != nil {
		return toolError(err)
	}
	// Text alone: some clients show structured content in place of it.
	answer := mcp.NewToolResultText(result.Text)
	answer.IsError = result.IsError
	return answer, nil
}

func toolError(err error) (*mcp.CallToolResult, error) {
	return mcp.NewToolResultError(err.Error()), nil
}

func argumentsOf(request mcp.CallToolRequest) json.RawMessage {
	if request.Params.Arguments == nil {
		return json.RawMessage("{}")
	}
	return encode(request.Params.Arguments)
}

func reviewPrompt(_ context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	args := PrepareArgs{Rev: request.Params.Arguments["rev"], Only: request.Params.Arguments["only"]}
	text := fmt.Sprintf("Review my change with mcp-review. Start with review_prepare and these arguments: %s\n\n%s", encode(args), instructions)
	return mcp.NewGetPromptResult("Review a change", []mcp.PromptMessage{mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(text))}), nil
}
