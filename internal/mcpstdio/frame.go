package mcpstdio

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"unicode/utf8"

	"github.com/mark3labs/mcp-go/mcp"
)

// MaxFrameBytes is the size of the largest message, without its line ending.
const MaxFrameBytes = 16 << 20

// ErrFrameTooLarge ends the server: the rest of such a frame is not worth reading.
var ErrFrameTooLarge = fmt.Errorf("a message is larger than %d MiB", MaxFrameBytes>>20)

// readFrames hands each line that is not blank to deliver, until that returns false or the input ends.
func readFrames(in io.Reader, limit int, deliver func([]byte) bool) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, limit+len("\r\n"))
	searched := 0
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		// A large frame comes in many reads: look at each byte once.
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			if len(bytes.TrimSuffix(data, []byte("\r"))) > limit {
				return 0, nil, ErrFrameTooLarge
			}
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	})
	for lines.Scan() {
		if len(lines.Bytes()) > limit {
			return ErrFrameTooLarge
		}
		frame := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF")))
		if len(frame) > 0 && !deliver(bytes.Clone(frame)) {
			return nil
		}
	}
	return lines.Err()
}

// message is the envelope of a frame.
type message struct {
	// id is nil in a notification.
	id     json.RawMessage
	method mcp.MCPMethod
	params json.RawMessage
	// isResponse marks an answer to a request, which this server never makes.
	isResponse bool
}

// refusal is a JSON-RPC error.
type refusal struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

// parseMessage returns the id with a refusal whenever the id itself is sound.
func parseMessage(frame []byte) (message, *refusal) {
	if !utf8.Valid(frame) || !json.Valid(frame) {
		return message{}, &refusal{mcp.PARSE_ERROR, "not JSON: send one UTF-8 JSON object on each line"}
	}
	// A map, because a struct would also take "ID" for "id".
	var members map[string]json.RawMessage
	if json.Unmarshal(frame, &members) != nil || members == nil {
		return message{}, &refusal{mcp.INVALID_REQUEST, "a message is one JSON object; batches are not supported"}
	}
	if members["method"] == nil && (members["result"] != nil || members["error"] != nil) {
		return message{isResponse: true}, nil
	}
	m := message{id: members["id"], params: members["params"]}
	if _, ok := idKey(m.id); m.id != nil && !ok {
		return message{}, &refusal{mcp.INVALID_REQUEST, "an id is a string or a signed 64-bit integer"}
	}
	var version string
	if json.Unmarshal(members["jsonrpc"], &version) != nil || version != mcp.JSONRPC_VERSION {
		return m, &refusal{mcp.INVALID_REQUEST, `"jsonrpc" must be "2.0"`}
	}
	if json.Unmarshal(members["method"], &m.method) != nil || m.method == "" || members["result"] != nil {
		return m, &refusal{mcp.INVALID_REQUEST, `a request has a "method", which is a string, and no "result"`}
	}
	return m, nil
}

// idKey gives equal ids the same key, however they are spelled.
func idKey(id json.RawMessage) (string, bool) {
	var text string
	if bytes.HasPrefix(id, []byte(`"`)) && json.Unmarshal(id, &text) == nil {
		return "string " + text, true
	}
	number, err := strconv.ParseInt(string(id), 10, 64)
	return strconv.FormatInt(number, 10), err == nil
}

// needsNoHandshake reports whether the request names a revision that has none.
func (m message) needsNoHandshake() bool {
	var params struct {
		Meta *mcp.Meta `json:"_meta"`
	}
	return json.Unmarshal(m.params, &params) == nil && mcp.IsModernProtocol(params.Meta.ProtocolVersion())
}
