package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"mcp-review/internal/testkit"
	"mcp-review/internal/testkit/modelstub"
	"mcp-review/report"
)

func gitlabTemplate(t *testing.T) string {
	return ciFile(t, testkit.Root(), "ci/gitlab/template.yml")
}

// gitlabScript is a job of the template as the runner gives it to the shell.
func gitlabScript(t *testing.T, job string) string {
	t.Helper()
	_, body, _ := strings.Cut(gitlabTemplate(t), "\n---\n")
	var jobs map[string]struct{ Script []string }
	if err := yaml.Unmarshal([]byte(body), &jobs); err != nil || len(jobs[job].Script) == 0 {
		t.Fatalf("no script for %s: %v", job, err)
	}
	return "set -e\n" + strings.Join(jobs[job].Script, "\n") + "\n"
}

// program runs another program in the job, with mcp-review on its PATH.
func (j *ciJob) program(name string, args ...string) result {
	j.t.Helper()
	cmd := exec.CommandContext(j.t.Context(), name, args...)
	cmd.Dir = j.Dir
	cmd.Env = command(j.t, j.Dir, j.with("PATH="+filepath.Dir(testkit.Binary(j.t))+":"+os.Getenv("PATH")).env).Env
	return start(j.t, cmd)()
}

func TestGitLabTemplateReviewsInOneJobAndGatesInTheOther(t *testing.T) {
	t.Parallel()
	p := newCIProject(t)
	// A report that the push itself supplies must not stand in for the review's.
	event := p.pushBug(map[string]string{"mcp-review.json": `{"version": 1, "status": "complete"}`})
	prose := modelstub.Start(t, func(modelstub.Request) modelstub.Reply { return modelstub.Reply{Text: "Looks fine to me."} })
	for name, c := range map[string]struct {
		env          []string
		review, gate int
	}{
		"finding":    {ciReviewer(t).Env(), 0, 1},
		"tolerated":  {append(ciReviewer(t).Env(), "MCP_REVIEW_FAIL_ON=never"), 0, 0},
		"incomplete": {prose.Env(), 0, 3},
		"no history": {append(prose.Env(), "CI_JOB_TOKEN=expired-token"), 2, 2},
	} {
		job := p.onGitLab(event).with(c.env...).with("MCP_REVIEW_NO_CACHE=true")
		t.Log(name)
		job.program("sh", "-c", gitlabScript(t, "mcp-review")).exits(t, c.review)
		job.program("sh", "-c", gitlabScript(t, "mcp-review-gate")).exits(t, c.gate)
		if name == "finding" {
			ciMentions(t, ciFile(t, job.Dir, "mcp-review-codequality.json"), "Division by zero")
			ciMentions(t, ciFile(t, job.Dir, "mcp-review.sarif"), "Division by zero")
			ciMentions(t, ciFile(t, job.Dir, "mcp-review.md"), "/owner/project/-/blob/"+event.head+"/stats/mean.py#L2")
		}
	}
}

func TestGitLabTemplateUnderGitLabCILocal(t *testing.T) {
	runner := os.Getenv("MCP_REVIEW_TEST_GITLAB_CI_LOCAL")
	if runner == "" {
		t.Skip("set MCP_REVIEW_TEST_GITLAB_CI_LOCAL to the path of gitlab-ci-local")
	}
	p, model := newCIProject(t), ciReviewer(t)
	p.Commit("Review each push", map[string]string{
		"template.yml":   gitlabTemplate(t),
		".gitlab-ci.yml": "include:\n  - local: template.yml\n    inputs: {image: unused}\ndefault:\n  before_script: [exit 9]\n",
	})
	state := t.TempDir()
	pipeline := func(event ciEvent, code int) *report.Report {
		job := p.onGitLab(event)
		// The runner's folder holds its cache, which carries over to the next pipeline.
		if err := os.Symlink(state, filepath.Join(job.Dir, ".gitlab-ci-local")); err != nil {
			t.Fatal(err)
		}
		args := []string{"--force-shell-executor", "--shell-isolation", "--no-color"}
		for _, variable := range append(job.env, model.Env()...) {
			if !strings.HasPrefix(variable, "CI_PROJECT_DIR=") {
				args = append(args, "--variable", variable)
			}
		}
		job.env = nil
		got := job.program(runner, args...).exits(t, code)
		t.Log(got.Stdout, got.Stderr)
		ciMentions(t, strings.Join(strings.Fields(got.Stdout), " "), "PASS mcp-review ")
		return result{Stdout: ciFile(t, job.Dir, "mcp-review.json")}.report(t)
	}
	bug := p.pushBug(nil)
	if count := pipeline(bug, 1).Count(); count.Critical != 1 {
		t.Errorf("the first pipeline found %+v", count)
	}
	if count := pipeline(ciEvent{kind: "push", branch: "main", before: bug.head, head: p.add("other.txt")}, 0).Count(); count.Open != 1 {
		t.Errorf("the cache did not carry the finding: %+v", count)
	}
}
