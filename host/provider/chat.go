package provider

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"mcp-review/host"
)

// maxCallsKept bounds the rewriting that a runaway turn can cause.
const maxCallsKept = 4 * MaxCallsPerRound

// chatWire speaks OpenAI's chat API and its many compatibles.
//
// go-openai drops the reasoning that DeepSeek, Kimi, OpenRouter, Gemini and
// Ollama want back. So chatWire is also the SDK's HTTP client: it lifts those
// fields from each response, and writes them into each later request.
type chatWire struct {
	model   Model
	next    doer
	client  *openai.Client
	request openai.ChatCompletionRequest
	// reply is the raw message of the last response.
	reply   gjson.Result
	carried []carriedField
}

// carriedField is raw JSON, and its path in the request.
type carriedField struct{ path, value string }

func openAIClient(o opening, client doer) *openai.Client {
	config := openai.DefaultConfig(o.key)
	config.BaseURL, config.HTTPClient = o.model.BaseURL, client
	return openai.NewClientWithConfig(config)
}

func functionOf(tool host.Tool) openai.FunctionDefinition {
	return openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Schema}
}

func openChat(o opening) *chatWire {
	w := &chatWire{model: o.model, next: o.client}
	w.client = openAIClient(o, w)
	w.request.Model = o.model.ID
	for _, tool := range o.tools {
		w.request.Tools = append(w.request.Tools, openai.Tool{Type: openai.ToolTypeFunction, Function: new(functionOf(tool))})
	}
	w.append(openai.ChatCompletionMessage{Role: openai.ChatMessageRoleSystem, Content: o.job.System})
	w.tell(nil, nil, o.job.User)
	return w
}

func (w *chatWire) append(message openai.ChatCompletionMessage) {
	w.request.Messages = append(w.request.Messages, message)
}

func (w *chatWire) tell(calls []toolCall, results []host.Result, text string) {
	for i, call := range calls {
		w.append(openai.ChatCompletionMessage{Role: openai.ChatMessageRoleTool, ToolCallID: call.id, Content: results[i].Text})
	}
	switch {
	case len(calls) == 0:
		w.append(openai.ChatCompletionMessage{Role: openai.ChatMessageRoleUser, Content: text})
	case text != "":
		// Some chat templates reject a user message straight after a tool result.
		w.request.Messages[len(w.request.Messages)-1].Content += "\n\n" + text
	}
}

func (w *chatWire) ask(ctx context.Context, maxOutput int, forbidTools bool) (turn, error) {
	if w.model.takesCompletionTokens() {
		w.request.MaxCompletionTokens = maxOutput
	} else {
		w.request.MaxTokens = maxOutput //nolint:staticcheck // Ollama and most compatibles know only this field.
	}
	if forbidTools && w.model.Service != ollama {
		w.request.ToolChoice = "none"
	}
	response, err := w.client.CreateChatCompletion(ctx, w.request)
	if err != nil {
		return turn{}, err
	}
	t := turn{used: tokens{input: response.Usage.PromptTokens, output: response.Usage.CompletionTokens}}
	if details := response.Usage.PromptTokensDetails; details != nil {
		t.used.input, t.used.cacheRead = t.used.input-details.CachedTokens, details.CachedTokens
	}
	if len(response.Choices) == 0 {
		return t, errors.New("it holds no choices")
	}
	choice := response.Choices[0]
	t.text, t.refusal = textOf(choice.Message), choice.Message.Refusal
	if choice.FinishReason == openai.FinishReasonContentFilter {
		t.refusal = cmp.Or(t.refusal, "content filter")
	}
	if choice.FinishReason == openai.FinishReasonLength {
		t.broken, choice.Message.ToolCalls = cutOff, nil
	}
	w.accept(choice.Message.ToolCalls, &t)
	return t, nil
}

// textOf leaves out the reasoning that some local models put before their answer.
func textOf(message openai.ChatCompletionMessage) string {
	text := message.Content
	for _, part := range message.MultiContent {
		text += part.Text
	}
	if text = strings.TrimSpace(text); strings.HasPrefix(text, "<think>") {
		_, text, _ = strings.Cut(text, "</think>")
	}
	return strings.TrimSpace(text)
}

// accept appends the model's turn, mended where a server would reject its own output.
func (w *chatWire) accept(calls []openai.ToolCall, t *turn) {
	message := openai.ChatCompletionMessage{Role: openai.ChatMessageRoleAssistant, Content: t.text}
	for i, made := range calls[:min(len(calls), maxCallsKept)] {
		call := toolCall{cmp.Or(made.ID, fmt.Sprintf("call_%d_%d", len(w.request.Messages), i)), made.Function.Name, made.Function.Arguments}
		arguments, _ := argumentsOf(call)
		t.calls = append(t.calls, call)
		message.ToolCalls = append(message.ToolCalls, openai.ToolCall{
			ID: call.id, Type: openai.ToolTypeFunction, Function: openai.FunctionCall{Name: call.name, Arguments: string(arguments)},
		})
		w.carry(fmt.Sprintf("tool_calls.%d.extra_content", i))
	}
	if len(calls) == 0 {
		message.Content = cmp.Or(message.Content, "(no answer)")
	}
	w.carry("reasoning_content", "reasoning_details", "reasoning")
	w.append(message)
}

func (w *chatWire) carry(paths ...string) {
	for _, path := range paths {
		if value := w.reply.Get(path); value.Type != gjson.Null {
			w.carried = append(w.carried, carriedField{fmt.Sprintf("messages.%d.%s", len(w.request.Messages), path), value.Raw})
		}
	}
}

// Do passes a request on with the carried fields, and keeps the raw reply.
func (w *chatWire) Do(request *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	for _, field := range w.carried {
		if body, err = sjson.SetRawBytes(body, field.path, []byte(field.value)); err != nil {
			return nil, err
		}
	}
	request.ContentLength = int64(len(body))
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	response, err := w.next.Do(request)
	if err != nil {
		return nil, err
	}
	reply, err := io.ReadAll(response.Body)
	w.reply = gjson.GetBytes(reply, "choices.0.message")
	response.Body = io.NopCloser(bytes.NewReader(reply))
	return response, err
}
