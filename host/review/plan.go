package review

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"mcp-review/report"
)

// Change is what to plan for.
type Change struct {
	// Paths are the files to review. Each has a readable patch.
	Paths []string
	// Whole are those of Paths to show as new files, since their old versions were never read.
	Whole map[string]bool
	// Links pair files that belong in one job, strongest first. It is called only for a change of several jobs.
	Links func(paths []string) [][2]string
	// Recheck are open findings that the change may have fixed.
	Recheck []report.Finding
}

// Plan divides a change into jobs and preloads each with its context.
func Plan(ctx context.Context, source Source, change Change, options Options) (*Engine, error) {
	e := &Engine{source: source, state: State{Options: options, Whole: change.Whole}}
	files, err := e.admit(change.Paths)
	if err != nil {
		return nil, err
	}
	batches := pack(files, nil, options.JobSize)
	if len(batches) > 1 {
		batches = pack(files, change.Links(slices.Sorted(maps.Keys(files))), options.JobSize)
	}
	briefs := make([]brief, len(batches))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, parts := range batches {
		group.Go(func() error {
			briefs[i] = e.brief(ctx, parts, options.MaxJobBytes, len(batches) > 1)
			return nil
		})
	}
	_ = group.Wait()

	readings := slices.Compact(slices.Sorted(slices.Values(options.Only)))
	if len(readings) == 0 {
		readings = []string{generalJob}
	}
	for i, b := range briefs {
		for _, reading := range readings {
			e.state.Tasks = append(e.state.Tasks, e.findTask(fmt.Sprintf("%s-%d", reading, i+1), reading, b))
		}
	}
	e.state.Tasks = append(e.state.Tasks, e.recheckTasks(change.Recheck)...)
	return e, nil
}

func (e *Engine) findTask(id, reading string, b brief) *task {
	if b.note != "" && !slices.Contains(e.state.Notes, b.note) {
		e.state.Notes = append(e.state.Notes, b.note)
	}
	return &task{ID: id, Schema: FindingsSchema, Reading: reading, Parts: b.parts, Body: b.body, Intent: b.intent, Status: pending}
}

// plannedFile is a file that will be read.
type plannedFile struct {
	path  string
	parts []part
	bytes int
	risk  int
}

// admit takes files, riskiest first, until a limit is reached. It returns them by path.
func (e *Engine) admit(paths []string) (map[string]plannedFile, error) {
	options := e.state.Options
	var files []plannedFile
	for _, path := range paths {
		patch, err := e.patch(path)
		if err != nil {
			return nil, err
		}
		f := plannedFile{path: path, parts: e.divide(patch, patch.Hunks, options.JobSize), risk: risk(patch)}
		for _, p := range f.parts {
			f.bytes += p.Bytes
		}
		files = append(files, f)
	}
	slices.SortStableFunc(files, func(a, b plannedFile) int { return cmp.Compare(b.risk, a.risk) })

	admitted := map[string]plannedFile{}
	room := options.MaxBytes / max(len(options.Only), 1)
	for _, f := range files {
		fate := report.File{Path: f.path, Status: report.Unreviewed}
		switch {
		case len(admitted) >= options.MaxFiles:
			fate.Reason = fmt.Sprintf("past the limit of %d files; raise --max-files", options.MaxFiles)
		case f.bytes > room:
			fate.Reason = "past the token budget; raise --max-tokens"
		default:
			fate.Status, admitted[f.path] = report.Reviewed, f
			room -= f.bytes
		}
		e.state.Files = append(e.state.Files, fate)
	}
	return admitted, nil
}

// batch is the parts of one job.
type batch struct {
	parts       []part
	bytes, risk int
}

func (b *batch) absorb(other *batch) {
	b.parts, b.bytes, b.risk = append(b.parts, other.parts...), b.bytes+other.bytes, max(b.risk, other.risk)
}

// pack fills jobs with groups of linked files, neighbours together, and puts the riskiest job first.
func pack(files map[string]plannedFile, links [][2]string, jobSize int) [][]part {
	var full, open []*batch
	groups := map[string]*batch{}
	paths := slices.Sorted(maps.Keys(files))
	for _, path := range paths {
		// Only the last part of a divided file has room for company.
		for i, p := range files[path].parts {
			groups[path] = &batch{[]part{p}, p.Bytes, files[path].risk}
			if i < len(files[path].parts)-1 {
				full = append(full, groups[path])
			}
		}
	}
	for _, link := range links {
		a, b := groups[link[0]], groups[link[1]]
		if a == nil || b == nil || a == b || a.bytes+b.bytes > jobSize {
			continue
		}
		a.absorb(b)
		for _, p := range b.parts {
			groups[p.Path] = a
		}
	}
	for _, path := range paths {
		group := groups[path]
		if group.parts[0].Path != path {
			continue
		}
		// Looking back a few jobs fills their gaps without scattering a folder.
		const lookBack = 4
		recent := open[max(len(open)-lookBack, 0):]
		if i := slices.IndexFunc(recent, func(b *batch) bool { return b.bytes+group.bytes <= jobSize }); i >= 0 {
			recent[i].absorb(group)
		} else {
			open = append(open, group)
		}
	}
	batches := slices.Concat(full, open)
	slices.SortStableFunc(batches, func(a, b *batch) int { return cmp.Compare(b.risk, a.risk) })
	jobs := make([][]part, len(batches))
	for i, b := range batches {
		jobs[i] = b.parts
	}
	return jobs
}

// splitFind halves a job's changes and gives each half about half the text.
func (e *Engine) splitFind(ctx context.Context, t *task) []*task {
	parts := t.Parts
	if len(parts) == 1 {
		if patch, err := e.patch(parts[0].Path); err == nil {
			parts = e.divide(patch, parts[0].Hunks, max(parts[0].Bytes*2/3, minPartBytes))
		}
	}
	var tasks []*task
	size := len(e.systemText(t)) + len(t.Body)/2
	for half := range slices.Chunk(parts, (len(parts)+1)/2) {
		id := fmt.Sprintf("%s.%d", t.ID, len(tasks)+1)
		tasks = append(tasks, e.findTask(id, t.Reading, e.brief(ctx, half, size, true)))
	}
	if len(tasks) == 1 && len(tasks[0].Body) >= len(t.Body) {
		return nil
	}
	return tasks
}
