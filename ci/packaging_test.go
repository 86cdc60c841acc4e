package ci_test

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"mcp-review/ci/github"
	"mcp-review/internal/config"
	"mcp-review/internal/testkit"
	"mcp-review/internal/testkit/gitrepo"
	"mcp-review/report"
)

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// meets checks each document of a YAML file against a schema.
func meets(t *testing.T, schema, text string) {
	t.Helper()
	for document := range strings.SplitSeq(text, "\n---\n") {
		var value any
		if err := yaml.Unmarshal([]byte(document), &value); err != nil {
			t.Fatal(err)
		}
		encoded, err := json.Marshal(value)
		if err != nil {
			t.Fatal(err)
		}
		testkit.Validate(t, testkit.Shared(t, "data/schemas/"+schema), encoded)
	}
}

func yamlExamples(t *testing.T, page string) []string {
	var examples []string
	for _, match := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(read(t, page), -1) {
		examples = append(examples, match[1])
	}
	return examples
}

// workflows returns the project's own, and every one that a page shows.
func workflows(t *testing.T) []string {
	own, _ := filepath.Glob("../.github/workflows/*.yml")
	pages, _ := filepath.Glob("../docs/*.md")
	readme, _ := filepath.Glob("../README.md")
	var all []string
	for _, path := range own {
		all = append(all, read(t, path))
	}
	for _, page := range append(pages, readme...) {
		all = append(all, slices.DeleteFunc(yamlExamples(t, page), func(s string) bool { return !strings.Contains(s, "runs-on:") })...)
	}
	if len(own) == 0 || len(all) == len(own) {
		t.Fatalf("found %d workflows and %d examples", len(own), len(all)-len(own))
	}
	return all
}

func TestActionAndItsPageFollowTheOptions(t *testing.T) {
	var action struct {
		Inputs, Outputs map[string]struct{ Description, Default string }
	}
	if err := yaml.Unmarshal([]byte(read(t, "../action.yml")), &action); err != nil {
		t.Fatal(err)
	}
	page := read(t, "../docs/github.md")
	for _, declared := range []map[string]struct{ Description, Default string }{action.Inputs, action.Outputs} {
		for name, field := range declared {
			if row := "| `" + name + "` | " + field.Description + " |"; !strings.Contains(page, row) {
				t.Errorf("docs/github.md lacks the row %s", row)
			}
			if (field.Default != "") != (name == "token") {
				t.Errorf("%s: only token has a default, since any other would override .mcp-review.yml", name)
			}
		}
	}

	var inputs, outputs []string
	for _, option := range config.Options() {
		if !option.Input {
			continue
		}
		inputs = append(inputs, option.Name)
		if option.Default != "" && !strings.Contains(action.Inputs[option.Name].Description, "(default "+option.Default+")") {
			t.Errorf("action.yml does not say that %s defaults to %s", option.Name, option.Default)
		}
	}
	for _, output := range github.Outputs(&report.Report{}, github.Paths{}) {
		outputs = append(outputs, output.Name)
	}
	if got, want := slices.Sorted(maps.Keys(action.Inputs)), slices.Sorted(slices.Values(inputs)); !slices.Equal(got, want) {
		t.Errorf("action.yml has the inputs %v\nwant %v", got, want)
	}
	if got, want := slices.Sorted(maps.Keys(action.Outputs)), slices.Sorted(slices.Values(outputs)); !slices.Equal(got, want) {
		t.Errorf("action.yml has the outputs %v\nwant %v", got, want)
	}
}

func TestGitHubPageStartsWithTheShippedWorkflow(t *testing.T) {
	if yamlExamples(t, "../docs/github.md")[0] != read(t, "github/workflow.yml") {
		t.Error("the first example of docs/github.md differs from ci/github/workflow.yml")
	}
}

func TestPlatformFilesMeetTheirSchemas(t *testing.T) {
	t.Parallel()
	meets(t, "github-action.json", read(t, "../action.yml"))
	for _, workflow := range workflows(t) {
		meets(t, "github-workflow.json", workflow)
	}
	for _, pipeline := range append(yamlExamples(t, "../docs/gitlab.md"), read(t, "gitlab/template.yml")) {
		meets(t, "gitlab-ci.json", pipeline)
	}
}

func TestWorkflowsPassActionlint(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("actionlint"); err != nil {
		testkit.Missing(t, err.Error())
	}
	// As a local action, ours has its inputs and outputs checked too.
	project := gitrepo.New(t)
	for _, name := range []string{"action.yml", "Dockerfile", ".github/actionlint.yaml"} {
		project.Write(name, read(t, "..", name))
	}
	for _, workflow := range workflows(t) {
		project.Write(".github/workflows/example.yml", strings.ReplaceAll(workflow, "OWNER/mcp-review@v1", "./"))
		lint := exec.Command("actionlint")
		lint.Dir = project.Dir
		if out, err := lint.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, out)
		}
	}
}

func TestReleasePointsAtTheImage(t *testing.T) {
	t.Parallel()
	const image = "registry.example/owner/mcp-review@sha256:0123"
	release := gitrepo.At(t, t.TempDir())
	for _, name := range []string{"action.yml", "ci/gitlab/template.yml"} {
		release.Write(name, read(t, "..", name))
	}
	pin := func() ([]byte, error) {
		cmd := exec.Command(filepath.Join(testkit.Root(), "ci/release/pin-image"), image)
		cmd.Dir = release.Dir
		return cmd.CombinedOutput()
	}
	if out, err := pin(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if !strings.Contains(read(t, release.Dir, "action.yml"), "\n  image: docker://"+image+"\n") ||
		!strings.Contains(read(t, release.Dir, "ci/gitlab/template.yml"), "default: "+image+"\n") {
		t.Error("a file does not name the image")
	}
	if _, err := pin(); err == nil {
		t.Error("with no line to replace, the script should fail")
	}
}
