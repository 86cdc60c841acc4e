package github

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	gh "github.com/google/go-github/v93/github"

	"mcp-review/ci"
	"mcp-review/report"
)

const (
	processingTimeout = 2 * time.Minute
	firstPollDelay    = 100 * time.Millisecond
	maxPollDelay      = 5 * time.Second
)

func (j *Job) uploadSARIF(ctx context.Context, client *gh.Client, r *report.Report) error {
	if r.Range.Head != string(j.Event.Head) {
		return errors.New("the range does not end at the event's commit")
	}
	uploaded := *r
	if r.Status == report.Incomplete {
		if j.Event.Kind == ci.PullRequest || j.Event.Kind == ci.MergeQueue {
			return errors.New("an incomplete review would close the request's earlier alerts as fixed")
		}
		// Code scanning discards the results of a run marked unsuccessful. A push's results
		// hold every open finding, so they are safe to take, and its faults go with them.
		uploaded.Status = report.Complete
	}
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	if err := errors.Join(report.Render(zipper, &uploaded, report.SARIF, report.RenderOptions{}), zipper.Close()); err != nil {
		return err
	}
	ref := j.context.Ref
	if j.pullRequest != 0 {
		// The job's own ref is a trial merge, whose line numbers may differ.
		ref = fmt.Sprintf("refs/pull/%d/head", j.pullRequest)
	}
	owner, repo := j.context.Repo()
	receipt, _, err := client.CodeScanning.UploadSarif(ctx, owner, repo, gh.SarifAnalysis{
		CommitSHA: r.Range.Head, Ref: ref, Sarif: base64.StdEncoding.EncodeToString(packed.Bytes()),
	})
	if err != nil {
		return err
	}
	if receipt.GetID() == "" {
		return errors.New("the server gave no receipt")
	}
	err = awaitProcessing(ctx, client, fmt.Sprintf("repos/%s/%s/code-scanning/sarifs/%s", owner, repo, url.PathEscape(receipt.GetID())))
	if errors.Is(err, context.DeadlineExceeded) {
		r.Notes = append(r.Notes, "SARIF was uploaded, but code scanning had not finished processing it when the wait ended.")
		return nil
	}
	return err
}

func awaitProcessing(ctx context.Context, client *gh.Client, path string) error {
	ctx, cancel := context.WithTimeout(ctx, processingTimeout)
	defer cancel()
	for delay := firstPollDelay; ; delay = min(2*delay, maxPollDelay) {
		request, err := client.NewRequest(ctx, http.MethodGet, path, nil)
		if err != nil {
			return err
		}
		// The library's own type leaves out the reasons for a failure.
		var processing struct {
			Status string   `json:"processing_status"`
			Errors []string `json:"errors"`
		}
		response, err := client.Do(request, &processing)
		notListedYet := response != nil && response.StatusCode == http.StatusNotFound
		switch {
		case err != nil && !notListedYet:
			return err
		case processing.Status == "complete":
			return nil
		case processing.Status == "failed":
			return fmt.Errorf("code scanning could not process it: %s", strings.Join(processing.Errors, "; "))
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(delay):
		}
	}
}
