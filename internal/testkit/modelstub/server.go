// Package modelstub is a scripted stand-in for a model provider. One loopback
// server speaks Anthropic Messages, OpenAI chat and OpenAI Responses, and
// rejects what the provider of the named model is known to reject.
package modelstub

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Wire is a wire format, named by the end of its path.
type Wire string

// The wire formats.
const (
	Messages  Wire = "/messages"
	Chat      Wire = "/chat/completions"
	Responses Wire = "/responses"
)

// Request is what a client sent, in the same shape for every wire format.
type Request struct {
	Wire   Wire
	Path   string
	Header http.Header
	// Key is from the Authorization header, or else from X-Api-Key.
	Key   string
	Model string
	// Schema is the review.*.v1 that the system text names.
	Schema string
	System string
	// User is the first user message, and FollowUps are the later ones.
	User        string
	FollowUps   []string
	Tools       []string
	ToolResults []string
	// ToolsOff is true when the client forbids tool calls.
	ToolsOff bool
	// Round counts the model's earlier turns in this conversation.
	Round int
	Body  []byte
}

// Call is a tool call. Arguments is JSON text.
type Call struct{ Name, Arguments string }

// Stop is an unusual end of a turn.
type Stop string

// The unusual ends of a turn.
const (
	CutOff  Stop = "cut off"
	Refusal Stop = "refusal"
	// SchemaFailed and WindowFull exist in the Messages format only.
	SchemaFailed Stop = "schema_enforcement_failed"
	WindowFull   Stop = "model_context_window_exceeded"
)

// Reply is what the stand-in answers.
type Reply struct {
	Text  string
	Calls []Call
	Stop  Stop
	// Status, if set, makes the reply an error with Text as its message. It may be 200.
	Status int
	// Body, if set, is sent as it is.
	Body   string
	Header http.Header
	Delay  time.Duration
	// Hang holds the request open until the client gives up.
	Hang bool
	// InputTokens, which includes CachedTokens, and OutputTokens default to a quarter of the bytes.
	InputTokens, CachedTokens, OutputTokens int
}

// Server is a running stand-in.
type Server struct {
	URL string

	t      testing.TB
	script func(Request) Reply
	closed chan struct{}

	mu             sync.Mutex
	requests       []Request
	inFlight, peak int
}

// format reads one wire format's request, and writes the matching reply.
type format interface {
	read(*Request) error
	write(Reply) object
}

type object = map[string]any

var (
	schemaName = regexp.MustCompile(`review\.[a-z]+\.v1`)
	toolName   = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
)

// Start serves script, which is called concurrently, until the test ends. A
// request that the real provider would reject gets a 400 and fails the test.
func Start(t testing.TB, script func(Request) Reply) *Server {
	t.Helper()
	s := &Server{t: t, script: script, closed: make(chan struct{})}
	listener := httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = listener.URL
	t.Cleanup(func() {
		close(s.closed)
		listener.Close()
	})
	return s
}

// Env points the default model at the stand-in.
func (s *Server) Env() []string {
	return []string{"MCP_REVIEW_BASE_URL=" + s.URL, "ANTHROPIC_API_KEY=dummy"}
}

// Requests returns the accepted requests, in order of arrival.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Peak is the most requests that were open at once.
func (s *Server) Peak() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.peak
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	request := Request{Path: r.URL.Path, Header: r.Header, Body: body}
	request.Key = cmp.Or(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), r.Header.Get("X-Api-Key"))
	wire, err := parse(&request)
	if err != nil {
		s.t.Errorf("the provider would reject this request to %s: %v", request.Path, err)
		send(w, Reply{Status: http.StatusBadRequest, Text: err.Error()}, nil)
		return
	}
	reply, ok := s.answer(request, r.Context().Done())
	if !ok {
		return
	}
	reply.InputTokens = cmp.Or(reply.InputTokens, len(body)/4)
	reply.OutputTokens = cmp.Or(reply.OutputTokens, len(reply.Text)/4+1)
	send(w, reply, wire)
}

func (s *Server) answer(request Request, abandoned <-chan struct{}) (Reply, bool) {
	s.mu.Lock()
	s.requests = append(s.requests, request)
	s.inFlight++
	s.peak = max(s.peak, s.inFlight)
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.inFlight--
	}()

	reply := s.script(request)
	var ready <-chan time.Time
	if !reply.Hang {
		ready = time.After(reply.Delay)
	}
	select {
	case <-ready:
		return reply, true
	case <-abandoned:
	case <-s.closed:
	}
	return reply, false
}

func parse(request *Request) (format, error) {
	var wire format
	switch path := request.Path; {
	case strings.Count(path, "/v1") != 1:
		return nil, fmt.Errorf("the path must name the API version once")
	case strings.HasSuffix(path, string(Messages)):
		request.Wire, wire = Messages, &messagesRequest{}
	case strings.HasSuffix(path, string(Chat)):
		request.Wire, wire = Chat, &chatRequest{}
	case strings.HasSuffix(path, string(Responses)):
		request.Wire, wire = Responses, &responsesRequest{}
	default:
		return nil, fmt.Errorf("no such endpoint")
	}
	if err := json.Unmarshal(request.Body, wire); err != nil {
		return nil, err
	}
	if err := wire.read(request); err != nil {
		return nil, err
	}
	for _, name := range request.Tools {
		if !toolName.MatchString(name) {
			return nil, fmt.Errorf("invalid tool name %q", name)
		}
	}
	request.Schema = schemaName.FindString(request.System)
	return wire, nil
}

func send(w http.ResponseWriter, reply Reply, wire format) {
	w.Header().Set("Content-Type", "application/json")
	maps.Copy(w.Header(), reply.Header)
	w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
	body := reply.Body
	switch {
	case body != "":
	case reply.Status != 0:
		body = encode(object{"type": "error", "error": object{
			"type": "api_error", "message": cmp.Or(reply.Text, http.StatusText(reply.Status)),
		}})
	default:
		body = encode(wire.write(reply))
	}
	_, _ = io.WriteString(w, body) // A client may hang up on a reply that is too large.
}

func (r *Request) addUser(text string) {
	if r.User == "" {
		r.User = text
	} else {
		r.FollowUps = append(r.FollowUps, text)
	}
}

func encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}
