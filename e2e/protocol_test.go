package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// rawClient writes frames as they are given.
type rawClient struct {
	t   *testing.T
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

type rawResponse struct {
	ID     json.RawMessage
	Result json.RawMessage
	Error  struct{ Code int }
}

func connectRaw(t *testing.T, dir string, args ...string) *rawClient {
	t.Helper()
	cmd := command(t, dir, nil, append([]string{"mcp"}, args...)...)
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	return &rawClient{t, cmd, in, bufio.NewReader(out)}
}

func (c *rawClient) send(frame string) { _, _ = io.WriteString(c.in, frame+"\n") }

// expect reads the next response. A code of 0 stands for success.
func (c *rawClient) expect(id string, code int) string {
	c.t.Helper()
	line, err := c.out.ReadBytes('\n')
	var response rawResponse
	if err != nil || json.Unmarshal(line, &response) != nil || string(response.ID) != id || response.Error.Code != code {
		c.t.Fatalf("want id %s and code %d, got %.300s (%v)", id, code, line, err)
	}
	return string(response.Result)
}

// ends fails unless the server exits with the code and nothing more to say.
func (c *rawClient) ends(code int) {
	c.t.Helper()
	rest, _ := io.ReadAll(c.out)
	if _ = c.cmd.Wait(); len(rest) > 0 || c.cmd.ProcessState.ExitCode() != code {
		c.t.Errorf("exit %d, want %d, after %.300s", c.cmd.ProcessState.ExitCode(), code, rest)
	}
}

func requestFrame(id, method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"method":%q,"params":%s}`, id, method, params)
}

const (
	initializeParams = `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"raw","version":"1"}}`
	initializedFrame = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	prepareParams    = `{"name":"review_prepare"}`
	reportParams     = `{"name":"review_report"}`
	invalidRequest   = -32600
)

func (c *rawClient) handshake() *rawClient {
	c.send(requestFrame("0", "initialize", initializeParams))
	c.expect("0", 0)
	c.send(initializedFrame)
	return c
}

func TestProtocolRefusesToolsUntilInitialized(t *testing.T) {
	t.Parallel()
	c := connectRaw(t, stagedBug(t).Dir)
	c.send(initializedFrame)
	c.send(requestFrame("1", "tools/call", prepareParams))
	c.expect("1", invalidRequest)
	c.send(requestFrame("2", "ping", "{}"))
	c.expect("2", 0)
	c.send(requestFrame("3", "initialize", initializeParams))
	if result := c.expect("3", 0); !strings.Contains(result, `"protocolVersion":"2025-11-25"`) {
		t.Errorf("initialize gave %s", result)
	}
	c.send(requestFrame("4", "tools/list", "{}"))
	c.expect("4", invalidRequest)
	c.send(initializedFrame)
	c.send(requestFrame("5", "tools/call", prepareParams))
	if result := c.expect("5", 0); !strings.Contains(result, "structuredContent") {
		t.Errorf("prepare gave %s", result)
	}
	_ = c.in.Close()
	c.ends(0)
}

func TestProtocolServesTheRevisionWithNoHandshake(t *testing.T) {
	t.Parallel()
	c := connectRaw(t, stagedBug(t).Dir)
	meta := `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
	c.send(requestFrame("1", "server/discover", "{"+meta+"}"))
	c.expect("1", 0)
	c.send(requestFrame("2", "tools/call", `{"name":"review_prepare",`+meta+"}"))
	if result := c.expect("2", 0); !strings.Contains(result, `"resultType":"complete"`) || !strings.Contains(result, "structuredContent") {
		t.Errorf("prepare gave %s", result)
	}
	c.send(requestFrame("3", "tools/list", "{"+strings.Replace(meta, "2026-07-28", "2099-01-01", 1)+"}"))
	c.expect("3", -32022)
	c.send(requestFrame("4", "tools/call", prepareParams))
	c.expect("4", invalidRequest)
}

func TestProtocolIDsAndMalformedFrames(t *testing.T) {
	t.Parallel()
	c := connectRaw(t, stagedBug(t).Dir).handshake()
	for _, id := range []string{"null", "1.5", "1e2", "true", "{}", "9223372036854775808"} {
		c.send(requestFrame(id, "ping", "{}"))
		c.expect("null", invalidRequest)
	}
	c.send("[" + requestFrame("1", "ping", "{}") + "]")
	c.expect("null", invalidRequest)
	c.send(`{"jsonrpc":"2.0",`)
	c.expect("null", -32700)
	c.send(`{"jsonrpc":"1.0","id":1,"method":"ping"}`)
	c.expect("1", invalidRequest)
	c.send(requestFrame("1", "no/such", "{}"))
	c.expect("1", -32601)
	for _, id := range []string{`""`, `"7"`, "7", "9007199254740991", "9223372036854775807", "-9223372036854775808"} {
		c.send(requestFrame(id, "prompts/list", "{}") + "\r")
		c.expect(id, 0)
	}
}

func TestProtocolFrameLimit(t *testing.T) {
	t.Parallel()
	c := connectRaw(t, stagedBug(t).Dir).handshake()
	ping := requestFrame("1", "ping", "{}")
	largest := ping + strings.Repeat(" ", 16<<20-len(ping))
	c.send(largest)
	c.expect("1", 0)
	c.send(largest + " ")
	c.expect("null", invalidRequest)
	c.ends(2)
}

// heldAnalyzer is a command that stalls a prepare while the returned file exists.
func heldAnalyzer(t *testing.T) (command, hold string, awaitStart func()) {
	hold, started := filepath.Join(t.TempDir(), "hold"), filepath.Join(t.TempDir(), "started")
	command = fmt.Sprintf(`while [ -e %q ]; do touch %q; sleep 0.05; done; echo '{"version":"2.1.0","runs":[]}'`, hold, started)
	return command, hold, func() {
		for _, err := os.Stat(started); err != nil; _, err = os.Stat(started) {
			time.Sleep(10 * time.Millisecond)
		}
	}
}

func TestProtocolBusyAndCancellation(t *testing.T) {
	t.Parallel()
	repo := stagedBug(t)
	analyzer, hold, awaitStart := heldAnalyzer(t)
	c := connectRaw(t, repo.Dir, "--analyzer", analyzer).handshake()
	c.send(requestFrame("1", "tools/call", prepareParams))
	c.expect("1", 0)
	c.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
	finished := decodeReply(t, run(t, repo.Dir, nil, "external", "report").Stdout)

	if err := os.WriteFile(hold, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	c.send(requestFrame(`"slow"`, "tools/call", prepareParams))
	awaitStart()
	c.send(requestFrame("2", "ping", "{}"))
	c.expect("2", 0)
	c.send(requestFrame("3", "tools/call", reportParams))
	if result := c.expect("3", 0); !strings.Contains(result, "busy") || !strings.Contains(result, `"isError":true`) {
		t.Errorf("a concurrent operation gave %s", result)
	}
	if other := run(t, repo.Dir, nil, "external", "prepare").exits(t, 2); !strings.Contains(other.Stderr, "busy") {
		t.Errorf("another process said %s", other.Stderr)
	}

	// From here on, a response to "slow" would fail an expect, or ends.
	c.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"slow"}}`)
	result := "busy:"
	for strings.Contains(result, "busy:") {
		c.send(requestFrame("4", "tools/call", reportParams))
		result = c.expect("4", 0)
	}
	if !strings.Contains(result, finished.RunID) {
		t.Errorf("the finished run is gone: %.300s", result)
	}
	_ = c.in.Close()
	c.ends(0)
}

func TestProtocolEndOfInputStopsARunningOperation(t *testing.T) {
	t.Parallel()
	analyzer, hold, awaitStart := heldAnalyzer(t)
	if err := os.WriteFile(hold, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	c := connectRaw(t, stagedBug(t).Dir, "--analyzer", analyzer).handshake()
	c.send(requestFrame("1", "tools/call", prepareParams))
	awaitStart()
	_ = c.in.Close()
	c.ends(0)
}
