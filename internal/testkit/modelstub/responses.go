package modelstub

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

type responsesRequest struct {
	sampling
	Model        string          `json:"model"`
	Instructions string          `json:"instructions"`
	Input        []responsesItem `json:"input"`
	Include      []string        `json:"include"`
	Store        *bool           `json:"store"`
	ToolChoice   json.RawMessage `json:"tool_choice"`
	MaxTokens    int             `json:"max_tokens"`
	Tools        []struct {
		Name   string `json:"name"`
		Strict *bool  `json:"strict"`
	} `json:"tools"`

	round int
}

type responsesItem struct {
	Type      string  `json:"type"`
	Role      string  `json:"role"`
	Content   content `json:"content"`
	CallID    string  `json:"call_id"`
	Output    content `json:"output"`
	Encrypted string  `json:"encrypted_content"`
}

func (i responsesItem) isFromModel() bool { return i.Role == "assistant" || i.Type == "function_call" }

func (q *responsesRequest) read(r *Request) error {
	r.Model, r.System, r.ToolsOff = q.Model, q.Instructions, string(q.ToolChoice) == `"none"`
	if q.isSet() || q.MaxTokens != 0 {
		return errors.New("sampling parameters and max_tokens are not supported")
	}
	for _, tool := range q.Tools {
		r.Tools = append(r.Tools, tool.Name)
		if tool.Strict == nil || *tool.Strict {
			return fmt.Errorf("%s: a strict tool must require all of its fields", tool.Name)
		}
	}
	open := openCalls{}
	for i := range q.Input {
		if err := q.readItem(r, i, open); err != nil {
			return fmt.Errorf("input.%d: %w", i, err)
		}
	}
	r.Round = q.round
	return open.settled()
}

func (q *responsesRequest) readItem(r *Request, i int, open openCalls) error {
	switch item := q.Input[i]; {
	case item.Type == "reasoning":
		q.round++
		if item.Encrypted == "" && q.Store != nil && !*q.Store {
			return errors.New("items are not persisted when store is false")
		}
		if i+1 == len(q.Input) || !q.Input[i+1].isFromModel() {
			return errors.New("a reasoning item was provided without its required following item")
		}
	case item.isFromModel():
		if i == 0 || (q.Input[i-1].Type != "reasoning" && !q.Input[i-1].isFromModel()) {
			return errors.New("an item was provided without its required reasoning item")
		}
		if item.Type == "function_call" {
			open[item.CallID] = true
		}
	case item.Type == "function_call_output":
		r.ToolResults = append(r.ToolResults, item.Output.text())
		return open.answer(item.CallID)
	default:
		r.addUser(item.Content.text())
	}
	return nil
}

func (q *responsesRequest) write(reply Reply) object {
	reasoning := object{"type": "reasoning", "id": fmt.Sprint("rs_", q.round), "summary": []object{}}
	if slices.Contains(q.Include, "reasoning.encrypted_content") {
		reasoning["encrypted_content"] = "sealed"
	}
	output := []object{reasoning}
	part := object{"type": "output_text", "text": reply.Text}
	if reply.Stop == Refusal {
		part = object{"type": "refusal", "refusal": "I cannot help with that."}
	}
	if reply.Text != "" || reply.Stop == Refusal {
		output = append(output, object{"type": "message", "role": "assistant", "content": []object{part}})
	}
	for i, call := range reply.Calls {
		output = append(output, object{"type": "function_call", "call_id": callID(q.round, i), "name": call.Name, "arguments": call.Arguments})
	}
	response := object{
		"id": "resp_1", "object": "response", "model": q.Model, "status": "completed", "error": nil, "output": output,
		"usage": object{
			"input_tokens": reply.InputTokens, "output_tokens": reply.OutputTokens,
			"input_tokens_details": object{"cached_tokens": reply.CachedTokens},
		},
	}
	if reply.Stop == CutOff {
		response["status"], response["incomplete_details"] = "incomplete", object{"reason": "max_output_tokens"}
	}
	return response
}
