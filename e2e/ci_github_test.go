package e2e

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"mcp-review/internal/config"
	"mcp-review/internal/testkit/modelstub"
)

// ciUnsetInputs are what the runner passes for the inputs that a workflow leaves out.
func ciUnsetInputs() []string {
	var env []string
	for _, option := range config.Options() {
		if option.Input && option.Name != "token" {
			env = append(env, "INPUT_"+strings.ToUpper(option.Name)+"=")
		}
	}
	return env
}

func TestGitHubPushPublishesEverythingBeforeItFails(t *testing.T) {
	t.Parallel()
	p, api, model := newCIProject(t), startForgeAPI(t), ciReviewer(t)
	event := p.pushBug(map[string]string{"notes/a.txt": "a\n", "b.log": "b\n"})
	job := p.onGitHub(event)
	job = job.with(ciUnsetInputs()...).with(api.env(), "INPUT_API-KEY=key-from-input", "INPUT_BASE-URL="+model.URL,
		"INPUT_IGNORE=notes/\n*.log\n", "INPUT_FOCUS=security, tests", "INPUT_UPLOAD-SARIF=true", "INPUT_COMMENT=true",
		"INPUT_JSON="+filepath.Join(job.Dir, "review.json"), "INPUT_SARIF=review.sarif")
	got := job.run().exits(t, 1)

	if key := model.Requests()[0].Header.Get("Authorization"); key != "Bearer key-from-input" {
		t.Errorf("the model got the key %q", key)
	}
	ciMentions(t, got.Stdout+got.Stderr, "::error endLine=2,file=stats/mean.py,line=2,title=Division by zero::")
	summary := job.runnerFile("summary")
	if !strings.HasPrefix(summary, "## Review failed: 1 critical") {
		t.Errorf("the summary does not lead with the verdict:\n%s", summary)
	}
	project := p.server.ServerURL + "/owner/project"
	ciMentions(t, summary, project+"/blob/"+event.head+"/stats/mean.py#L2", project+"/commit/"+event.head,
		ciBugLine, "Divide by the count.", "Skipped (2)", "2 requests")
	want := map[string]string{
		"status": "complete", "exit-code": "1", "findings": "1", "critical": "1", "warnings": "0", "suggestions": "0", "open": "0", "fixed": "0",
		"base": event.before, "head": event.head, "json": "review.json", "sarif": "review.sarif", "summary": "", "codequality": "",
	}
	if outputs := job.outputs(); !maps.Equal(outputs, want) {
		t.Errorf("outputs %q\nwant    %q", outputs, want)
	}
	ciMentions(t, ciFile(t, job.Dir, "review.json"), "Division by zero")

	state := api.state()
	if len(state.uploads) != 1 || len(state.comments) != 1 || state.polls != 2 {
		t.Fatalf("%d uploads, %d polls, %d comments", len(state.uploads), state.polls, len(state.comments))
	}
	if upload := state.uploads[0]; upload.Commit != event.head || upload.Ref != "refs/heads/main" || string(upload.SARIF) != ciFile(t, job.Dir, "review.sarif") {
		t.Errorf("uploaded %s at %s:\n%s", upload.Ref, upload.Commit, upload.SARIF)
	}
	ciMentions(t, state.comments[0].on, "/commits/"+event.head+"/")

	job.with("INPUT_FAIL-ON=never").run().exits(t, 0)
	if comments := api.state().comments; len(comments) != 1 || !strings.Contains(comments[0].Body, "## Review passed") {
		t.Errorf("a rerun should update the comment: %+v", comments)
	}
}

func TestGitHubPullRequestKeepsOneCommentOfItsOwn(t *testing.T) {
	t.Parallel()
	p, api := newCIProject(t), startForgeAPI(t)
	p.feature()
	event := ciEvent{kind: "request", branch: "feature", head: p.pushBug(nil).head, base: p.tip("main"), trialMerge: p.trialMerge()}
	pasted := forgeComment{Body: "<!-- mcp-review review -->\nLooks fine.", on: "/api/v3/repos/owner/project/issues/7/comments"}
	pasted.User.Login, pasted.User.Type = "stranger", "User"
	api.change(func(s *forgeState) { s.comments = []forgeComment{pasted} })

	job := p.onGitHub(event).with(ciReviewer(t).Env()...).with(api.env(), "INPUT_UPLOAD-SARIF=true", "INPUT_COMMENT=true")
	job.run().exits(t, 1)
	job.run().exits(t, 1)
	state := api.state()
	if len(state.comments) != 2 || state.comments[0] != pasted || state.comments[1].on != pasted.on {
		t.Errorf("comments: %+v", state.comments)
	}
	if upload := state.uploads[0]; upload.Ref != "refs/pull/7/head" || upload.Commit != event.head {
		t.Errorf("uploaded %s at %s", upload.Ref, upload.Commit)
	}
}

func TestGitHubRefusalsAreExplainedAndLoseNoReport(t *testing.T) {
	t.Parallel()
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request left the job's server") }))
	t.Cleanup(elsewhere.Close)
	forbid := func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"message": "Resource not accessible by integration"}`, http.StatusForbidden)
	}
	redirect := func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
	}
	for name, c := range map[string]struct {
		kind  string
		state forgeState
		want  []string
	}{
		"push":       {"push", forgeState{intercept: forbid}, []string{"security-events: write", "contents: write"}},
		"request":    {"request", forgeState{intercept: forbid}, []string{"security-events: write", "pull-requests: write"}},
		"processing": {"push", forgeState{processing: "failed"}, []string{"a location is invalid"}},
		"redirect":   {"push", forgeState{intercept: redirect}, []string{"another server"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, api := newCIProject(t), startForgeAPI(t)
			api.change(func(s *forgeState) { *s = c.state })
			p.Git("checkout", "-q", "-b", "feature")
			event := p.pushBug(nil)
			event.kind, event.base = c.kind, event.before
			job := p.onGitHub(event).with(ciReviewer(t).Env()...).with(api.env())
			got := job.run("--upload-sarif", "--comment", "--json", "review.json").exits(t, 1)
			for _, place := range []string{got.Stdout, job.runnerFile("summary"), ciFile(t, job.Dir, "review.json")} {
				ciMentions(t, strings.Join(strings.Fields(place), " "), append(c.want, "Division by zero")...)
			}
		})
	}
}

func TestGitHubIncompleteRunClosesNoAlertAndLosesNone(t *testing.T) {
	t.Parallel()
	p, api := newCIProject(t), startForgeAPI(t)
	p.Git("checkout", "-q", "-b", "feature")
	push := p.pushBug(map[string]string{"merge.txt": strings.Repeat("<", 7) + " ours\na\n" + strings.Repeat("=", 7) + "\nb\n" + strings.Repeat(">", 7) + " theirs\n"})
	prose := modelstub.Start(t, func(modelstub.Request) modelstub.Reply { return modelstub.Reply{Text: "Looks fine to me."} })
	env := append(prose.Env(), api.env(), "INPUT_UPLOAD-SARIF=true", "INPUT_FAIL-ON=never")

	request := p.onGitHub(ciEvent{kind: "request", branch: "feature", head: push.head, base: push.before}).with(env...)
	ciMentions(t, request.run().exits(t, 3).Stdout, "SARIF was not uploaded")
	if uploads := api.state().uploads; len(uploads) != 0 {
		t.Fatalf("an incomplete review replaced the request's alerts:\n%s", uploads[0].SARIF)
	}

	if got := p.onGitHub(push).with(env...).run().exits(t, 3); strings.Contains(got.Stdout, "SARIF was not uploaded") {
		t.Fatal(got.Stdout)
	}
	ciMentions(t, string(api.state().uploads[0].SARIF), `"uri": "merge.txt"`, "Not reviewed: merge.txt, stats/mean.py")
}
