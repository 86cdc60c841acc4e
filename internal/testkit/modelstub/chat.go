package modelstub

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

const thoughtSignature = "signed thought"

var (
	reasoningModel = regexp.MustCompile(`^(gpt-[5-9]|o\d)`)
	responsesModel = regexp.MustCompile(`^gpt-(6|5\.6)`)
)

type chatRequest struct {
	sampling
	Model    string        `json:"model"`
	Messages []chatMessage `json:"messages"`
	Tools    []struct {
		Function struct{ Name string } `json:"function"`
	} `json:"tools"`
	ToolChoice          json.RawMessage `json:"tool_choice"`
	MaxTokens           int             `json:"max_tokens"`
	MaxCompletionTokens int             `json:"max_completion_tokens"`

	round int
}

type chatMessage struct {
	Role             string          `json:"role"`
	Content          content         `json:"content"`
	ToolCallID       string          `json:"tool_call_id"`
	ReasoningContent *string         `json:"reasoning_content"`
	ReasoningDetails json.RawMessage `json:"reasoning_details"`
	Reasoning        *string         `json:"reasoning"`
	ToolCalls        []struct {
		ID           string                     `json:"id"`
		Function     struct{ Arguments string } `json:"function"`
		ExtraContent json.RawMessage            `json:"extra_content"`
	} `json:"tool_calls"`
}

// The provider is told from the form of the model's id.
func (c *chatRequest) isGemini() bool     { return strings.HasPrefix(c.Model, "gemini") }
func (c *chatRequest) isOpenRouter() bool { return strings.Contains(c.Model, "/") }
func (c *chatRequest) isOllama() bool     { return strings.Contains(c.Model, ":") }
func (c *chatRequest) isKimi() bool       { return strings.HasPrefix(c.Model, "kimi") }
func (c *chatRequest) needsReasoningContent() bool {
	return c.isKimi() || strings.HasPrefix(c.Model, "deepseek")
}

func (c *chatRequest) read(r *Request) error {
	r.Model, r.ToolsOff = c.Model, string(c.ToolChoice) == `"none"`
	for _, tool := range c.Tools {
		r.Tools = append(r.Tools, tool.Function.Name)
	}
	reasons := reasoningModel.MatchString(c.Model)
	switch {
	case responsesModel.MatchString(c.Model) && len(c.Tools) > 0:
		return errors.New("function tools are not supported in chat with this model; use /v1/responses")
	case reasons && c.MaxTokens != 0:
		return errors.New("max_tokens is not supported with this model; use max_completion_tokens")
	case (reasons || c.isKimi()) && c.isSet():
		return errors.New("sampling parameters are not supported")
	case c.isOllama() && (c.MaxCompletionTokens != 0 || c.ToolChoice != nil):
		return errors.New("max_completion_tokens and tool_choice are not supported")
	case c.ToolChoice != nil && len(c.Tools) == 0:
		return errors.New("tool_choice needs tools")
	}
	open := openCalls{}
	for i, message := range c.Messages {
		if err := c.readMessage(r, message, open); err != nil {
			return fmt.Errorf("messages.%d: %w", i, err)
		}
	}
	r.Round = c.round
	return open.settled()
}

func (c *chatRequest) readMessage(r *Request, message chatMessage, open openCalls) error {
	text := message.Content.text()
	if text == "" && len(message.ToolCalls) == 0 {
		return errors.New("content is required")
	}
	if message.Role == "tool" {
		r.ToolResults = append(r.ToolResults, text)
		return open.answer(message.ToolCallID)
	}
	if err := open.settled(); err != nil {
		return err
	}
	switch message.Role {
	case "system", "developer":
		r.System += text
	case "user":
		r.addUser(text)
	default:
		c.round++
	}
	for _, call := range message.ToolCalls {
		open[call.ID] = true
		switch {
		case call.ID == "" || !json.Valid([]byte(call.Function.Arguments)):
			return errors.New("a tool call needs an id, and JSON as its arguments")
		case c.needsReasoningContent() && message.ReasoningContent == nil:
			return errors.New("reasoning_content must be passed back")
		case c.isOpenRouter() && message.ReasoningDetails == nil:
			return errors.New("reasoning_details must be passed back")
		case c.isOllama() && message.Reasoning == nil:
			return errors.New("reasoning must be passed back")
		case c.isGemini() && !strings.Contains(string(call.ExtraContent), thoughtSignature):
			return errors.New("the function call is missing a thought_signature")
		}
	}
	return nil
}

func (c *chatRequest) write(reply Reply) object {
	message, finish := object{"role": "assistant", "content": reply.Text}, "stop"
	var calls []object
	for i, call := range reply.Calls {
		item := object{"id": callID(c.round, i), "type": "function", "function": object{"name": call.Name, "arguments": call.Arguments}}
		if c.isGemini() {
			item["extra_content"] = object{"google": object{"thought_signature": thoughtSignature}}
		}
		calls = append(calls, item)
		message["tool_calls"], finish = calls, "tool_calls"
	}
	if c.needsReasoningContent() {
		message["reasoning_content"] = ""
	}
	if c.isOpenRouter() {
		message["reasoning_details"] = []object{{"type": "reasoning.encrypted", "data": "sealed"}}
	}
	if c.isOllama() {
		message["reasoning"] = "thinking aloud"
	}
	if reply.Stop == CutOff {
		finish = "length"
	}
	if reply.Stop == Refusal {
		message["content"], message["refusal"] = nil, "I cannot help with that."
	}
	return object{
		"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": c.Model,
		"choices": []object{{"index": 0, "message": message, "finish_reason": finish}},
		"usage": object{
			"prompt_tokens": reply.InputTokens, "completion_tokens": reply.OutputTokens,
			"total_tokens":          reply.InputTokens + reply.OutputTokens,
			"prompt_tokens_details": object{"cached_tokens": reply.CachedTokens},
		},
	}
}
