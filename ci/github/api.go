package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"

	gh "github.com/google/go-github/v93/github"

	"mcp-review/report"
)

const (
	requestTimeout = 30 * time.Second
	maxRedirects   = 5
)

// UploadOptions say what to send to GitHub's API.
type UploadOptions struct{ SARIF, Comment bool }

// Upload sends the report to code scanning and to a comment. A failure costs no
// report and changes no verdict: it becomes a note of r.
func (j *Job) Upload(ctx context.Context, r *report.Report, o UploadOptions) {
	// A tag or a deletion with nothing in it has nothing to say, and no alerts to keep open.
	if r.Status == report.Empty && j.Event.Branch == "" {
		return
	}
	send := func(what, permission string, request func(context.Context, *gh.Client, *report.Report) error) {
		client, err := j.client()
		if err == nil {
			err = request(ctx, client, r)
		}
		if err != nil {
			r.Notes = append(r.Notes, what+": "+j.explain(err, permission))
		}
	}
	if o.SARIF {
		send("SARIF was not uploaded", "security-events: write (and code scanning must be enabled)", j.uploadSARIF)
	}
	switch {
	case o.Comment && j.pullRequest != 0:
		send("The comment was not posted", "pull-requests: write", j.commentOnPullRequest)
	case o.Comment:
		send("The comment was not posted", "contents: write", j.commentOnCommit)
	}
}

func (j *Job) client() (*gh.Client, error) {
	// Never the library's default: that would send a self-hosted server's token and findings to github.com.
	api := os.Getenv("GITHUB_API_URL")
	switch {
	case api == "":
		return nil, errors.New("GITHUB_API_URL is not set")
	case j.token == "":
		return nil, errors.New("there is no token; set the token input")
	}
	transport := &http.Client{Timeout: requestTimeout, CheckRedirect: stayOnServer}
	return gh.NewClient(gh.WithHTTPClient(transport), gh.WithURLs(&api, &api), gh.WithAuthToken(j.token))
}

func stayOnServer(next *http.Request, earlier []*http.Request) error {
	if first := earlier[0].URL; next.URL.Host != first.Host || next.URL.Scheme != first.Scheme {
		return errors.New("refusing a redirect to another server")
	}
	if len(earlier) > maxRedirects {
		return errors.New("too many redirects")
	}
	return nil
}

func (j *Job) explain(err error, permission string) string {
	// GitHub answers 404 for what a token may not see. Rate limits have error types of their own.
	refusal, ok := errors.AsType[*gh.ErrorResponse](err)
	if !ok || (refusal.Response.StatusCode != http.StatusForbidden && refusal.Response.StatusCode != http.StatusNotFound) {
		return err.Error()
	}
	advice := fmt.Sprintf("GitHub refused (%d %s). The job needs the permission %s.", refusal.Response.StatusCode, refusal.Message, permission)
	if j.Event.NoSecrets {
		advice += " Runs for forks and Dependabot get a read-only token."
	}
	return advice
}
