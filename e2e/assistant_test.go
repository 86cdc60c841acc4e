package e2e

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-review/host/assistant"
	"mcp-review/host/review"
	"mcp-review/internal/testkit"
	"mcp-review/internal/testkit/gitrepo"
	"mcp-review/internal/testkit/modelstub"
	"mcp-review/report"
)

var zeroDivision = modelstub.Finding{Path: "mean.py", Line: 2, Quote: "return sum(xs) / (len(xs) - 1)", Title: "Divides by zero"}

// stagedBug has one commit, and zeroDivision staged on top of it.
func stagedBug(t *testing.T) *gitrepo.Repo {
	repo := gitrepo.New(t)
	repo.Commit("Add mean", map[string]string{"mean.py": "def mean(xs):\n    return sum(xs) / len(xs)\n", "notes.txt": "notes\n"})
	repo.Write("mean.py", "def mean(xs):\n    "+zeroDivision.Quote+"\n")
	repo.Git("add", "-A")
	return repo
}

// answerTo answers a job as the provider's stand-in would.
func answerTo(reply *assistant.Reply, job review.Job, findings ...modelstub.Finding) assistant.SubmitArgs {
	answer := modelstub.Reviewer(findings...)(modelstub.Request{Schema: string(job.Schema), System: job.System, User: job.User})
	return assistant.SubmitArgs{Version: 1, RunID: reply.RunID, SourceID: reply.SourceID, JobID: job.ID, Schema: job.Schema, Answer: answer.Text}
}

func decodeReply(t *testing.T, text string) *assistant.Reply {
	t.Helper()
	var reply assistant.Reply
	if err := json.Unmarshal([]byte(text), &reply); err != nil || reply.Version != 1 || reply.Jobs == nil || reply.Report == nil {
		t.Fatalf("not a reply (%v): %.500s", err, text)
	}
	var raw struct{ Report json.RawMessage }
	_ = json.Unmarshal([]byte(text), &raw)
	testkit.Validate(t, filepath.Join(testkit.Root(), "docs", "report.schema.json"), raw.Report)
	return &reply
}

// sdkClient is the official Go SDK's client, which shares no code with the server.
type sdkClient struct {
	*sdk.ClientSession
	t *testing.T
}

func connectSDK(t *testing.T, dir string, args ...string) sdkClient {
	t.Helper()
	cmd := command(t, t.TempDir(), nil, append([]string{"mcp", "--repo", dir}, args...)...)
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: cmd}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return sdkClient{session, t}
}

func (c sdkClient) call(tool string, args any) (string, *sdk.CallToolResult) {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		c.t.Fatal(err)
	}
	return result.Content[0].(*sdk.TextContent).Text, result
}

func (c sdkClient) reply(tool string, args any) *assistant.Reply {
	c.t.Helper()
	text, result := c.call(tool, args)
	var parsed any
	if result.IsError || json.Unmarshal([]byte(text), &parsed) != nil || !reflect.DeepEqual(parsed, result.StructuredContent) {
		c.t.Fatalf("%s: an error, or text that differs from the structured content: %.500s", tool, text)
	}
	if len(text) > assistant.MaxReplyBytes {
		c.t.Errorf("%s: a reply of %d bytes", tool, len(text))
	}
	return decodeReply(c.t, text)
}

func (c sdkClient) refused(tool string, args any, want string) {
	c.t.Helper()
	if text, result := c.call(tool, args); !result.IsError || !strings.Contains(text, want) {
		c.t.Errorf("%s: want an error with %q, got %.300s", tool, want, text)
	}
}

type arguments = map[string]any

func TestAssistantReviewsThroughTheOfficialSDK(t *testing.T) {
	t.Parallel()
	repo := stagedBug(t)
	client := connectSDK(t, repo.Dir)

	tools, err := client.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"review_prepare", "review_submit", "review_report", "get_diff", "read_file", "scan_lint_config", "find_references"} {
		if !slices.ContainsFunc(tools.Tools, func(tool *sdk.Tool) bool { return tool.Name == name }) {
			t.Errorf("no tool %s", name)
		}
	}
	prompt, err := client.GetPrompt(t.Context(), &sdk.GetPromptParams{Name: "review"})
	if err != nil || !strings.Contains(prompt.Messages[0].Content.(*sdk.TextContent).Text, "review_prepare") ||
		!strings.Contains(client.InitializeResult().Instructions, "review_submit") {
		t.Errorf("no prompt or no instructions: %v", err)
	}

	client.refused("read_file", arguments{"path": "mean.py"}, "review_prepare")
	reply := client.reply("review_prepare", nil)
	if job := reply.Jobs[0]; reply.Pending != 1 || reply.Report.Status != report.Incomplete || !strings.Contains(job.System, string(job.Schema)) {
		t.Fatalf("after prepare: %+v", reply)
	}
	repo.Write("mean.py", "not staged\n")
	if text, _ := client.call("read_file", arguments{"path": "mean.py"}); !strings.Contains(text, zeroDivision.Quote) {
		t.Errorf("read_file does not show the staged text: %s", text)
	}

	reply = client.reply("review_submit", answerTo(reply, reply.Jobs[0], zeroDivision))
	if reply.Pending != 1 || reply.Jobs[0].VerdictCount != 1 || reply.Report.Status != report.Incomplete {
		t.Fatalf("after the findings: %+v", reply)
	}
	verdicts := answerTo(reply, reply.Jobs[0])
	tooFew := verdicts
	tooFew.Answer = `{"verdicts": []}`
	client.refused("review_submit", tooFew, "verdict")
	client.reply("review_submit", verdicts)

	final := client.reply("review_report", arguments{"run_id": reply.RunID})
	if r := final.Report; final.Pending != 0 || r.Status != report.Complete || len(r.Findings) != 1 || !r.Findings[0].Verified ||
		!strings.Contains(strings.Join(r.Notes, " "), "same assistant") {
		t.Errorf("final report: %+v", r)
	}
}

func TestAssistantStateRules(t *testing.T) {
	t.Parallel()
	repo := stagedBug(t)
	client := connectSDK(t, repo.Dir)
	client.refused("review_prepare", arguments{"repo": t.TempDir()}, "repo")
	old := client.reply("review_prepare", nil)
	reply := client.reply("review_prepare", nil)
	client.refused("review_report", arguments{"run_id": old.RunID}, "prepare again")
	client.refused("review_prepare", arguments{"rev": "no-such-branch"}, "no-such-branch")
	client.refused("review_prepare", arguments{"only": "speling"}, "security")

	good := answerTo(reply, reply.Jobs[0], zeroDivision)
	for want, spoil := range map[string]func(*assistant.SubmitArgs){
		"version":        func(a *assistant.SubmitArgs) { a.Version = 2 },
		"run_id":         func(a *assistant.SubmitArgs) { a.RunID = "" },
		"source_id":      func(a *assistant.SubmitArgs) { a.SourceID = "other" },
		"no job":         func(a *assistant.SubmitArgs) { a.JobID = "other" },
		"takes schema":   func(a *assistant.SubmitArgs) { a.Schema = review.VerdictsSchema },
		"cannot be used": func(a *assistant.SubmitArgs) { a.Answer = "Looks fine." },
		"256 KiB":        func(a *assistant.SubmitArgs) { a.Answer += strings.Repeat(" ", review.MaxAnswerBytes) },
	} {
		bad := good
		spoil(&bad)
		client.refused("review_submit", bad, want)
	}
	if now := client.reply("review_report", nil); !reflect.DeepEqual(now.Jobs, reply.Jobs) {
		t.Errorf("refused calls changed the jobs")
	}
	first := client.reply("review_submit", good)

	_ = client.Close()
	repo.Write("notes.txt", "an unrelated edit\n")
	client = connectSDK(t, repo.Dir)
	if again := client.reply("review_submit", good); !reflect.DeepEqual(again.Jobs, first.Jobs) {
		t.Errorf("after a restart, the same answer gave other jobs")
	}
	client.refused("review_submit", answerTo(reply, reply.Jobs[0]), "different answer")

	repo.Git("add", "-A")
	client.refused("review_submit", answerTo(first, first.Jobs[0]), "prepare again")
	client.refused("review_report", nil, "prepare again")
	client.refused("read_file", arguments{"path": "mean.py"}, "prepare again")

	repo.Commit("Change mean", nil)
	client.reply("review_prepare", arguments{"rev": "main", "only": "security, tests"})
	repo.Commit("Move on", map[string]string{"notes.txt": "more\n"})
	repo.Git("gc", "-q")
	client.refused("review_report", nil, "prepare again")
	client.reply("review_prepare", arguments{"rev": "main"})
}

func TestAssistantRunIsPrivateAndChecked(t *testing.T) {
	t.Parallel()
	repo := stagedBug(t)
	status := repo.Git("status", "--porcelain", "--ignored")
	run(t, repo.Dir, nil, "external", "prepare").exits(t, 0)
	var stored string
	_ = filepath.WalkDir(home(t), func(path string, entry fs.DirEntry, _ error) error {
		if entry.Name() == "run.json" {
			stored = path
		}
		return nil
	})
	for _, path := range []string{stored, filepath.Dir(stored)} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Fatalf("%q is missing or open to others: %v", path, err)
		}
	}
	if repo.Git("status", "--porcelain", "--ignored") != status {
		t.Error("the work tree changed")
	}
	data, _ := os.ReadFile(stored)
	for want, content := range map[string]string{
		"prepared by another build": strings.Replace(string(data), `"build":"`, `"build":"older`, 1),
		"damaged":                   string(data[:len(data)/2]),
	} {
		if err := os.WriteFile(stored, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := run(t, repo.Dir, nil, "external", "report").exits(t, 2); !strings.Contains(got.Stderr, want) || !strings.Contains(got.Stderr, "prepare again") {
			t.Errorf("want %q, got %s", want, got.Stderr)
		}
	}
	run(t, repo.Dir, nil, "external", "prepare").exits(t, 0)
}

func TestAssistantGetsALargeChangeInRepliesThatFit(t *testing.T) {
	t.Parallel()
	repo := stagedBug(t)
	const fileCount, conflicts = 12, 200
	for file := range fileCount {
		var text strings.Builder
		for line := range 300 {
			fmt.Fprintf(&text, "\tname_%d_%d = \"<a href=\\\"x\\\">\" if a < b else \"\"\n", file, line)
		}
		repo.Write(fmt.Sprintf("part%d.py", file), text.String())
	}
	repo.Write("merged.c", strings.Repeat(mergeConflict, conflicts))
	repo.Git("add", "-A")

	client := connectSDK(t, repo.Dir)
	reply := client.reply("review_prepare", nil)
	if reply.Pending <= len(reply.Jobs) {
		t.Fatalf("%d jobs of %d were handed out at once", len(reply.Jobs), reply.Pending)
	}
	var read strings.Builder
	for reply.Pending > 0 {
		read.WriteString(reply.Jobs[0].User)
		reply = client.reply("review_submit", answerTo(reply, reply.Jobs[0]))
	}
	for file := range fileCount {
		if !strings.Contains(read.String(), fmt.Sprintf("name_%d_299 ", file)) {
			t.Errorf("part%d.py was not handed out", file)
		}
	}
	if reply.Report.Status != report.Complete || !strings.Contains(strings.Join(reply.Report.Notes, " "), "skip_findings") {
		t.Errorf("status %s, notes %q", reply.Report.Status, reply.Report.Notes)
	}
	paged := 0
	for page := reply.Report.Findings; len(page) > 0; page = client.reply("review_report", arguments{"skip_findings": paged}).Report.Findings {
		paged += len(page)
	}
	full := run(t, repo.Dir, nil, "external", "report", "--output", "json").exits(t, 1).report(t)
	if paged != conflicts || len(full.Findings) != conflicts {
		t.Errorf("%d findings in pages and %d in the full report, want %d", paged, len(full.Findings), conflicts)
	}
}

func submitFromShell(t *testing.T, dir string, args assistant.SubmitArgs) result {
	t.Helper()
	data, _ := json.Marshal(args)
	cmd := command(t, dir, nil, "external", "submit")
	cmd.Stdin = strings.NewReader(string(data))
	return start(t, cmd)()
}

func TestExternalSharesTheRunWithTheServer(t *testing.T) {
	t.Parallel()
	repo := stagedBug(t)
	client := connectSDK(t, repo.Dir)
	reply := client.reply("review_prepare", nil)
	run(t, repo.Dir, nil, "external", "report").exits(t, 3)
	if got := run(t, repo.Dir, nil, "external", "call", "read_file", `{"path":"mean.py"}`).exits(t, 0); !json.Valid([]byte(got.Stdout)) || !strings.Contains(got.Stdout, "len(xs) - 1") {
		t.Errorf("call printed %s", got.Stdout)
	}
	submitFromShell(t, repo.Dir, assistant.SubmitArgs{Version: 1}).exits(t, 2)

	next := decodeReply(t, submitFromShell(t, repo.Dir, answerTo(reply, reply.Jobs[0], zeroDivision)).exits(t, 0).Stdout)
	if seen := client.reply("review_report", nil); !reflect.DeepEqual(seen.Jobs, next.Jobs) {
		t.Errorf("the server does not see the shell's answer")
	}
	client.reply("review_submit", answerTo(next, next.Jobs[0]))

	if final := decodeReply(t, run(t, repo.Dir, nil, "external", "report", reply.RunID).exits(t, 1).Stdout); final.Report.Status != report.Complete {
		t.Errorf("status %s", final.Report.Status)
	}
	sarif := filepath.Join(t.TempDir(), "out.sarif")
	shown := run(t, repo.Dir, nil, "external", "report", "--output", "markdown", "--sarif", sarif, "--fail-on", "never").exits(t, 0)
	if written, _ := os.ReadFile(sarif); !strings.Contains(shown.Stdout, zeroDivision.Title) || !strings.Contains(string(written), "mean.py") {
		t.Errorf("markdown %s\nSARIF %s", shown.Stdout, written)
	}
}

func TestProviderAndAssistantAgree(t *testing.T) {
	t.Parallel()
	repo := stagedBug(t)
	repo.Commit("Change mean", map[string]string{"broken.c": mergeConflict})
	misplaced := zeroDivision
	misplaced.Line = 40
	findings := []modelstub.Finding{misplaced, {Severity: "suggestion", Category: "docs", Path: "mean.py", Line: 1, Quote: "def mean(xs):"}}

	stub := modelstub.Start(t, modelstub.Reviewer(findings...))
	want := run(t, repo.Dir, stub.Env(), "HEAD", "--output", "json").exits(t, 1).report(t)

	reply := decodeReply(t, run(t, repo.Dir, nil, "external", "prepare", "HEAD").Stdout)
	for i := 0; reply.Pending > 0; i++ {
		if job, asked := reply.Jobs[0], stub.Requests()[i]; job.User != asked.User || !strings.Contains(asked.System, job.System) {
			t.Errorf("job %s is not what the provider was asked", job.ID)
		}
		reply = decodeReply(t, submitFromShell(t, repo.Dir, answerTo(reply, reply.Jobs[0], findings...)).Stdout)
	}
	if got := reply.Report; len(want.Findings) != 3 || !reflect.DeepEqual(got.Findings, want.Findings) || !reflect.DeepEqual(got.Files, want.Files) {
		t.Errorf("assistant %+v\nprovider %+v", got, want)
	}
}
