package provider

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/sashabaranov/go-openai"

	"mcp-review/host"
)

// responsesWire speaks OpenAI's Responses API. Nothing is stored at the
// provider, so reasoning travels in the history, encrypted.
type responsesWire struct {
	client  *openai.Client
	request openai.CreateResponseRequest
	// input holds our items and the model's, the latter untyped so that no field is lost.
	input []any
}

func openResponses(o opening) *responsesWire {
	w := &responsesWire{client: openAIClient(o, o.client), request: openai.CreateResponseRequest{
		Model: o.model.ID, Instructions: o.job.System, Store: new(false),
		Include: []openai.ResponseInclude{openai.ResponseIncludeReasoningEncryptedContent},
	}}
	for _, tool := range o.tools {
		function := openai.NewResponseFunctionTool(functionOf(tool))
		// Left out, strict is on, and that makes every optional argument required.
		function.Parameters["strict"] = false
		w.request.Tools = append(w.request.Tools, function)
	}
	w.tell(nil, nil, o.job.User)
	return w
}

func (w *responsesWire) tell(calls []toolCall, results []host.Result, text string) {
	for i, call := range calls {
		w.input = append(w.input, openai.ResponseFunctionCallOutput{Type: "function_call_output", CallID: call.id, Output: results[i].Text})
	}
	if text != "" {
		w.input = append(w.input, openai.ResponseInputMessage{Role: openai.ChatMessageRoleUser, Content: text})
	}
}

func (w *responsesWire) ask(ctx context.Context, maxOutput int, forbidTools bool) (turn, error) {
	w.request.Input, w.request.MaxOutputTokens = w.input, maxOutput
	if forbidTools {
		w.request.ToolChoice = "none"
	}
	response, err := w.client.CreateResponse(ctx, w.request)
	if err != nil {
		return turn{}, err
	}
	var t turn
	if usage := response.Usage; usage != nil {
		cache := cmp.Or(usage.InputTokensDetails, &openai.ResponseInputTokensDetails{})
		t.used = tokens{usage.InputTokens - cache.CachedTokens - cache.CacheWriteTokens, usage.OutputTokens, cache.CachedTokens, cache.CacheWriteTokens}
	}
	switch {
	case response.Status != openai.ResponseStatusIncomplete:
		err = w.accept(response.Output, &t)
	case response.IncompleteDetails != nil && response.IncompleteDetails.Reason == "content_filter":
		t.refusal = "content filter"
	default:
		t.broken = cutOff
	}
	return t, err
}

func (w *responsesWire) accept(output []any, t *turn) error {
	data, err := json.Marshal(output)
	if err != nil {
		return err
	}
	var items []openai.ResponseOutputItem
	if err := json.Unmarshal(data, &items); err != nil {
		return err
	}
	for _, item := range items {
		switch item.Type {
		case "function_call":
			t.calls = append(t.calls, toolCall{item.CallID, item.Name, item.Arguments})
		case "message":
			t.text = "" // Earlier messages are commentary.
			for _, part := range item.Content {
				t.text += part.Text
				t.refusal += part.Refusal
			}
		}
	}
	// Reasoning that nothing follows may not be sent back.
	if t.text != "" || len(t.calls) > 0 {
		w.input = append(w.input, output...)
	}
	return nil
}
