package assistant

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"mcp-review/host/review"
	"mcp-review/report"
)

const (
	// MaxReplyBytes is 25,000 tokens, which clients refuse to go past, at the three bytes a token of dense code.
	MaxReplyBytes = 75_000
	// reportShare is the part of a reply that jobs leave to the report and the envelope.
	reportShare   = 5_000
	envelopeBytes = 800
)

// Reply is what prepare, submit and report return.
type Reply struct {
	Version  int    `json:"version"`
	RunID    string `json:"run_id"`
	SourceID string `json:"source_id"`
	// Jobs are the first of the unanswered jobs, as many as fit. Pending counts them all.
	Jobs    []review.Job   `json:"jobs"`
	Pending int            `json:"pending"`
	Report  *report.Report `json:"report"`
}

func newReply(ctx context.Context, run *openRun, skipFindings int) *Reply {
	pending := run.Engine().Pending()
	reply := &Reply{Version: ProtocolVersion, RunID: run.header.RunID, SourceID: run.header.SourceID, Jobs: []review.Job{}, Pending: len(pending)}
	used := 0
	for _, job := range pending {
		size := len(encode(job)) + 1
		if used > 0 && used+size > MaxReplyBytes-reportShare {
			break
		}
		reply.Jobs, used = append(reply.Jobs, job), used+size
	}
	size := max(MaxReplyBytes-used, reportShare) - envelopeBytes
	listSize := size
	if len(pending) > 0 {
		// Long lists of files and commits would fill the assistant's context anew with each answer.
		listSize = reportShare
	}
	reply.Report = shorten(run.Report(ctx).ForJSON(), skipFindings, size, listSize)
	return reply
}

// splitOversized divides the jobs that no reply could hold.
func splitOversized(ctx context.Context, engine *review.Engine) {
	for again := true; again; {
		again = false
		for _, job := range engine.Pending() {
			if len(encode(job)) >= MaxReplyBytes-reportShare && engine.Split(ctx, job.ID) {
				again = true
			}
		}
	}
}

// shorten cuts a report down to size, least useful parts first, and says what is missing.
// Its lists of files and commits get at most listSize.
func shorten(full *report.Report, skipFindings, size, listSize int) *report.Report {
	r := *full
	skipFindings = min(skipFindings, len(r.Findings))
	r.Findings = slices.Clone(r.Findings[skipFindings:])
	over := max(len(encode(&r))-size, len(encode(r.Files))+len(encode(r.Range.Commits))-listSize)
	if over <= 0 && skipFindings == 0 {
		return full
	}
	r.Files = slices.Clone(r.Files)
	slices.SortStableFunc(r.Files, func(a, b report.File) int { return fileRank(a) - fileRank(b) })
	r.Range.Commits = cut(r.Range.Commits, 0, &over)
	r.Files = cut(r.Files, 0, &over)
	over = len(encode(&r)) - size
	r.Positive = cut(r.Positive, 0, &over)
	r.Rejected = cut(r.Rejected, 0, &over)
	for i := len(r.Findings) - 1; i >= 0 && over > 0; i-- {
		if f := &r.Findings[i]; len(f.Excerpt.Lines) > 0 {
			over -= len(encode(f.Excerpt))
			f.Excerpt = report.Excerpt{}
		}
	}
	r.Findings = cut(r.Findings, 1, &over)
	r.Faults = cut(r.Faults, 1, &over)

	note := fmt.Sprintf("This report was shortened to fit the reply: it lists %d of %d findings, %d of %d faults, %d of %d files and %d of %d commits. "+
		"For all of it, run `mcp-review external report --output json`.",
		len(r.Findings), len(full.Findings), len(r.Faults), len(full.Faults), len(r.Files), len(full.Files), len(r.Range.Commits), len(full.Range.Commits))
	if shown := skipFindings + len(r.Findings); shown < len(full.Findings) {
		note += fmt.Sprintf(" For the next findings, call review_report with skip_findings %d.", shown)
	}
	r.Notes = append(slices.Clone(cut(r.Notes, 1, &over)), note)
	return &r
}

func fileRank(f report.File) int {
	return slices.Index([]report.FileStatus{report.Unreviewed, report.Skipped, report.Reviewed}, f.Status)
}

// cut drops items from the end while bytes are over, down to the given number.
func cut[T any](items []T, keep int, over *int) []T {
	for len(items) > keep && *over > 0 {
		*over -= len(encode(items[len(items)-1]))
		items = items[:len(items)-1]
	}
	return items
}

// encode leaves "<" and "&" alone, which in code would otherwise cost six bytes each.
func encode[T any](value T) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // plain data, written to memory
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}
