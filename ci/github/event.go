// Package github reads the event of a GitHub Actions job and publishes the job's results.
package github

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/sethvargo/go-githubactions"

	"mcp-review/ci"
	"mcp-review/internal/snapshot"
	"mcp-review/report"
)

// Job is a run of the action.
type Job struct {
	Event ci.Event

	context *githubactions.GitHubContext
	token   string
	// pullRequest is the request's number, and 0 for any other event.
	pullRequest int
}

// payload is the part of an event file that matters here.
type payload struct {
	Ref, Before, After string
	Deleted            bool
	Forced             *bool
	Commits            []struct{ ID string }
	HeadCommit         struct{ ID string } `json:"head_commit"`
	Repository         struct {
		DefaultBranch string `json:"default_branch"`
	}
	PullRequest *struct {
		Number     int
		Head, Base requestSide
	} `json:"pull_request"`
	MergeGroup *struct {
		HeadSHA string `json:"head_sha"`
		BaseSHA string `json:"base_sha"`
		BaseRef string `json:"base_ref"`
	} `json:"merge_group"`
}

type requestSide struct {
	Ref, SHA string
	Repo     struct {
		FullName string `json:"full_name"`
	}
}

// Input returns an input of the action, trimmed. Empty means unset.
func Input(name string) string { return githubactions.New().GetInput(name) }

// Detect returns the job, or nil outside GitHub Actions. The token is sent only to the job's own server.
func Detect(token string) (*Job, error) {
	if os.Getenv("GITHUB_ACTIONS") != "true" {
		return nil, nil
	}
	c, err := githubactions.New().Context()
	var p payload
	if err == nil {
		p, err = readPayload(c.EventPath)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the GitHub event: %w; GITHUB_EVENT_PATH must name the event's file (mount it if this is a container)", err)
	}
	j := &Job{context: c, token: token, Event: ci.Event{
		Platform:      "GitHub",
		Name:          c.EventName,
		Branch:        branchOf(c.Ref),
		DefaultBranch: p.Repository.DefaultBranch,
		Head:          ci.CommitID(c.SHA),
		Workspace:     c.Workspace,
		NoSecrets:     c.Actor == "dependabot[bot]",
		Remedy:        "give the job the permission contents: read and leave the token input set, or set fetch-depth: 0 on actions/checkout",
	}}
	// The library assumes github.com where the variable is unset, and a token must not travel on a guess.
	if server := os.Getenv("GITHUB_SERVER_URL"); server != "" && c.Repository != "" {
		project := strings.TrimSuffix(server, "/") + "/" + c.Repository
		j.Event.Links = report.Links{Blob: project + "/blob", Commit: project + "/commit"}
		j.Event.Remote = snapshot.Remote{URL: project + ".git", Username: "x-access-token", Password: token, CAFile: os.Getenv("GIT_SSL_CAINFO")}
	}
	return j, j.read(p)
}

func readPayload(path string) (p payload, err error) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &p)
	}
	return p, err
}

func (j *Job) read(p payload) error {
	e := &j.Event
	switch {
	case e.Name == "push":
		if p.Before == "" || p.After == "" {
			return errors.New("the push event has no before or after commit: GITHUB_EVENT_PATH must name the event's own file")
		}
		j.readPush(p)
	case p.PullRequest != nil:
		head, base := p.PullRequest.Head, p.PullRequest.Base
		j.pullRequest = p.PullRequest.Number
		e.Kind, e.Branch, e.Head = ci.PullRequest, head.Ref, ci.CommitID(head.SHA)
		e.Target, e.TargetCommit = base.Ref, ci.CommitID(base.SHA)
		fork := head.Repo.FullName != base.Repo.FullName
		e.NoSecrets = e.NoSecrets || (fork && e.Name != "pull_request_target")
	case p.MergeGroup != nil:
		e.Kind, e.Head = ci.MergeQueue, ci.CommitID(p.MergeGroup.HeadSHA)
		e.Target, e.TargetCommit = branchOf(p.MergeGroup.BaseRef), ci.CommitID(p.MergeGroup.BaseSHA)
	case e.Name == "schedule":
		// Schedules run on the default branch, and their event may not name it.
		e.Kind, e.DefaultBranch = ci.Manual, cmp.Or(e.DefaultBranch, e.Branch)
	case e.Name == "workflow_dispatch" || e.Name == "repository_dispatch":
		e.Kind = ci.Manual
	}
	if e.Head == "" {
		return errors.New("the GitHub event names no commit: pass GITHUB_SHA on to the container")
	}
	return nil
}

func (j *Job) readPush(p payload) {
	e := &j.Event
	e.Kind = ci.Push
	if p.Deleted || ci.CommitID(p.After) == "" {
		e.Deleted, e.Branch = true, ""
		return
	}
	j.context.Ref = cmp.Or(p.Ref, j.context.Ref)
	e.Branch, e.Before, e.Head = branchOf(j.context.Ref), ci.CommitID(p.Before), ci.CommitID(p.After)
	e.FastForward = p.Forced != nil && !*p.Forced
	if e.Branch == "" {
		// For an annotated tag, "after" is the tag object.
		e.Head = cmp.Or(ci.CommitID(p.HeadCommit.ID), e.Head)
	}
	if len(p.Commits) > 0 {
		e.OldestPushed = ci.CommitID(p.Commits[0].ID)
	}
}

func branchOf(ref string) string {
	if branch, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
		return branch
	}
	return ""
}
