package github_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"mcp-review/ci"
	"mcp-review/internal/testkit"
)

func TestSampleEvents(t *testing.T) {
	for file, want := range map[string]struct {
		kind  ci.Kind
		facts string
	}{
		"derived-push-normal":          {ci.Push, "master 11111111..6113728f"},
		"derived-push-forced":          {ci.Push, "master 11111111..6113728f forced"},
		"push-new-branch":              {ci.Push, "master ..6113728f"},
		"derived-push-new-tag":         {ci.Push, "..6113728f"},
		"derived-push-delete-branch":   {ci.Push, "..c0ffee deleted"},
		"push-delete-tag":              {ci.Push, "..c0ffee deleted"},
		"pull_request-opened":          {ci.PullRequest, "changes ..ec26c3e5 into master@f95f852b"},
		"pull_request-synchronize":     {ci.PullRequest, "changes ..ec26c3e5 into master@f95f852b"},
		"merge_group-checks_requested": {ci.MergeQueue, "..2ffea6db into main@380387fb"},
		"workflow_dispatch":            {ci.Manual, "..c0ffee"},
	} {
		name, _, _ := strings.Cut(strings.TrimPrefix(file, "derived-"), "-")
		job, err := detect(t, name, testkit.Shared(t, "data/events/"+file+".json"))
		if err != nil {
			t.Fatal(file, err)
		}
		e := job.Event
		facts := strings.TrimSpace(fmt.Sprintf("%s %s..%s", e.Branch, e.Before.Short(), e.Head.Short()))
		switch {
		case e.Deleted:
			facts += " deleted"
		case e.Target != "":
			facts += " into " + e.Target + "@" + e.TargetCommit.Short()
		case e.Kind == ci.Push && !e.FastForward:
			facts += " forced"
		}
		if e.Kind != want.kind || facts != want.facts || e.DefaultBranch == "" || e.NoSecrets {
			t.Errorf("%s: got %q, want %q; %+v", file, facts, want.facts, e)
		}
	}
}

func TestUnusableEventIsAnError(t *testing.T) {
	for _, path := range []string{"", filepath.Join(t.TempDir(), "absent"), write(t, "{"), write(t, "{}")} {
		if _, err := detect(t, "push", path); err == nil || !strings.Contains(err.Error(), "GITHUB_EVENT_PATH") {
			t.Errorf("%q: got %v", path, err)
		}
	}
}

func TestNoServerIsAssumed(t *testing.T) {
	job, err := detect(t, "schedule", write(t, "{}"), "GITHUB_REPOSITORY=owner/project")
	if err != nil || job.Event.Remote.URL != "" || job.Event.Remote.Password != "" {
		t.Errorf("%v, %+v", err, job)
	}
}

func TestOnlyPullRequestTargetGivesAForkSecrets(t *testing.T) {
	fork := write(t, `{"pull_request": {"number": 1, "head": {"sha": "a", "repo": null}, "base": {"repo": {"full_name": "owner/project"}}}}`)
	for name, want := range map[string]bool{"pull_request": true, "pull_request_target": false} {
		if job, err := detect(t, name, fork); err != nil || job.Event.NoSecrets != want {
			t.Errorf("%s: %v, %+v", name, err, job)
		}
	}
}
