package gitlab_test

import (
	"os"
	"strings"
	"testing"

	"mcp-review/ci"
	"mcp-review/ci/gitlab"
)

// detect runs Detect with these variables and none of the machine's own.
func detect(t *testing.T, variables string) *ci.Event {
	t.Helper()
	for _, variable := range os.Environ() {
		if key, _, _ := strings.Cut(variable, "="); strings.HasPrefix(key, "CI_") {
			t.Setenv(key, "")
		}
	}
	for variable := range strings.FieldsSeq("GITLAB_CI=true CI_COMMIT_SHA=b CI_DEFAULT_BRANCH=main " + variables) {
		key, value, _ := strings.Cut(variable, "=")
		t.Setenv(key, value)
	}
	event, err := gitlab.Detect()
	if err != nil {
		t.Fatal(err)
	}
	return event
}

func TestChildAndExternalPipelines(t *testing.T) {
	for variables, want := range map[string]ci.Kind{
		"CI_PIPELINE_SOURCE=parent_pipeline CI_COMMIT_BRANCH=main CI_COMMIT_BEFORE_SHA=a":                 ci.Push,
		"CI_PIPELINE_SOURCE=parent_pipeline CI_COMMIT_BRANCH=topic CI_COMMIT_BEFORE_SHA=000":              ci.Push,
		"CI_PIPELINE_SOURCE=parent_pipeline CI_COMMIT_BRANCH=main CI_COMMIT_BEFORE_SHA=000":               ci.Manual,
		"CI_PIPELINE_SOURCE=parent_pipeline CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main":                     ci.PullRequest,
		"CI_PIPELINE_SOURCE=external_pull_request_event CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME=main": ci.PullRequest,
	} {
		if got := detect(t, variables).Kind; got != want {
			t.Errorf("%s: kind %d, want %d", variables, got, want)
		}
	}
}

func TestJobTokenGoesOnlyToItsServer(t *testing.T) {
	for project, want := range map[string]string{
		"https://gitlab.example/group/project":         "token",
		"https://gitlab.example.invalid/group/project": "",
		"http://gitlab.example/group/project":          "",
	} {
		remote := detect(t, "CI_SERVER_URL=https://gitlab.example CI_JOB_TOKEN=token CI_SERVER_TLS_CA_FILE=ca.pem CI_PROJECT_URL="+project).Remote
		if remote.Password != want || remote.URL != project+".git" || remote.CAFile != "ca.pem" {
			t.Errorf("%s: %+v", project, remote)
		}
	}
}
