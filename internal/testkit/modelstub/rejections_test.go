package modelstub

import (
	"net/http"
	"strings"
	"testing"
)

func TestRejections(t *testing.T) {
	t.Parallel()
	const (
		user     = `{"role":"user","content":"hi"}`
		claude   = `"model":"claude-sonnet-5-6","max_tokens":9,`
		chatCall = `{"role":"assistant","tool_calls":[{"id":"1","function":{"arguments":"{}"}}]}`
		chatTurn = `"messages":[` + user + `,` + chatCall + `,{"role":"tool","tool_call_id":"1","content":"x"}]`
		tools    = `"tools":[{"function":{"name":"f"}}]`
	)
	for _, c := range []struct {
		wire         Wire
		body, phrase string
	}{
		{Messages, claude + `"temperature":0,"messages":[` + user + `]`, "sampling"},
		{Messages, claude + `"tool_choice":{"type":"any"},"messages":[` + user + `]`, "forced"},
		{Messages, claude + `"thinking":{"type":"disabled"},"messages":[` + user + `]`, "cannot be disabled"},
		{Messages, claude + `"messages":[` + user + `,{"role":"assistant","content":"{"}]`, "end with a user"},
		{Messages, claude + `"messages":[` + user + `,{"role":"assistant","content":"x"},` + user + `]`, "thinking block"},
		{Messages, claude + `"messages":[` + user + `,{"role":"assistant","content":[{"type":"thinking","thinking":"","signature":"old"}]},` + user + `]`, "has changed"},
		{Chat, `"model":"gpt-6.2-sol",` + tools, "/v1/responses"},
		{Chat, `"model":"gpt-5-mini","max_tokens":9`, "max_completion_tokens"},
		{Chat, `"model":"qwen3:8b","tool_choice":"none",` + tools, "tool_choice"},
		{Chat, `"model":"deepseek-flash",` + chatTurn, "reasoning_content"},
		{Chat, `"model":"kimi-k3",` + chatTurn, "reasoning_content"},
		{Chat, `"model":"vendor/model",` + chatTurn, "reasoning_details"},
		{Chat, `"model":"gemini-3.8-flash",` + chatTurn, "thought_signature"},
		{Chat, `"messages":[` + chatCall + `,{"role":"tool","tool_call_id":"1"}]`, "content is required"},
		{Chat, `"messages":[` + chatCall + `,` + user + `]`, "has no result"},
		{Chat, `"tools":[{"function":{"name":"a.b"}}]`, "invalid tool name"},
		{Responses, `"input":[` + user + `,{"type":"function_call","call_id":"1"}]`, "required reasoning item"},
		{Responses, `"store":false,"input":[{"type":"reasoning"}]`, "not persisted"},
		{Responses, `"input":[{"type":"reasoning"},` + user + `]`, "following item"},
	} {
		_, err := parse(&Request{Path: "/v1" + string(c.wire), Header: http.Header{"Anthropic-Version": {"1"}}, Body: []byte("{" + c.body + "}")})
		if err == nil || !strings.Contains(err.Error(), c.phrase) {
			t.Errorf("%s\ngave %v, want %q", c.body, err, c.phrase)
		}
	}
}
