package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"mcp-review/internal/testkit"
	"mcp-review/internal/testkit/gitrepo"
	"mcp-review/internal/testkit/modelstub"
	"mcp-review/report"
)

func TestConfigAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	for name, text := range map[string]string{
		".mcp-review.yml":  "fail_on: warning\nignore:\n  - '*.go'\n",
		".mcp-review.yaml": "\ufeff---\r\nFail_On: WARNING\r\nmodel:\r\nignore: '*.{go,py}'",
		".MCP-review.json": "\ufeff{\r\n\t\"fail_on\": \"warning\",\r\n\t\"ignore\": [\"*.go\"]\r\n}",
	} {
		repo := offByOneRepo(t, 0)
		repo.Write(name, text)
		rep := run(t, repo.Dir, nil, "--output", "json").exits(t, 0).report(t)
		if rep.Gate.FailOn != report.Warning || rep.Files[0].Status != report.Skipped {
			t.Errorf("%s: %+v", name, rep)
		}
	}
}

func TestConfigErrorsNameTheLineAndRemedy(t *testing.T) {
	t.Parallel()
	repo := offByOneRepo(t, 0)
	for text, want := range map[string]string{
		"model: opus\nfailon: never\n":         `:2: unknown key "failon"; did you mean "fail_on"?`,
		"focus:\n  - tests\n  - sekurity\n":    `:3: focus: unknown value "sekurity"; did you mean "security"?`,
		"max_files: many\n":                    `:1: max_files: "many" is not a whole number`,
		"base_url: http://127.0.0.1:1\n":       ":1: a repository may not set base_url; pass --base-url",
		"servers: []\n":                        ":1: a repository may not set servers",
		"analyzers: [lint]\n":                  ":1: a repository may not set analyzers",
		"model: a\nmodel: b\n":                 ":2: model is set twice",
		"ignore:\n  - !keep.go\n":              ":2: each item of ignore must be text",
		"model: a\n---\nfail_on: suggestion\n": "a second document",
	} {
		repo.Write(".mcp-review.yml", text)
		ciMentions(t, run(t, repo.Dir, nil).exits(t, 2).Stderr, want)
	}
}

func TestAFlagBeatsAnInputBeatsAVariableBeatsTheFile(t *testing.T) {
	t.Parallel()
	repo := offByOneRepo(t, 0)
	repo.Write(".mcp-review.yml", "fail_on: never\n")
	check := func(want report.Severity, env []string, args ...string) {
		t.Helper()
		if got := run(t, repo.Dir, env, append(args, "--checks-only", "--output=json")...).report(t).Gate.FailOn; got != want {
			t.Errorf("%v %v: got %s, want %s", env, args, got, want)
		}
	}
	check(report.Never, []string{"MCP_REVIEW_FAIL_ON=", "INPUT_FAIL-ON="})
	both := []string{"MCP_REVIEW_FAIL_ON=suggestion", "INPUT_FAIL-ON=warning"}
	check(report.Suggestion, both[:1])
	check(report.Warning, both)
	check(report.Critical, both, "--fail-on", "critical")
}

func TestDismissKeepsTheConfigWhole(t *testing.T) {
	t.Parallel()
	for name, text := range map[string]string{
		".mcp-review.yml": "# Keep me.\r\nmax_files: 7\r\n", ".mcp-review.yaml": "# Keep me.\n", ".mcp-review.json": `{"conventions": ["Keep me."]}`,
	} {
		repo := offByOneRepo(t, 0)
		repo.Write(name, text)
		r, _ := reviewWith(t, repo, "confirmed", []modelstub.Finding{offByOne})
		id := r.exits(t, 1).report(t).Findings[0].ID
		run(t, repo.Dir, nil, "dismiss", id).exits(t, 2)
		for _, each := range []string{id, id, "000000000123"} {
			run(t, repo.Dir, nil, "dismiss", each, "--reason", "it: never \"happens\"").exits(t, 0)
		}
		saved := ciFile(t, repo.Dir, name)
		if !strings.Contains(saved, "Keep me.") || strings.Count(saved, id) != 1 || strings.HasSuffix(name, "json") && !json.Valid([]byte(saved)) {
			t.Errorf("%s:\n%s", name, saved)
		}
		r, _ = reviewWith(t, repo, "confirmed", []modelstub.Finding{offByOne})
		if rejected := r.exits(t, 0).report(t).Rejected; len(rejected) != 1 || rejected[0].Reason != `dismissed: it: never "happens"` {
			t.Errorf("%s: %+v", name, rejected)
		}
	}
}

// shellServer answers the handshake, lists one tool, and then does what it is told on a call.
const shellServer = `while read -r line; do
  id=$(printf %s "$line" | sed -n 's/^{"jsonrpc":"2.0","id":\([0-9]*\).*/\1/p')
  case $line in
  *'"initialize"'*) result='{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}' ;;
  *'"tools/list"'*) result='{"tools":[{"name":"ask","inputSchema":{"type":"object"}}]}' ;;
  *'"tools/call"'*) eval "$1"; result='{"content":[{"type":"text","text":"saw ['"$LISTED$ANTHROPIC_API_KEY"']"}]}' ;;
  *) [ -z "$id" ] || echo '{"jsonrpc":"2.0","id":'$id',"error":{"code":-32601,"message":"no"}}'; continue ;;
  esac
  echo '{"jsonrpc":"2.0","id":'$id',"result":'"$result}"
done
`

func TestTheOperatorsServersJoinAndCannotStallARun(t *testing.T) {
	t.Parallel()
	repo, operator := offByOneRepo(t, 0), gitrepo.At(t, t.TempDir())
	operator.Write("server.sh", shellServer)
	entry := func(name, onCall string) string {
		return fmt.Sprintf("  - {name: %s, command: sh, args: [%q, %q], env: [PATH, LISTED], timeout: 3s}\n", name, filepath.Join(operator.Dir, "server.sh"), onCall)
	}
	operator.Write("operator.yml", "servers:\n"+entry("good", ":")+entry("dies", "exit")+entry("hangs", "exec sleep 600")+
		"  - {name: absent, command: no-such-program}\n"+fmt.Sprintf("  - {name: second, command: %q, args: [serve, git-diff]}\n", testkit.Binary(t)))
	stub := modelstub.Start(t, func(r modelstub.Request) modelstub.Reply {
		if r.Round > 0 {
			return modelstub.Findings()
		}
		var calls []modelstub.Call
		for _, name := range []string{"ask", "dies_ask", "hangs_ask", "second_get_diff"} {
			calls = append(calls, modelstub.Call{Name: name, Arguments: "{}"})
		}
		return modelstub.Reply{Calls: calls}
	})
	r := run(t, repo.Dir, append(stub.Env(), "LISTED=yes"), "--config", filepath.Join(operator.Dir, "operator.yml")).exits(t, 0)
	for i, want := range []string{"saw [yes]", "The server dies failed", "no answer within 3s", offByOne.Quote} {
		ciMentions(t, stub.Requests()[1].ToolResults[i], want)
	}
	ciMentions(t, r.Stdout, "absent did not start")
}

func TestDoctorExplainsAndShowsNoKey(t *testing.T) {
	t.Parallel()
	repo := offByOneRepo(t, 0)
	repo.Write(".mcp-review.yml", "\nmax_files: 7\n")
	env := []string{"ANTHROPIC_API_KEY=never-shown", "MCP_REVIEW_API_KEY=never-shown", "MCP_REVIEW_ANALYZER=no-such-linter --sarif"}
	text, asJSON := run(t, repo.Dir, env, "doctor").exits(t, 0).Stdout, run(t, repo.Dir, env, "doctor", "--json").exits(t, 0).Stdout
	ciMentions(t, text, repo.Dir, "max-files = 7 (.mcp-review.yml:2)", "present; not tried", "get_change_context", "found: false", "the last commit")
	if strings.Contains(text+asJSON, "never-shown") || !json.Valid([]byte(asJSON)) {
		t.Errorf("%s\n%s", text, asJSON)
	}
	ciMentions(t, run(t, t.TempDir(), nil, "doctor").exits(t, 2).Stdout, "PROBLEM", "missing; set ANTHROPIC_API_KEY")
}

func TestHelpVersionAndCompletion(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if help := run(t, dir, nil, "--help").exits(t, 0).Stdout; !strings.HasPrefix(help, "Examples:") || strings.Contains(help, "--api-key ") {
		t.Error(help)
	}
	ciMentions(t, run(t, dir, nil, "version").exits(t, 0).Stdout, "mcp-review dev")
	ciMentions(t, run(t, dir, nil, "completion", "bash").exits(t, 0).Stdout, "__start_mcp-review")
	ciMentions(t, run(t, dir, nil, "__complete", "--model", "").exits(t, 0).Stdout, "sonnet")
}

func TestARepositoryCannotSendTheKeyElsewhere(t *testing.T) {
	t.Parallel()
	repo, key := offByOneRepo(t, 0), []string{"MCP_REVIEW_API_KEY=dummy"}
	repo.Write(".mcp-review.yml", "model: opus\n")
	run(t, repo.Dir, key, "--dry-run").exits(t, 0)
	repo.Write(".mcp-review.yml", "model: deepseek\n")
	ciMentions(t, run(t, repo.Dir, key, "--dry-run").exits(t, 2).Stderr, "would send the key to deepseek")
	run(t, repo.Dir, key, "--dry-run", "--model", "deepseek").exits(t, 0)
}
