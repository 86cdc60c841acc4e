// Package tool is what the tools of all four servers share: how one is declared,
// how its arguments are checked, and how its answer is bounded.
package tool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"mcp-review/internal/listing"
)

// MaxTime bounds one call. In practice only a costly regular expression reaches it.
const MaxTime = 20 * time.Second

// maxErrorBytes bounds an error, which may quote the model's own arguments.
const maxErrorBytes = 1000

// Tool is a definition and the function behind it.
type Tool struct {
	Definition mcp.Tool
	call       func(context.Context, *Workspace, json.RawMessage) (*mcp.CallToolResult, error)
}

// New declares a tool that answers in text. The fields of A are its arguments:
// `json` gives the name, and omitempty makes one optional; `help` describes it;
// `enum` lists its values; `hidden:"true"`, or embedding, keeps it out of the schema.
func New[A any](name, description string, run func(context.Context, *Workspace, A) (string, error)) Tool {
	return declare(name, description, func(ctx context.Context, ws *Workspace, args A) (*mcp.CallToolResult, error) {
		text, err := run(ctx, ws, args)
		return mcp.NewToolResultText(text), err
	})
}

// NewStructured declares a tool that answers in text and also as structured content.
func NewStructured[A, R any](name, description string, run func(context.Context, *Workspace, A) (R, string, error)) Tool {
	return declare(name, description, func(ctx context.Context, ws *Workspace, args A) (*mcp.CallToolResult, error) {
		structured, text, err := run(ctx, ws, args)
		return mcp.NewToolResultStructured(structured, text), err
	})
}

func declare[A any](name, description string, run func(context.Context, *Workspace, A) (*mcp.CallToolResult, error)) Tool {
	parameters := parametersOf(reflect.TypeFor[A]())
	definition := mcp.NewToolWithRawSchema(name, description, parameters.schema())
	definition.Annotations = mcp.ToolAnnotation{ReadOnlyHint: new(true), DestructiveHint: new(false), OpenWorldHint: new(false)}
	return Tool{definition, func(ctx context.Context, ws *Workspace, raw json.RawMessage) (*mcp.CallToolResult, error) {
		var args A
		if err := parameters.decode(raw, &args); err != nil {
			return nil, fmt.Errorf("%w. Usage: %s(%s)", err, name, parameters)
		}
		return run(ctx, ws, args)
	}}
}

// Handler binds the tool to a workspace. Every failure is a tool error, which the model can read.
func (t Tool) Handler(ws *Workspace) server.ToolHandlerFunc {
	return func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		ctx, cancel := context.WithTimeout(ctx, MaxTime)
		defer cancel()
		var raw json.RawMessage
		var result *mcp.CallToolResult
		err := request.BindArguments(&raw)
		if err == nil {
			result, err = t.call(ctx, ws, raw)
		}
		if errors.Is(err, context.DeadlineExceeded) {
			err = errors.New("the call ran out of time: narrow it with path, or use a simpler pattern")
		}
		if err != nil {
			return mcp.NewToolResultError(listing.Clip(err.Error(), maxErrorBytes)), nil
		}
		return result, nil
	}
}
