package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"mcp-review/host/assistant"
	"mcp-review/host/review"
)

// progress is how far the external review of a trial has come.
type progress struct {
	RunID, SourceID string
	Jobs            []handout
}

// handout is a job that has been written to a folder.
type handout struct {
	JobID    string
	Schema   review.Schema
	Folder   string
	Accepted bool
}

func (t *trial) progressFile() string { return t.private("progress.json") }

func prepare(ctx context.Context, flags *flag.FlagSet, args []string, out io.Writer) error {
	s, err := newStudy(flags, args)
	if err != nil {
		return err
	}
	return s.advance(ctx, out)
}

func collect(ctx context.Context, flags *flag.FlagSet, args []string, out io.Writer) error {
	s, err := openStudy(flags, args)
	if err != nil {
		return err
	}
	return s.advance(ctx, out)
}

// advance takes every trial as far as the answers allow, and lists the folders that still need one.
func (s *study) advance(ctx context.Context, out io.Writer) error {
	var waiting []string
	finished := 0
	err := s.each(func(t *trial) error {
		if !exists(t.reportFile()) {
			folders, err := t.advance(ctx, out)
			if waiting = append(waiting, folders...); err != nil || len(folders) > 0 {
				return err
			}
		}
		finished++
		return nil
	})
	slices.Sort(waiting) // the corpus's order would tell regressions from clean commits
	for _, folder := range waiting {
		fmt.Fprintln(out, "waiting", folder)
	}
	fmt.Fprintf(out, "%d of %d cases finished; %d jobs wait for an answer\n", finished, len(s.trials), len(waiting))
	return err
}

func (t *trial) advance(ctx context.Context, out io.Writer) (waiting []string, err error) {
	var p progress
	if exists(t.progressFile()) {
		err = readJSON(t.progressFile(), &p)
	} else if err = t.makeView(ctx); err == nil {
		err = t.exchange(ctx, &p, nil, "prepare", t.Range())
	}
	if err != nil {
		return nil, err
	}
	for i := 0; i < len(p.Jobs); i++ { // an accepted answer may add jobs
		if err := t.submit(ctx, &p, i, out); err != nil {
			return nil, err
		}
		if !p.Jobs[i].Accepted {
			waiting = append(waiting, p.Jobs[i].Folder)
		}
	}
	if len(waiting) > 0 {
		return waiting, nil
	}
	return nil, t.saveReport(t.command(ctx, nil, "external", "report", "--output", "json"))
}

// refusal is the binary's reason for not doing what it was asked.
type refusal struct{ error }

// submit sends a job's answer if there is one. A refused answer is set aside, with the reason next to it.
func (t *trial) submit(ctx context.Context, p *progress, i int, out io.Writer) error {
	job := p.Jobs[i]
	file := filepath.Join(job.Folder, answerFile)
	if job.Accepted || !exists(file) {
		return nil
	}
	answer, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	request, err := json.Marshal(assistant.SubmitArgs{
		Version: assistant.ProtocolVersion, RunID: p.RunID, SourceID: p.SourceID, JobID: job.JobID, Schema: job.Schema, Answer: string(answer),
	})
	if err != nil {
		return err
	}
	p.Jobs[i].Accepted = true
	err = t.exchange(ctx, p, bytes.NewReader(request), "submit")
	if !errors.As(err, new(refusal)) || ctx.Err() != nil {
		return err
	}
	p.Jobs[i].Accepted = false
	fmt.Fprintf(out, "refused %s: %v\n", job.Folder, err)
	return errors.Join(
		writeFile(filepath.Join(job.Folder, "problem.txt"), err.Error()+"\n", 0o600),
		os.Rename(file, filepath.Join(job.Folder, "refused.json")))
}

// exchange runs one external command, writes out the new jobs of its reply, and saves the progress.
func (t *trial) exchange(ctx context.Context, p *progress, stdin io.Reader, args ...string) error {
	printed, runErr := output(t.command(ctx, stdin, append([]string{"external"}, args...)...))
	var reply assistant.Reply
	if err := json.Unmarshal([]byte(printed), &reply); err != nil || reply.RunID == "" {
		return refusal{cmp.Or(runErr, err, errors.New("the reply names no run"))}
	}
	p.RunID, p.SourceID = reply.RunID, reply.SourceID
	for _, job := range reply.Jobs {
		if slices.ContainsFunc(p.Jobs, func(h handout) bool { return h.JobID == job.ID }) {
			continue
		}
		folder, err := t.handOut(job)
		if err != nil {
			return err
		}
		p.Jobs = append(p.Jobs, handout{JobID: job.ID, Schema: job.Schema, Folder: folder})
	}
	return writeJSON(t.progressFile(), p)
}
