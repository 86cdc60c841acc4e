package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"mcp-review/host/review"
	"mcp-review/servers"
)

// The files in a job's folder.
const (
	jobFile    = "job.md"
	answerFile = "answer.json"
	toolFile   = "tool"
	callsFile  = "calls.log"
)

const jobLayout = `%s

# Tools

Run ./tool NAME 'JSON' [NAME 'JSON' ...] in this folder. One run may hold many calls and is one round; you have at most %d rounds.
Read nothing else. Write your answer to %s in this folder.

%s
# Job

%s
`

// toolScript logs one line for each run, which is how rounds are counted.
const toolScript = `#!/bin/sh
log=%s
if [ $# -eq 0 ] || [ $(($# %% 2)) -ne 0 ]; then
	echo "usage: ./tool NAME 'JSON' [NAME 'JSON' ...]" >&2
	exit 2
fi
if [ "$(wc -l <"$log")" -ge %d ]; then
	echo "No look-up round is left. Answer now." >&2
	exit 1
fi
printf '%%s\n' "$(printf '%%s ' "$@" | tr '\n' ' ')" >>"$log"
cd %s || exit
while [ $# -gt 0 ]; do
	printf '== %%s %%s\n' "$1" "$2"
	env -i %s %s external call --text "$1" "$2"
	echo
	shift 2
done
`

// handOut writes a job to a folder. Second readings go to a tree of their own, for a fresh reader.
func (t *trial) handOut(job review.Job) (string, error) {
	tree := "verify"
	if job.Schema == review.FindingsSchema {
		tree = "find"
	}
	folder := filepath.Join(t.study.dir, tree, t.study.neutralName(t.ID, job.ID))
	log := filepath.Join(folder, callsFile)
	script := fmt.Sprintf(toolScript, shellWords(log), t.study.ToolRounds, shellWords(t.view()), shellWords(t.environment()...), shellWords(t.study.Binary))
	return folder, errors.Join(
		writeFile(log, "", 0o600),
		writeFile(filepath.Join(folder, toolFile), script, 0o700),
		writeFile(filepath.Join(folder, jobFile), fmt.Sprintf(jobLayout, job.System, t.study.ToolRounds, answerFile, toolList(), job.User), 0o600))
}

func toolList() string {
	var list strings.Builder
	for _, tool := range servers.Tools() {
		fmt.Fprintf(&list, "- %s: %s %s\n", tool.Name, tool.Description, tool.RawInputSchema)
	}
	return list.String()
}

func shellWords(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}

// lookUpRounds is the most rounds that one of a trial's find jobs made, since they run side by side.
func (t *trial) lookUpRounds() (int, error) {
	var p progress
	if err := readJSON(t.progressFile(), &p); err != nil {
		return 0, err
	}
	most := 0
	for _, job := range p.Jobs {
		if job.Schema != review.FindingsSchema {
			continue
		}
		log, err := os.ReadFile(filepath.Join(job.Folder, callsFile))
		if err != nil {
			return 0, err
		}
		most = max(most, strings.Count(string(log), "\n"))
	}
	return most, nil
}
