package modelstub

import (
	"encoding/json"
	"fmt"
	"strings"
)

// block is a content block of any format.
type block struct {
	Type      string          `json:"type"`
	Text      string          `json:"text,omitempty"`
	Thinking  *string         `json:"thinking,omitempty"`
	Signature string          `json:"signature,omitempty"`
	ID        string          `json:"id,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	ToolUseID string          `json:"tool_use_id,omitempty"`
	Content   content         `json:"content,omitempty"`
}

// content is a list of blocks, for which every format also takes a plain string.
type content []block

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]block)(c))
	}
	*c = content{{Type: "text"}}
	return json.Unmarshal(data, &(*c)[0].Text)
}

func (c content) text() string {
	var text strings.Builder
	for _, b := range c {
		text.WriteString(b.Text)
	}
	return text.String()
}

// openCalls holds the tool calls that have no result yet.
type openCalls map[string]bool

func (o openCalls) answer(id string) error {
	if !o[id] {
		return fmt.Errorf("tool result %q answers no call", id)
	}
	delete(o, id)
	return nil
}

func (o openCalls) settled() error {
	for id := range o {
		return fmt.Errorf("tool call %q has no result", id)
	}
	return nil
}

func callID(round, index int) string { return fmt.Sprintf("call_%d_%d", round, index) }

// sampling holds the parameters that reasoning models reject.
type sampling struct {
	Temperature *float64 `json:"temperature"`
	TopP        *float64 `json:"top_p"`
	TopK        *int     `json:"top_k"`
}

func (s sampling) isSet() bool { return s != sampling{} }
