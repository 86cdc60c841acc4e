package review

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"mcp-review/host"
	"mcp-review/internal/listing"
)

const (
	maxOtherFilesBytes = 5000
	// fixedJobBytes is what a job holds besides its diff and context: system text, rules, messages and file names.
	fixedJobBytes = 14000
	// roomyContext is the least default context budget. With that much room, the default stands.
	roomyContext = 16000
)

// brief is the user text of a find job.
type brief struct {
	parts        []part
	body, intent string
	// note says why the context is missing.
	note string
}

// brief writes a job's text, within about maxBytes if that is set. Shared says that the change has other jobs.
func (e *Engine) brief(ctx context.Context, parts []part, maxBytes int, shared bool) brief {
	b := brief{parts: parts, intent: e.intent(pathsOf(parts), shared)}
	request := listing.ContextRequest{ContextLines: e.state.Options.ContextLines}
	room := maxBytes - fixedJobBytes
	for _, p := range parts {
		request.Pieces = append(request.Pieces, e.pieceOf(p))
		room -= p.Bytes
	}
	if maxBytes > 0 && room < roomyContext {
		request.Budget = max(room, 1)
	}
	about := struct {
		Paths []string `json:"paths"`
	}{pathsOf(parts)}
	results := e.source.Tools.CallAll(ctx, []host.Call{
		toolCall("get_change_context", request), toolCall("get_project_conventions", about), toolCall("scan_lint_config", about),
	})
	var found listing.Context
	if results[0].IsError || json.Unmarshal(results[0].Structured, &found) != nil {
		b.note = "The model got the diff without the code around it: " + results[0].Text
	}

	var body strings.Builder
	for i, title := range []string{"Project rules", "Lint settings"} {
		if r := results[i+1]; !r.IsError && !strings.HasPrefix(r.Text, "No ") {
			section(&body, title, listing.Fence(r.Text))
		}
	}
	section(&body, "Other changed files, not part of this job", e.otherFiles(parts))
	e.writeCode(&body, "The change", parts, found.Excerpts)
	if len(found.LeftOut) > 0 {
		section(&body, "Left out", listing.Fence(strings.Join(found.LeftOut, "\n")))
	}
	b.body = body.String()
	return b
}

func toolCall[T any](name string, arguments T) host.Call {
	encoded, _ := json.Marshal(arguments) // Plain structs always encode.
	return host.Call{Name: name, Arguments: encoded}
}

func section(b *strings.Builder, title, content string) {
	if content != "" {
		b.WriteString("## " + title + "\n" + content + "\n")
	}
}

func pathsOf(parts []part) []string {
	paths := make([]string, len(parts))
	for i, p := range parts {
		paths[i] = p.Path
	}
	return paths
}

func (e *Engine) pieceOf(p part) listing.Piece {
	if patch, err := e.patch(p.Path); err != nil || slices.Equal(patch.Hunks, p.Hunks) {
		return listing.Piece{Path: p.Path}
	}
	last := p.Hunks[len(p.Hunks)-1].New
	return listing.Piece{Path: p.Path, Start: p.Hunks[0].New.Start, End: max(last.Start, last.End)}
}

// writeCode shows the parts, each merged with the excerpts of its file, and then the other excerpts.
func (e *Engine) writeCode(b *strings.Builder, title string, parts []part, excerpts []listing.Excerpt) {
	var diff strings.Builder
	for _, p := range parts {
		patch, err := e.patch(p.Path)
		if err != nil {
			continue // Unreachable: the snapshot keeps the patch that the part was made from.
		}
		var own, rest []listing.Excerpt
		for _, x := range excerpts {
			if x.Path == p.Path {
				own = append(own, x)
			} else {
				rest = append(rest, x)
			}
		}
		excerpts = rest
		facts := listing.Describe(patch)
		if !slices.Equal(patch.Hunks, p.Hunks) {
			facts += "; only some of its changes are shown"
		}
		fmt.Fprintf(&diff, "### %s (%s)\n", listing.Path(p.Path), facts)
		if code := listing.Merged(patch, p.Hunks, e.state.Options.ContextLines, own); code != "" {
			diff.WriteString(listing.Fence(code))
		}
	}
	section(b, title, diff.String())
	section(b, "Related code, as it is after the change", listing.Excerpts(e.source.headText, excerpts))
}

// otherFiles names the changed files outside a job, a folder to a line, nearest first.
func (e *Engine) otherFiles(parts []part) string {
	own := map[string]bool{}
	for _, p := range parts {
		own[p.Path], own[path.Dir(p.Path)+"/"] = true, true
	}
	var near, far []string
	names := map[string][]string{}
	for _, c := range e.source.Snapshot.Changes() {
		dir := path.Dir(c.Path) + "/"
		switch {
		case own[c.Path]:
			continue
		case names[dir] != nil:
		case own[dir]:
			near = append(near, dir)
		default:
			far = append(far, dir)
		}
		names[dir] = append(names[dir], path.Base(c.Path))
	}
	var b strings.Builder
	left := 0
	for _, dir := range append(near, far...) {
		for i, name := range names[dir] {
			if b.Len() > maxOtherFilesBytes {
				left += len(names[dir]) - i
				break
			}
			if i == 0 {
				b.WriteString("\n" + listing.Path(dir) + ":")
			}
			b.WriteString(" " + listing.Path(name))
		}
	}
	if left > 0 {
		fmt.Fprintf(&b, "\nand %d more; get_diff_stats lists them", left)
	}
	if b.Len() == 0 {
		return ""
	}
	return listing.Fence(b.String()[1:])
}
