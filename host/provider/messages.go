package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"mcp-review/host"
)

const maxCacheBreakpoints = 4

// messagesWire speaks Anthropic's Messages API. It sends no sampling parameters
// and never forces a tool: current models reject both.
type messagesWire struct {
	service     anthropic.MessageService
	params      anthropic.MessageNewParams
	breakpoints int
}

func openMessages(o opening) *messagesWire {
	// Unlike a Client, a bare service takes no key, URL or header from the environment.
	options := []option.RequestOption{
		option.WithBaseURL(o.model.BaseURL + "/"), option.WithHTTPClient(o.client), option.WithMaxRetries(0),
		// The endpoint keeps the time. The SDK only needs some timeout, to allow long replies.
		option.WithRequestTimeout(longestWait),
	}
	if o.key != "" {
		options = append(options, option.WithAPIKey(o.key))
	}
	w := &messagesWire{service: anthropic.NewMessageService(options...)}
	w.params.Model = o.model.ID
	w.params.System = []anthropic.TextBlockParam{{Text: o.job.System, CacheControl: w.breakpoint()}}
	for _, tool := range o.tools {
		w.params.Tools = append(w.params.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name: tool.Name, Description: anthropic.String(tool.Description),
			InputSchema: param.Override[anthropic.ToolInputSchemaParam](tool.Schema),
		}})
	}
	w.tell(nil, nil, o.job.User)
	return w
}

// breakpoint marks the end of a prefix to cache. Marks are never moved, which
// would change the history; the last two go to the first rounds of tool results.
func (w *messagesWire) breakpoint() (mark anthropic.CacheControlEphemeralParam) {
	if w.breakpoints++; w.breakpoints > maxCacheBreakpoints {
		return mark
	}
	return anthropic.NewCacheControlEphemeralParam()
}

func (w *messagesWire) tell(calls []toolCall, results []host.Result, text string) {
	var blocks []anthropic.ContentBlockParamUnion
	for i, call := range calls {
		blocks = append(blocks, anthropic.NewToolResultBlock(call.id, results[i].Text, results[i].IsError))
	}
	if text != "" {
		blocks = append(blocks, anthropic.NewTextBlock(text))
	}
	*blocks[len(blocks)-1].GetCacheControl() = w.breakpoint()
	w.params.Messages = append(w.params.Messages, anthropic.NewUserMessage(blocks...))
}

func (w *messagesWire) ask(ctx context.Context, maxOutput int, forbidTools bool) (turn, error) {
	w.params.MaxTokens = int64(maxOutput)
	if forbidTools {
		w.params.ToolChoice.OfNone = &anthropic.ToolChoiceNoneParam{}
	}
	message, err := w.service.New(ctx, w.params)
	if err != nil {
		return turn{}, err
	}
	usage := message.Usage
	t := turn{used: tokens{int(usage.InputTokens), int(usage.OutputTokens), int(usage.CacheReadInputTokens), int(usage.CacheCreationInputTokens)}}
	switch string(message.StopReason) {
	case "refusal":
		t.refusal = cmp.Or(strings.TrimSpace(string(message.StopDetails.Category)+" "+message.StopDetails.Explanation), "no reason given")
	case "model_context_window_exceeded":
		return t, overflowed("the reply filled it")
	case "max_tokens":
		t.broken = cutOff
	case "schema_enforcement_failed":
		t.broken = "it did not fit the schema"
	default:
		w.accept(message, &t)
	}
	return t, nil
}

// accept appends the model's blocks as they came, empty thinking blocks included.
func (w *messagesWire) accept(message *anthropic.Message, t *turn) {
	var blocks []anthropic.ContentBlockParamUnion
	for _, block := range message.Content {
		switch block.Type {
		case "text":
			if strings.TrimSpace(block.Text) == "" {
				continue // The API can send an empty text block, but accepts none.
			}
			t.text += block.Text
		case "tool_use":
			t.calls = append(t.calls, toolCall{block.ID, block.Name, string(block.Input)})
		}
		blocks = append(blocks, param.Override[anthropic.ContentBlockParamUnion](json.RawMessage(block.RawJSON())))
	}
	if t.text != "" || len(t.calls) > 0 {
		w.params.Messages = append(w.params.Messages, anthropic.NewAssistantMessage(blocks...))
	}
}
