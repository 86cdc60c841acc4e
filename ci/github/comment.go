package github

import (
	"context"
	"net/url"
	"strings"

	gh "github.com/google/go-github/v93/github"

	"mcp-review/report"
)

const (
	// maxCommentBytes stays under GitHub's 65,536 characters, with room for the marker.
	maxCommentBytes = 64000
	commentsPerPage = 100
)

func (j *Job) commentOnPullRequest(ctx context.Context, client *gh.Client, r *report.Report) error {
	body, err := j.commentBody(r)
	if err != nil {
		return err
	}
	owner, repo := j.context.Repo()
	pages := &gh.IssueListCommentsOptions{ListOptions: gh.ListOptions{PerPage: commentsPerPage}}
	for comment, err := range client.Issues.ListCommentsIter(ctx, owner, repo, j.pullRequest, pages) {
		if err != nil {
			return err
		}
		if j.wrote(ctx, client, comment.GetBody(), comment.GetUser()) {
			_, _, err = client.Issues.UpdateComment(ctx, owner, repo, comment.GetID(), gh.IssueCommentRequest{Body: body})
			return err
		}
	}
	_, _, err = client.Issues.CreateComment(ctx, owner, repo, j.pullRequest, gh.IssueCommentRequest{Body: body})
	return err
}

func (j *Job) commentOnCommit(ctx context.Context, client *gh.Client, r *report.Report) error {
	body, err := j.commentBody(r)
	if err != nil {
		return err
	}
	owner, repo := j.context.Repo()
	commit := string(j.Event.Head)
	for comment, err := range client.Repositories.ListCommitCommentsIter(ctx, owner, repo, commit, &gh.ListOptions{PerPage: commentsPerPage}) {
		if err != nil {
			return err
		}
		if j.wrote(ctx, client, comment.GetBody(), comment.GetUser()) {
			// A later run that found nothing left to review must not erase the commit's review.
			if r.Status != report.Empty {
				_, _, err = client.Repositories.UpdateComment(ctx, owner, repo, comment.GetID(), gh.UpdateCommitCommentRequest{Body: body})
			}
			return err
		}
	}
	_, _, err = client.Repositories.CreateComment(ctx, owner, repo, commit, gh.CreateCommitCommentRequest{Body: body})
	return err
}

// marker names the job, so that two review jobs of one workflow keep a comment each.
func (j *Job) marker() string {
	return "<!-- mcp-review " + url.QueryEscape(j.context.Job) + " -->\n"
}

func (j *Job) commentBody(r *report.Report) (string, error) {
	var body strings.Builder
	body.WriteString(j.marker())
	err := report.Render(&body, r, report.Markdown, report.RenderOptions{MaxBytes: maxCommentBytes})
	return body.String(), err
}

// wrote recognises this job's earlier comment. Anyone can paste the marker, so the author counts too.
func (j *Job) wrote(ctx context.Context, client *gh.Client, body string, author *gh.User) bool {
	if !strings.HasPrefix(body, j.marker()) {
		return false
	}
	if author.GetType() == "Bot" {
		return true
	}
	self, _, err := client.Users.Get(ctx, "")
	return err == nil && self.GetLogin() == author.GetLogin()
}
