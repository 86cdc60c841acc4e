// Package mcpstdio serves MCP as newline-delimited JSON-RPC. It stands in for
// mcp-go's own loop, which has no frame limit, takes any id, runs tools before
// the handshake and answers cancelled requests.
package mcpstdio

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

const (
	// MaxInFlight is how many requests may be unanswered at once.
	MaxInFlight = 256
	// grace is how long running requests get to answer when the input ends, and then to stop.
	grace = 500 * time.Millisecond
)

type phase int

const (
	awaitingInitialize phase = iota
	awaitingInitialized
	operating
)

type connection struct {
	server *server.MCPServer
	// phase belongs to the goroutine that reads.
	phase phase
	stop  context.CancelCauseFunc

	writing sync.Mutex
	out     io.Writer

	mu       sync.Mutex
	inFlight map[string]context.CancelFunc
	handlers sync.WaitGroup
	closed   bool
}

// Serve answers requests until the input ends or ctx is done, neither of which is an error.
func Serve(ctx context.Context, s *server.MCPServer, in io.Reader, out io.Writer) error {
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	c := &connection{server: s, out: out, stop: stop, inFlight: map[string]context.CancelFunc{}}

	ended := make(chan error, 1)
	go func() {
		err := readFrames(in, MaxFrameBytes, func(frame []byte) bool {
			c.receive(running, frame)
			return running.Err() == nil
		})
		if errors.Is(err, ErrFrameTooLarge) {
			c.refuse(nil, refusal{mcp.INVALID_REQUEST, err.Error() + "; closing"})
		}
		ended <- err
	}()

	var err error
	select {
	case err = <-ended:
		c.drain()
	case <-running.Done():
	}
	if ctx.Err() == nil {
		err = errors.Join(err, context.Cause(running))
	}
	stop(nil)
	c.drain()
	return err
}

// drain waits a little for the running requests, and admits no more.
func (c *connection) drain() {
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	idle := make(chan struct{})
	go func() {
		c.handlers.Wait()
		close(idle)
	}()
	select {
	case <-idle:
	case <-time.After(grace):
	}
}

func (c *connection) receive(ctx context.Context, frame []byte) {
	m, problem := parseMessage(frame)
	switch {
	case problem != nil:
		c.refuse(m.id, *problem)
	case m.isResponse:
	case m.id == nil:
		c.notice(m)
	case m.method == mcp.MethodInitialize:
		c.initialize(ctx, m, frame)
	case m.method == mcp.MethodPing:
		c.send(c.server.HandleMessage(ctx, frame))
	case c.phase == operating || m.method == mcp.MethodServerDiscover || m.needsNoHandshake():
		if problem := c.start(ctx, m, frame); problem != nil {
			c.refuse(m.id, *problem)
		}
	default:
		c.refuse(m.id, refusal{mcp.INVALID_REQUEST, "not initialized: send initialize, then notifications/initialized"})
	}
}

func (c *connection) initialize(ctx context.Context, m message, frame []byte) {
	if c.phase != awaitingInitialize {
		c.refuse(m.id, refusal{mcp.INVALID_REQUEST, "already initialized"})
		return
	}
	response := c.server.HandleMessage(ctx, frame)
	if _, accepted := response.(mcp.JSONRPCResponse); accepted {
		c.phase = awaitingInitialized
	}
	c.send(response)
}

func (c *connection) notice(m message) {
	if m.method == "notifications/initialized" && c.phase == awaitingInitialized {
		c.phase = operating
	}
	var params struct {
		RequestID json.RawMessage `json:"requestId"`
	}
	if m.method != "notifications/cancelled" || json.Unmarshal(m.params, &params) != nil {
		return
	}
	key, ok := idKey(params.RequestID)
	c.mu.Lock()
	defer c.mu.Unlock()
	if cancel := c.inFlight[key]; ok && cancel != nil {
		cancel()
	}
}

// start runs a request beside the reading, so that ping and cancellation are heard meanwhile.
func (c *connection) start(ctx context.Context, m message, frame []byte) *refusal {
	key, _ := idKey(m.id)
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.closed:
		return nil
	case c.inFlight[key] != nil:
		return &refusal{mcp.INVALID_REQUEST, "this id belongs to a request that is still running"}
	case len(c.inFlight) >= MaxInFlight:
		return &refusal{mcp.INTERNAL_ERROR, fmt.Sprintf("%d requests are running; wait for an answer", MaxInFlight)}
	}
	ctx, cancel := context.WithCancel(ctx)
	c.inFlight[key] = cancel
	c.handlers.Go(func() {
		defer cancel()
		response := c.server.HandleMessage(ctx, frame)
		c.mu.Lock()
		delete(c.inFlight, key)
		c.mu.Unlock()
		if ctx.Err() == nil {
			c.send(response)
		}
	})
	return nil
}

func (c *connection) refuse(id json.RawMessage, problem refusal) {
	c.send(struct {
		Version string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id"`
		Error   refusal         `json:"error"`
	}{mcp.JSONRPC_VERSION, id, problem})
}

func (c *connection) send(response mcp.JSONRPCMessage) {
	c.writing.Lock()
	defer c.writing.Unlock()
	encoder := json.NewEncoder(c.out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(response); err != nil {
		c.stop(fmt.Errorf("writing to the client: %w", err))
	}
}
