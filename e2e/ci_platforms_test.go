package e2e

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcp-review/internal/testkit/gitrepo"
	"mcp-review/internal/testkit/modelstub"
)

const (
	ciJobToken = "job-token-for-tests"
	ciNoCommit = "0000000000000000000000000000000000000000"
	ciBugLine  = "return total / 0"
)

// ciProject is a repository on a loopback server, with a few commits on main.
type ciProject struct {
	*gitrepo.Repo
	t      *testing.T
	server *gitrepo.Server
}

func newCIProject(t *testing.T) *ciProject {
	t.Helper()
	p := &ciProject{Repo: gitrepo.New(t), t: t}
	p.server = gitrepo.Serve(t, p.Repo, ciJobToken)
	p.add("README.md")
	p.add("lib/old.txt")
	return p
}

// add commits one new file and returns the commit.
func (p *ciProject) add(path string) string {
	return p.Commit("Add "+path, map[string]string{path: "This is " + path + ".\n"})
}

func (p *ciProject) tip(rev string) string { return p.Git("rev-parse", rev) }

// pushBug commits a bug, with any other files, and returns the push.
func (p *ciProject) pushBug(others map[string]string) ciEvent {
	before := p.tip("HEAD")
	p.Write("stats/mean.py", "def mean(total):\n    "+ciBugLine+"\n")
	return ciEvent{kind: "push", branch: p.Git("branch", "--show-current"), before: before, head: p.Commit("Add the mean", others)}
}

func ciReviewer(t *testing.T) *modelstub.Server {
	return modelstub.Start(t, modelstub.Reviewer(modelstub.Finding{
		Path: "stats/mean.py", Line: 2, Quote: ciBugLine, Title: "Division by zero", Fix: "Divide by the count.",
	}))
}

// ciEvent is an event in terms that both platforms can express.
type ciEvent struct {
	kind         string // push, tag, delete, request, queue, manual or schedule
	branch       string
	before, head string
	forced, fork bool
	pushed       []string
	tagObject    string
	// base is the target's commit that a request or queue names, and trialMerge what the job checks out.
	base, trialMerge string
}

// ciJob is a checkout and the variables of the job that made it.
type ciJob struct {
	*gitrepo.Repo
	t   *testing.T
	env []string
	// runnerDir holds the event file, and the summary and outputs that the job writes.
	runnerDir string
}

var ciPlatforms = map[string]func(*ciProject, ciEvent, ...string) *ciJob{
	"GitHub": (*ciProject).onGitHub,
	"GitLab": (*ciProject).onGitLab,
}

func (p *ciProject) checkOut(e ciEvent, fetchArgs []string) *ciJob {
	return &ciJob{Repo: p.server.Checkout(p.t, cmp.Or(e.trialMerge, e.head), fetchArgs...), t: p.t, runnerDir: p.t.TempDir()}
}

func (p *ciProject) onGitHub(e ciEvent, fetchArgs ...string) *ciJob {
	type object = map[string]any
	side := func(ref, sha, repo string) object {
		return object{"ref": ref, "sha": sha, "repo": object{"full_name": repo}}
	}
	commits := []object{}
	for _, id := range e.pushed {
		commits = append(commits, object{"id": id})
	}
	name, ref := "push", "refs/heads/"+e.branch
	payload := object{
		"before": cmp.Or(e.before, ciNoCommit), "after": cmp.Or(e.tagObject, e.head), "forced": e.forced,
		"commits": commits, "head_commit": object{"id": e.head},
	}
	switch e.kind {
	case "tag":
		ref = "refs/tags/v1"
	case "delete":
		payload["deleted"], payload["after"], payload["head_commit"] = true, ciNoCommit, nil
	case "request":
		source := "owner/project"
		if e.fork {
			source = "stranger/project"
		}
		name, ref = "pull_request", "refs/pull/7/merge"
		payload = object{"pull_request": object{"number": 7, "head": side(e.branch, e.head, source), "base": side("main", e.base, "owner/project")}}
	case "queue":
		name, ref = "merge_group", "refs/heads/gh-readonly-queue/main/pr-7"
		payload = object{"merge_group": object{"head_sha": e.head, "base_sha": e.base, "base_ref": "refs/heads/main"}}
	case "manual":
		name, payload = "workflow_dispatch", object{}
	case "schedule":
		name, payload = "schedule", object{}
	}
	if e.kind != "schedule" {
		payload["ref"], payload["repository"] = ref, object{"default_branch": "main"}
	}
	job := p.checkOut(e, fetchArgs)
	data, err := json.Marshal(payload)
	if err != nil {
		p.t.Fatal(err)
	}
	runner := gitrepo.At(p.t, job.runnerDir)
	runner.Write("event.json", string(data))
	runner.Write("summary", "")
	runner.Write("output", "")
	return job.with(
		"CI=true", "GITHUB_ACTIONS=true", "GITHUB_JOB=review", "GITHUB_ACTOR=someone", "GITHUB_EVENT_NAME="+name,
		"GITHUB_REF="+ref, "GITHUB_SHA="+cmp.Or(e.trialMerge, e.head), "GITHUB_WORKSPACE="+job.Dir,
		"GITHUB_SERVER_URL="+p.server.ServerURL, "GITHUB_REPOSITORY=owner/project", "INPUT_TOKEN="+ciJobToken,
		"GITHUB_EVENT_PATH="+filepath.Join(job.runnerDir, "event.json"),
		"GITHUB_STEP_SUMMARY="+filepath.Join(job.runnerDir, "summary"),
		"GITHUB_OUTPUT="+filepath.Join(job.runnerDir, "output"),
	)
}

func (p *ciProject) onGitLab(e ciEvent, fetchArgs ...string) *ciJob {
	project := p.server.ServerURL + "/owner/project"
	job := p.checkOut(e, fetchArgs)
	job = job.with(
		"CI=true", "GITLAB_CI=true", "CI_DEFAULT_BRANCH=main", "CI_PROJECT_DIR="+job.Dir, "CI_JOB_TOKEN="+ciJobToken,
		"CI_SERVER_URL="+p.server.ServerURL, "CI_PROJECT_URL="+project,
		"CI_COMMIT_SHA="+cmp.Or(e.trialMerge, e.head), "CI_COMMIT_BEFORE_SHA="+cmp.Or(e.before, ciNoCommit),
	)
	switch e.kind {
	case "tag":
		return job.with("CI_PIPELINE_SOURCE=push", "CI_COMMIT_TAG=v1")
	case "request", "queue":
		requestType, sourceTip := "detached", ""
		if e.kind == "queue" {
			requestType, sourceTip = "merge_train", e.head
		} else if e.trialMerge != "" {
			requestType, sourceTip = "merged_result", e.head
		}
		if e.fork {
			job = job.with("CI_PROJECT_URL=" + p.server.ServerURL + "/stranger/project")
		}
		return job.with("CI_PIPELINE_SOURCE=merge_request_event", "CI_MERGE_REQUEST_EVENT_TYPE="+requestType,
			"CI_MERGE_REQUEST_PROJECT_URL="+project, "CI_MERGE_REQUEST_DIFF_BASE_SHA="+e.base,
			"CI_MERGE_REQUEST_SOURCE_BRANCH_NAME="+e.branch, "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA="+sourceTip,
			"CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main")
	case "manual":
		return job.with("CI_PIPELINE_SOURCE=web", "CI_COMMIT_BRANCH="+e.branch)
	}
	return job.with("CI_PIPELINE_SOURCE="+e.kind, "CI_COMMIT_BRANCH="+e.branch)
}

// with returns the job with more variables. A later one wins.
func (j *ciJob) with(env ...string) *ciJob {
	changed := *j
	changed.env = append(append([]string{}, j.env...), env...)
	return &changed
}

func (j *ciJob) run(args ...string) result {
	j.t.Helper()
	return run(j.t, j.Dir, j.env, args...)
}

func (j *ciJob) runnerFile(name string) string {
	j.t.Helper()
	return ciFile(j.t, j.runnerDir, name)
}

// outputs reads GITHUB_OUTPUT as the runner does.
func (j *ciJob) outputs() map[string]string {
	outputs := map[string]string{}
	for rest := j.runnerFile("output"); rest != ""; {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		if name, delimiter, long := strings.Cut(line, "<<"); long && !strings.Contains(name, "=") {
			outputs[name], rest, _ = strings.Cut(rest, "\n"+delimiter+"\n")
			continue
		}
		name, value, _ := strings.Cut(line, "=")
		outputs[name] = value
	}
	return outputs
}

func ciFile(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func ciMentions(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text[:min(len(text), 4000)])
		}
	}
}
