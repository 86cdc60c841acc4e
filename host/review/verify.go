package review

import (
	"fmt"
	"slices"
	"strings"

	"mcp-review/internal/listing"
	"mcp-review/internal/snapshot"
	"mcp-review/report"
)

const (
	maxClaimsPerJob = 8
	maxClaimsBytes  = 50000
	// wholeDiffBytes is the size up to which a verifier sees all of the finder's diff, not only the cited hunks.
	wholeDiffBytes = 8000
	// A claim's own line is shown with its declaration, as far as these many lines each way; cited lines with fewer.
	claimReach    = 50
	evidenceReach = 20
	leastReach    = 6
)

// acceptFindings anchors what a finder reported and returns the tasks that verify it.
func (e *Engine) acceptFindings(t *task, found findingsAnswer) []*task {
	t.Confidence = found.Confidence
	for _, remark := range found.Positive[:min(len(found.Positive), 3)] {
		if remark = e.words(remark, maxQuoteBytes); remark != "" {
			t.Positive = append(t.Positive, remark)
		}
	}
	var grave []claim
	for _, a := range found.Findings {
		c := e.anchor(a)
		repeated := func(other claim) bool {
			return other.Path == c.Path && other.Line == c.Line && other.Severity == c.Severity && other.Message == c.Message
		}
		switch {
		case c.Category == report.Convention && len(c.Evidence) == 0:
			c.Verdict, c.VerdictReason = report.Rejected, "a convention claim must cite a rule or precedent that is in the repository"
			t.Claims = append(t.Claims, c)
		case c.Severity == report.Suggestion:
			t.Claims = append(t.Claims, c)
		case !slices.ContainsFunc(grave, repeated):
			c.Verdict = report.Missing
			grave = append(grave, c)
		}
	}
	return e.claimTasks("verify-"+t.ID, VerdictsSchema, t.Parts, grave)
}

func (e *Engine) recheckTasks(open []report.Finding) []*task {
	claims := make([]claim, len(open))
	for i, f := range open {
		claims[i] = claim{Finding: f}
	}
	return e.claimTasks("recheck", RecheckSchema, nil, claims)
}

// claimTasks puts claims into as few jobs as fit.
func (e *Engine) claimTasks(id string, schema Schema, parts []part, claims []claim) []*task {
	var tasks []*task
	for chunk := range slices.Chunk(claims, maxClaimsPerJob) {
		t := &task{ID: id, Schema: schema, Parts: parts, Claims: chunk, Status: pending}
		if len(claims) > maxClaimsPerJob {
			t.ID = fmt.Sprintf("%s.%d", id, len(tasks)+1)
		}
		tasks = append(tasks, e.fitClaims(t)...)
	}
	return tasks
}

func (e *Engine) fitClaims(t *task) []*task {
	e.writeClaims(t)
	if len(t.Body) > maxClaimsBytes && len(t.Claims) > 1 {
		return e.splitClaims(t)
	}
	return []*task{t}
}

func (e *Engine) splitClaims(t *task) []*task {
	if len(t.Claims) < 2 {
		return nil
	}
	middle := len(t.Claims) / 2
	var tasks []*task
	for i, half := range [][]claim{t.Claims[:middle], t.Claims[middle:]} {
		id := fmt.Sprintf("%s.%d", t.ID, i+1)
		tasks = append(tasks, e.fitClaims(&task{ID: id, Schema: t.Schema, Parts: t.Parts, Claims: half, Status: pending})...)
	}
	return tasks
}

// writeClaims writes a job that holds the claims and the code they cite, and nothing else of the finder's conversation.
func (e *Engine) writeClaims(t *task) {
	var b strings.Builder
	var cited []listing.Excerpt
	fmt.Fprintf(&b, "Claims: %d\n\n", len(t.Claims))
	for i, c := range t.Claims {
		section(&b, fmt.Sprintf("Claim %d", i), listing.Fence(claimText(c.Finding)))
		cited = append(cited, e.around(c.Path, c.Line, claimReach))
		for _, evidence := range c.Evidence {
			cited = append(cited, e.around(evidence.Path, evidence.Line, evidenceReach))
		}
		for _, hint := range c.Hints {
			cited = append(cited, e.around(hint.Path, hint.Start, evidenceReach))
		}
	}
	parts := e.citedParts(t.Parts, cited)
	if t.Schema == RecheckSchema {
		b.WriteString("## Code now\n\n")
	} else {
		t.Intent = e.intent(pathsOf(append(parts, t.Parts...)), true)
	}
	e.writeCode(&b, "The change", parts, cited)
	t.Body = b.String()
}

func claimText(f report.Finding) string {
	text := fmt.Sprintf("%s, %s, at %s:%d: %s\n%s\n%s\n", f.Severity, f.Category, listing.Path(f.Path), f.Line, f.Quote, f.Title, f.Message)
	for _, evidence := range f.Evidence {
		text += fmt.Sprintf("cites %s:%d: %s\n", listing.Path(evidence.Path), evidence.Line, evidence.Quote)
	}
	return text
}

// around is the declaration that holds a line, as far as reach. For line 0 it is the top of the file.
func (e *Engine) around(path string, line, reach int) listing.Excerpt {
	span := snapshot.Span{Start: line - reach/2, End: line + reach/2}
	if text, err := e.source.headText(path); err == nil {
		if d := e.source.Syntax.Parse(text).Enclosing(line); d != nil {
			span = snapshot.Span{Start: max(d.Span.Start, line-reach), End: min(d.Span.End, line+reach)}
		}
	}
	return listing.Excerpt{Path: path, Start: min(span.Start, line-leastReach), End: max(span.End, line+leastReach)}
}

// citedParts picks the hunks that a verifier sees: all of a small job, and those in or nearest to the cited code.
func (e *Engine) citedParts(finder []part, cited []listing.Excerpt) []part {
	var parts []part
	total := 0
	for _, p := range finder {
		total += p.Bytes
	}
	if total <= wholeDiffBytes {
		parts = slices.Clone(finder)
	}
	var seen []string
	for _, x := range cited {
		patch, err := e.patch(x.Path)
		if err != nil || slices.Contains(seen, x.Path) {
			continue
		}
		seen = append(seen, x.Path)
		p := part{Path: x.Path, Hunks: e.citedHunks(patch, cited)}
		if at := slices.IndexFunc(parts, func(shown part) bool { return shown.Path == x.Path }); at < 0 {
			parts = append(parts, p)
		} else if !slices.Equal(parts[at].Hunks, patch.Hunks) {
			parts[at] = p
		}
	}
	return parts
}

func (e *Engine) citedHunks(patch *snapshot.Patch, cited []listing.Excerpt) []snapshot.Hunk {
	const pieceBytes = wholeDiffBytes / 2
	whole := 0
	for _, h := range patch.Hunks {
		whole += bytesOf(patch.Before, h.Old) + bytesOf(patch.After, h.New)
	}
	if whole <= pieceBytes {
		return patch.Hunks
	}
	var hunks []snapshot.Hunk
	room := maxClaimsBytes / 2
	for _, h := range patch.Hunks {
		for _, piece := range e.cutHunk(patch, h, pieceBytes) {
			overlaps := func(x listing.Excerpt) bool {
				return x.Path == patch.Path && piece.New.Start <= x.End+1 && piece.New.End >= x.Start-1
			}
			if room > 0 && slices.ContainsFunc(cited, overlaps) {
				hunks, room = append(hunks, piece), room-bytesOf(patch.Before, piece.Old)
			}
		}
	}
	return hunks
}

func (e *Engine) acceptVerdicts(t *task, verdicts []verdict) {
	for i, v := range verdicts {
		c := &t.Claims[i]
		c.VerdictReason = e.words(v.Reason, maxMessageBytes)
		if t.Schema == RecheckSchema {
			c.Outcome = v.Verdict
			continue
		}
		c.Verdict = report.Verdict(v.Verdict)
		c.Verified = c.Verdict == report.Confirmed
		if v.Severity != "" && c.Verdict != report.Rejected {
			c.Severity = v.Severity
		}
		if c.Verdict == report.Uncertain && c.Severity == report.Critical {
			c.Severity = report.Warning
		}
	}
}
