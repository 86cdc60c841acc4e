// Package host is the MCP client. It starts servers, lists their tools, routes calls and caches results.
package host

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Tool is a tool as a model is offered it.
type Tool struct {
	Name, Description string
	Schema            json.RawMessage
	// Server names the server that provides it.
	Server string
}

// Host holds the connections of one run. It is safe for concurrent use.
type Host struct {
	connections []*connection
	tools       []Tool
	routes      map[string]route
	failures    []error

	mu      sync.Mutex
	results map[string]func() Result
}

type route struct {
	to *connection
	// name is the server's own name for the tool.
	name string
}

// Start connects to the servers side by side. One that fails is left out and listed in Failures.
func Start(ctx context.Context, servers []Server) *Host {
	connections := make([]*connection, len(servers))
	errs := make([]error, len(servers))
	var wg sync.WaitGroup
	for i, s := range servers {
		wg.Go(func() { connections[i], errs[i] = connect(ctx, s) })
	}
	wg.Wait()

	h := &Host{routes: map[string]route{}, results: map[string]func() Result{}}
	for i, c := range connections {
		if errs[i] != nil {
			h.failures = append(h.failures, fmt.Errorf("the tool server %s did not start: %w", servers[i].Name, errs[i]))
			continue
		}
		h.connections = append(h.connections, c)
		for _, t := range c.tools {
			r := route{c, t.Name}
			t.Name = h.freeName(t)
			h.routes[t.Name] = r
			h.tools = append(h.tools, t)
		}
	}
	return h
}

// maxToolName is the shortest limit among the providers.
const maxToolName = 64

// freeName makes a name that providers accept and no earlier server has taken.
func (h *Host) freeName(t Tool) string {
	for name, attempt := t.Name, 1; ; attempt++ {
		name = strings.Map(func(r rune) rune {
			if r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
				return r
			}
			return '_'
		}, name)
		name = name[:min(len(name), maxToolName)]
		if _, taken := h.routes[name]; !taken {
			return name
		}
		if name = t.Server + "_" + t.Name; attempt > 1 {
			name = fmt.Sprintf("tool%d_%s", attempt, t.Name)
		}
	}
}

// Tools lists every tool, in an order that is the same in every run.
func (h *Host) Tools() []Tool { return slices.Clone(h.tools) }

// Failures says which servers did not start.
func (h *Host) Failures() []error { return h.failures }

// Close stops the servers.
func (h *Host) Close() {
	var wg sync.WaitGroup
	for _, c := range h.connections {
		wg.Go(c.close)
	}
	wg.Wait()
}
