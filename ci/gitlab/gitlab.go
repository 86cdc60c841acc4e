// Package gitlab reads the event of a GitLab CI job. Results reach GitLab as the
// artifacts that the template in this folder declares.
package gitlab

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/kelseyhightower/envconfig"

	"mcp-review/ci"
	"mcp-review/internal/snapshot"
	"mcp-review/report"
)

// variables are GitLab's predefined ones. All are strings, since GitLab sets some to empty.
type variables struct {
	Source        string `envconfig:"CI_PIPELINE_SOURCE"`
	Commit        string `envconfig:"CI_COMMIT_SHA"`
	Before        string `envconfig:"CI_COMMIT_BEFORE_SHA"`
	Branch        string `envconfig:"CI_COMMIT_BRANCH"`
	DefaultBranch string `envconfig:"CI_DEFAULT_BRANCH"`

	ProjectDir string `envconfig:"CI_PROJECT_DIR"`
	ProjectURL string `envconfig:"CI_PROJECT_URL"`
	ServerURL  string `envconfig:"CI_SERVER_URL"`
	JobToken   string `envconfig:"CI_JOB_TOKEN"`
	ServerCA   string `envconfig:"CI_SERVER_TLS_CA_FILE"`
	GitCA      string `envconfig:"GIT_SSL_CAINFO"`

	RequestType       string `envconfig:"CI_MERGE_REQUEST_EVENT_TYPE"`
	RequestProjectURL string `envconfig:"CI_MERGE_REQUEST_PROJECT_URL"`
	RequestBase       string `envconfig:"CI_MERGE_REQUEST_DIFF_BASE_SHA"`
	RequestHead       string `envconfig:"CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"`
	RequestSource     string `envconfig:"CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"`
	RequestTarget     string `envconfig:"CI_MERGE_REQUEST_TARGET_BRANCH_NAME"`
	ExternalTarget    string `envconfig:"CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME"`
}

// Detect returns the job's event, or nil outside GitLab CI.
func Detect() (*ci.Event, error) {
	if os.Getenv("GITLAB_CI") != "true" {
		return nil, nil
	}
	var v variables
	if err := envconfig.Process("", &v); err != nil {
		return nil, fmt.Errorf("reading GitLab's variables: %w", err)
	}
	if ci.CommitID(v.Commit) == "" {
		return nil, errors.New("GITLAB_CI is set but CI_COMMIT_SHA is not: pass the job's CI_* variables on, or unset GITLAB_CI")
	}
	e := &ci.Event{
		Platform:      "GitLab",
		Name:          v.Source,
		Kind:          v.kind(),
		Branch:        v.Branch,
		DefaultBranch: v.DefaultBranch,
		Head:          ci.CommitID(v.Commit),
		Before:        ci.CommitID(v.Before),
		Workspace:     v.ProjectDir,
		Remedy:        `let the job's token read the repository, or set the variable GIT_DEPTH: "0"`,
	}
	project := v.ProjectURL
	if e.Kind == ci.PullRequest || e.Kind == ci.MergeQueue {
		// In a merged-result pipeline the checkout is a trial merge, not the request's own tip.
		e.Head = cmp.Or(ci.CommitID(v.RequestHead), e.Head)
		e.Branch = cmp.Or(v.RequestSource, v.Branch)
		e.Target, e.TargetCommit = cmp.Or(v.RequestTarget, v.ExternalTarget), ci.CommitID(v.RequestBase)
		// A fork runs the pipeline with its own variables; the target branch is in the parent.
		project = cmp.Or(v.RequestProjectURL, project)
		e.NoSecrets = project != v.ProjectURL
	}
	if project != "" {
		e.Links = report.Links{Blob: project + "/-/blob", Commit: project + "/-/commit"}
		e.Remote = v.remote(project)
	}
	return e, nil
}

func (v variables) kind() ci.Kind {
	switch {
	case v.RequestType == "merge_train" && v.RequestBase != "":
		return ci.MergeQueue
	case v.RequestTarget != "" || v.ExternalTarget != "" || v.Source == "merge_request_event":
		return ci.PullRequest
	case v.Source == "push":
		return ci.Push
	case v.Source == "parent_pipeline" && (ci.CommitID(v.Before) != "" || v.Branch != v.DefaultBranch):
		// A child pipeline inherits the commits of its parent, but not the name of its event.
		return ci.Push
	}
	return ci.Manual
}

func (v variables) remote(project string) snapshot.Remote {
	remote := snapshot.Remote{URL: project + ".git", CAFile: cmp.Or(v.ServerCA, v.GitCA)}
	if v.ServerURL != "" && strings.HasPrefix(project, strings.TrimSuffix(v.ServerURL, "/")+"/") {
		remote.Username, remote.Password = "gitlab-ci-token", v.JobToken
	}
	return remote
}
