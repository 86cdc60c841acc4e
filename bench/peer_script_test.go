package bench

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcp-review/internal/testkit/modelstub"
)

// The script is the same for both tools. Each review conversation reads the file
// of the first added line that it is shown, and then reports one finding on that
// line, which is confirmed. Any other question gets the answer that ends it soonest.

const scriptedTitle = "A scripted defect"

var (
	ourFile     = regexp.MustCompile(`^### ("[^"]+"|\S+) \((?:added|modified|deleted|renamed)`)
	ourAdded    = regexp.MustCompile(`^(\d+)\+ \s*(.{0,80}\w{3}.{0,80})$`)
	peerFile    = regexp.MustCompile(`^<file path="([^"]+)">`)
	peerAdded   = regexp.MustCompile(`^()\+\s*((?:[^+].{0,79})?\w{3}.{0,80})$`)
	peerIndexed = regexp.MustCompile(`(?m)^\[\d+\] `)
)

func delayed(delay time.Duration, script func(modelstub.Request) modelstub.Reply) func(modelstub.Request) modelstub.Reply {
	return func(r modelstub.Request) modelstub.Reply {
		reply := script(r)
		reply.Delay = delay
		return reply
	}
}

// firstAdded falls back to the first file, with no line, if nothing was added.
func firstAdded(prompt string, file, added *regexp.Regexp) modelstub.Finding {
	finding := modelstub.Finding{Title: scriptedTitle, Line: 1}
	var path string
	for line := range strings.SplitSeq(prompt, "\n") {
		if match := file.FindStringSubmatch(line); match != nil {
			if path = strings.Trim(match[1], `"`); finding.Path == "" {
				finding.Path = path
			}
		} else if match := added.FindStringSubmatch(line); match != nil && path != "" {
			finding.Path, finding.Quote = path, match[2]
			finding.Line, _ = strconv.Atoi(match[1])
			break
		}
	}
	return finding
}

func toolCall(name, format string, values ...string) modelstub.Call {
	quoted := make([]any, len(values))
	for i, value := range values {
		quoted[i], _ = json.Marshal(value)
	}
	return modelstub.Call{Name: name, Arguments: fmt.Sprintf(format, quoted...)}
}

func calling(calls ...modelstub.Call) modelstub.Reply { return modelstub.Reply{Calls: calls} }

func answerOurs(r modelstub.Request) modelstub.Reply {
	if r.Schema != modelstub.FindingsSchema {
		return modelstub.Verdicts(r, "confirmed")
	}
	finding := firstAdded(r.User, ourFile, ourAdded)
	if r.Round == 0 {
		return calling(toolCall("read_file", `{"path":%s}`, finding.Path))
	}
	return modelstub.Findings(finding)
}

// isPeerReview is false for the second pass that the peer makes after a finding.
func isPeerReview(r modelstub.Request) bool {
	return slices.Contains(r.Tools, "code_comment") && !strings.Contains(r.User, "<confirmed_findings>")
}

func answerPeer(r modelstub.Request) modelstub.Reply {
	done := toolCall("task_done", `{"state":"DONE"}`)
	finding := firstAdded(r.User, peerFile, peerAdded)
	switch {
	case isPeerReview(r) && r.Round == 0:
		return calling(toolCall("file_read", `{"file_path":%s}`, finding.Path))
	case isPeerReview(r):
		const comment = `{"comments":[{"path":%s,"existing_code":%s,"content":%s,"category":"bug","severity":"critical"}]}`
		return calling(toolCall("code_comment", comment, finding.Path, finding.Quote, finding.Title), done)
	case slices.Contains(r.Tools, "task_done"):
		return calling(done)
	case slices.Contains(r.Tools, "approve_all_comments"):
		return calling(toolCall("approve_all_comments", "{}"))
	case strings.Contains(r.System, "file grouping"):
		return modelstub.Reply{Text: largestGroups(len(peerIndexed.FindAllString(r.User, -1)))}
	}
	return modelstub.Reply{Text: "Read the first changed file."}
}

// largestGroups groups files in the way that costs the peer the fewest requests.
func largestGroups(files int) string {
	const peerGroupLimit = 10
	indexes := make([]string, files)
	for i := range indexes {
		indexes[i] = strconv.Itoa(i)
	}
	var groups []string
	for group := range slices.Chunk(indexes, peerGroupLimit) {
		groups = append(groups, fmt.Sprintf(`{"label":"group %d","files":[%s]}`, len(groups), strings.Join(group, ",")))
	}
	return "[" + strings.Join(groups, ",") + "]"
}
