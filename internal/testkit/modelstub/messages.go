package modelstub

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

type messagesRequest struct {
	sampling
	Model     string  `json:"model"`
	MaxTokens int     `json:"max_tokens"`
	System    content `json:"system"`
	Messages  []struct {
		Role    string  `json:"role"`
		Content content `json:"content"`
	} `json:"messages"`
	Tools []struct {
		Name   string                     `json:"name"`
		Schema map[string]json.RawMessage `json:"input_schema"`
	} `json:"tools"`
	ToolChoice struct{ Type string } `json:"tool_choice"`
	Thinking   struct{ Type string } `json:"thinking"`

	round int
}

func (m *messagesRequest) read(r *Request) error {
	r.Model, r.System, r.ToolsOff = m.Model, m.System.text(), m.ToolChoice.Type == "none"
	for _, tool := range m.Tools {
		r.Tools = append(r.Tools, tool.Name)
		if string(tool.Schema["type"]) != `"object"` || tool.Schema["anyOf"] != nil || tool.Schema["oneOf"] != nil || tool.Schema["allOf"] != nil {
			return fmt.Errorf("the input_schema of %s must be a plain object", tool.Name)
		}
	}
	switch {
	case r.Header.Get("Anthropic-Version") == "":
		return errors.New("the anthropic-version header is required")
	case m.MaxTokens < 1 || m.MaxTokens > 128_000:
		return errors.New("max_tokens is out of range")
	case m.isSet():
		return errors.New("sampling parameters are not supported")
	case m.ToolChoice.Type == "any" || m.ToolChoice.Type == "tool":
		return errors.New("a forced tool_choice is not supported")
	case m.Thinking.Type == "disabled":
		return errors.New("thinking cannot be disabled")
	case len(m.Messages) == 0 || m.Messages[len(m.Messages)-1].Role != "user":
		return errors.New("the conversation must end with a user message")
	case strings.Count(string(r.Body), `"cache_control":{`) > 4:
		return errors.New("at most 4 blocks may have cache_control")
	}
	return m.readHistory(r)
}

func (m *messagesRequest) readHistory(r *Request) error {
	open := openCalls{}
	for i, message := range m.Messages {
		if len(message.Content) == 0 || slices.ContainsFunc(message.Content, isEmptyText) {
			return fmt.Errorf("messages.%d: content must not be empty", i)
		}
		if message.Role == "assistant" {
			m.round++
			if first := message.Content[0]; first.Thinking == nil || first.Signature != m.signature(i) {
				return fmt.Errorf("messages.%d: the thinking block is missing, or what precedes it has changed", i)
			}
		}
		for _, b := range message.Content {
			switch {
			case b.Type == "tool_use":
				open[b.ID] = true
			case b.Type == "tool_result":
				r.ToolResults = append(r.ToolResults, b.Content.text())
				if err := open.answer(b.ToolUseID); err != nil {
					return err
				}
			case message.Role == "user":
				r.addUser(b.Text)
			}
		}
		if err := open.settled(); err != nil && message.Role == "user" {
			return err
		}
	}
	r.Round = m.round
	return nil
}

func isEmptyText(b block) bool { return b.Type == "text" && strings.TrimSpace(b.Text) == "" }

// signature binds a thinking block to the system text, the tools and the messages before it.
func (m *messagesRequest) signature(messages int) string {
	prefix := encode([]any{m.System, m.Tools, m.Messages[:messages]})
	return fmt.Sprintf("%x", sha256.Sum256([]byte(prefix)))
}

func (m *messagesRequest) write(reply Reply) object {
	blocks := []object{{"type": "thinking", "thinking": "", "signature": m.signature(len(m.Messages))}}
	if reply.Text != "" {
		blocks = append(blocks, object{"type": "text", "text": reply.Text})
	}
	stop := "end_turn"
	for i, call := range reply.Calls {
		stop = "tool_use"
		input := json.RawMessage(call.Arguments)
		if !json.Valid(input) {
			input = json.RawMessage("{}")
		}
		blocks = append(blocks, object{"type": "tool_use", "id": callID(m.round, i), "name": call.Name, "input": input})
	}
	message := object{
		"id": "msg_1", "type": "message", "role": "assistant", "model": m.Model, "content": blocks,
		"stop_reason": cmp.Or(string(reply.Stop), stop),
		"usage": object{
			"input_tokens": reply.InputTokens - reply.CachedTokens, "output_tokens": reply.OutputTokens,
			"cache_read_input_tokens": reply.CachedTokens, "cache_creation_input_tokens": 0,
		},
	}
	if reply.Stop == CutOff {
		message["stop_reason"] = "max_tokens"
	}
	if reply.Stop == Refusal {
		message["stop_details"] = object{"type": "refusal", "category": "cyber"}
	}
	return message
}
