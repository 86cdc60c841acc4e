package e2e

import (
	"compress/gzip"
	"fmt"
	"io/fs"
	"mcp-review/internal/testkit/gitrepo"
	"mcp-review/internal/testkit/modelstub"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	maxCompressedImageBytes = 25_000_000
	// runnerUser owns the checkout, as on a hosted runner, when the tests may choose.
	runnerUser = 1001
)

// containerImage is what ci/container-test built. Without it these tests are skipped.
func containerImage(t *testing.T) string {
	t.Helper()
	image := os.Getenv("MCP_REVIEW_TEST_IMAGE")
	if image == "" {
		t.Skip("run ci/container-test")
	}
	return image
}

// dockerRun runs a container on the host's network, where the loopback servers are.
func dockerRun(t *testing.T, stdin string, env []string, args ...string) result {
	t.Helper()
	all := []string{"run", "--rm", "--interactive", "--pull=never", "--network=host"}
	for _, variable := range env {
		all = append(all, "--env", variable)
	}
	cmd := exec.CommandContext(t.Context(), "docker", append(all, args...)...)
	cmd.Stdin = strings.NewReader(stdin)
	return start(t, cmd)()
}

func eachFile(t *testing.T, dirs []string, visit func(path string, owner int) error) {
	t.Helper()
	for _, dir := range dirs {
		err := filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
			if err != nil {
				return err
			}
			return visit(path, int(info.Sys().(*syscall.Stat_t).Uid))
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

// giveToRunner makes sure that the folders do not belong to root, and that others can enter them.
func giveToRunner(t *testing.T, dirs ...string) {
	for _, dir := range dirs {
		if err := os.Chmod(dir, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	if os.Getuid() == 0 {
		eachFile(t, dirs, func(path string, _ int) error { return os.Lchown(path, runnerUser, runnerUser) })
	}
}

func TestContainerAsAGitHubAction(t *testing.T) {
	image := containerImage(t)
	p, api, model := newCIProject(t), startForgeAPI(t), ciReviewer(t)
	event := p.pushBug(nil)
	job, runnerHome := p.onGitHub(event), t.TempDir()
	mounted := []string{job.Dir, job.runnerDir, runnerHome}
	giveToRunner(t, mounted...)
	job = job.with(ciUnsetInputs()...).with(
		api.env(), "HOME=/github/home", "GITHUB_WORKSPACE=/github/workspace", "GITHUB_EVENT_PATH=/github/workflow/event.json",
		"GITHUB_STEP_SUMMARY=/github/file_commands/summary", "GITHUB_OUTPUT=/github/file_commands/output",
		"INPUT_API-KEY=dummy", "INPUT_BASE-URL="+model.URL, "INPUT_UPLOAD-SARIF=true", "INPUT_COMMENT=true",
		"INPUT_JSON=reports/new/review.json", "INPUT_SARIF=/github/workspace/review.sarif",
	)
	action := func(inputs ...string) result {
		return dockerRun(t, "", job.with(inputs...).env, "--workdir", "/github/workspace",
			"-v", job.Dir+":/github/workspace", "-v", runnerHome+":/github/home",
			"-v", job.runnerDir+":/github/workflow", "-v", job.runnerDir+":/github/file_commands", image)
	}
	got := action("INPUT_STATE-REF=true").exits(t, 1)
	ciMentions(t, got.Stdout+got.Stderr, "::error endLine=2,file=stats/mean.py")
	ciMentions(t, job.runnerFile("summary"), "## Review failed", "Division by zero")
	ciMentions(t, p.Git("for-each-ref", "refs/mcp-review/"), "refs/mcp-review/")
	outputs := job.outputs()
	for _, name := range []string{"json", "sarif"} {
		ciMentions(t, ciFile(t, job.Dir, outputs[name]), "Division by zero")
	}
	if state := api.state(); outputs["base"] != event.before || len(state.uploads) != 1 || len(state.comments) != 1 {
		t.Errorf("outputs %q, %d uploads, %d comments", outputs, len(state.uploads), len(state.comments))
	}

	action("INPUT_STATE-DIR=.mcp-review-state").exits(t, 1)
	eachFile(t, mounted, func(path string, owner int) error {
		if owner == 0 {
			t.Errorf("%s is left owned by root", path)
		}
		return nil
	})
}

func TestContainerAsAGitLabJob(t *testing.T) {
	image := containerImage(t)
	p := newCIProject(t)
	job := p.onGitLab(p.pushBug(nil)).with(ciReviewer(t).Env()...).with("CI_PROJECT_DIR=/builds/owner/project")
	giveToRunner(t, job.Dir)
	// The runner clears the entrypoint, starts a shell and writes the script to its input.
	shell := func(name string) result {
		script := "set -o | grep pipefail >/dev/null && set -o pipefail\ncd \"$CI_PROJECT_DIR\"\n" + gitlabScript(t, name)
		return dockerRun(t, script, job.env, "--entrypoint", "", "-v", job.Dir+":/builds/owner/project", image, "sh", "-c", "exec /bin/sh")
	}
	shell("mcp-review-gate").exits(t, 2)
	shell("mcp-review").exits(t, 0)
	ciMentions(t, ciFile(t, job.Dir, "mcp-review-codequality.json"), "Division by zero")
	ciMentions(t, shell("mcp-review-gate").exits(t, 1).Stdout, "Division by zero")
}

func TestContainerOnAReadOnlyMountAsAnyUser(t *testing.T) {
	image := containerImage(t)
	p, model := newCIProject(t), ciReviewer(t)
	p.pushBug(nil)
	giveToRunner(t, p.Dir)
	const locked = "--read-only --user 12345:12345 --cap-drop=ALL --memory=256m"
	for _, options := range []string{"", locked, locked + " --tmpfs /tmp --env MCP_REVIEW_TRANSPORT=stdio"} {
		args := append(strings.Fields(options), "-v", p.Dir+":/repo:ro", image, "--output", "json")
		r := dockerRun(t, "", model.Env(), args...).exits(t, 1).report(t)
		if len(r.Findings) != 1 || len(r.Notes)+len(r.Faults) != 0 {
			t.Errorf("%s: %d findings, notes %q, faults %v", options, len(r.Findings), r.Notes, r.Faults)
		}
	}
	ciMentions(t, dockerRun(t, "", nil, image, "--checks-only").exits(t, 2).Stderr, "repository")
}

// The times are printed for the reader, and not judged.
func TestContainerReviewsLargeChangesUnderAMemoryCap(t *testing.T) {
	image, model := containerImage(t), modelstub.Start(t, modelstub.Reviewer())
	for _, count := range []int{2, 5000} {
		repo, began := gitrepo.EditedTree(t, max(count, 1000), 1, count), time.Now()
		r := dockerRun(t, "", model.Env(), "--memory=512m", "-v", repo.Dir+":/repo:ro", image, "--max-files", "5000", "--output", "json")
		t.Logf("%d changed files: %.2f s", count, time.Since(began).Seconds())
		if reviewed := len(r.exits(t, 0).report(t).Files); reviewed != count {
			t.Errorf("%d files in the report, want %d", reviewed, count)
		}
	}
}

func TestContainerImageIsSmallAndComplete(t *testing.T) {
	image := containerImage(t)
	ciMentions(t, dockerRun(t, "", nil, image, "version").exits(t, 0).Stdout, "container-test")
	dockerRun(t, "", nil, "--entrypoint", "grep", image, "-q", "BEGIN CERTIFICATE", "/etc/ssl/certs/ca-certificates.crt").exits(t, 0)
	labels := start(t, exec.Command("docker", "image", "inspect", "--format", "{{json .Config.Labels}}", image))().exits(t, 0)
	ciMentions(t, labels.Stdout, `"org.opencontainers.image.title":"mcp-review"`, `"org.opencontainers.image.version":"container-test"`)

	var packed strings.Builder
	zipper := gzip.NewWriter(&packed)
	saved := start(t, exec.Command("docker", "save", image))().exits(t, 0).Stdout
	if _, err := fmt.Fprint(zipper, saved); err != nil || zipper.Close() != nil {
		t.Fatal(err)
	}
	t.Logf("the image is %.1f MB, and %.1f MB compressed", float64(len(saved))/1e6, float64(packed.Len())/1e6)
	if packed.Len() > maxCompressedImageBytes {
		t.Errorf("the limit is %d bytes compressed", maxCompressedImageBytes)
	}
}
