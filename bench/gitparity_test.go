package bench

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing"

	"mcp-review/internal/snapshot"
	"mcp-review/internal/testkit/gitrepo"
)

const (
	parityCommitsEach = 520
	parityMinCommits  = 2000
	parityMinClones   = 4
)

type parityTally struct {
	commits, files, rebuilt, unreadable int
	gitRenames, ourRenames, sameRenames int
}

// TestGitParity compares the latest commits of real clones with git:
//
//	MCP_REVIEW_BENCH_CLONES=a:b:c:d go test ./bench -run GitParity -v
func TestGitParity(t *testing.T) {
	clones := filepath.SplitList(os.Getenv("MCP_REVIEW_BENCH_CLONES"))
	if len(clones) == 0 {
		t.Skip("set MCP_REVIEW_BENCH_CLONES to a colon-separated list of clones")
	}
	var tally parityTally
	for _, clone := range clones {
		tally.compareClone(t, clone)
	}
	t.Logf("%d commits in %d clones, %d changed files: %d rebuilt from hunks, %d not readable as text",
		tally.commits, len(clones), tally.files, tally.rebuilt, tally.unreadable)
	t.Logf("renames: git %d, ours %d, the same pair %d", tally.gitRenames, tally.ourRenames, tally.sameRenames)
	if tally.commits < parityMinCommits || len(clones) < parityMinClones {
		t.Errorf("want at least %d commits in %d clones", parityMinCommits, parityMinClones)
	}
}

func (tally *parityTally) compareClone(t *testing.T, clone string) {
	repo, err := snapshot.Open(clone)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = repo.Close() }()
	git := gitrepo.At(t, clone)
	git.Env = []string{"GIT_DIR=" + repo.GitDir()}
	for _, id := range strings.Fields(git.Git("rev-list", "--min-parents=1", "-n", strconv.Itoa(parityCommitsEach), "HEAD")) {
		bounds, err := repo.ParseRange(t.Context(), id)
		if err != nil {
			t.Fatal(err)
		}
		snap, err := repo.Snapshot(t.Context(), bounds, nil)
		if err != nil {
			t.Fatal(err)
		}
		tally.commits++
		tally.compareFiles(t, git, snap, id)
		for _, change := range snap.Changes() {
			tally.rebuild(t, snap, change)
		}
	}
}

// compareFiles demands git's paths, modes and ids. Which deletion goes with
// which addition is a guess on both sides, so that is only counted.
func (tally *parityTally) compareFiles(t *testing.T, git *gitrepo.Repo, snap *snapshot.Snapshot, id string) {
	var got, want, renames []string
	side := func(list *[]string, sign, mode, id, path string) {
		if strings.Trim(mode, "0") != "" {
			*list = append(*list, strings.Join([]string{sign, mode, id, path}, " "))
		}
	}
	for _, c := range snap.Changes() {
		side(&got, "-", fmt.Sprintf("%o", uint32(c.Old.Mode)), string(c.Old.ID), c.OldPath)
		side(&got, "+", fmt.Sprintf("%o", uint32(c.New.Mode)), string(c.New.ID), c.Path)
		if c.Kind == snapshot.Renamed {
			renames = append(renames, c.OldPath+"\x00"+c.Path)
		}
	}
	tally.ourRenames += len(renames)
	diff := []string{"diff", "--raw", "-z", "--no-abbrev", "-l0", "--ignore-submodules=none", id + "^", id}
	out, err := git.Command(append(diff, "-M")...).Output()
	if err != nil { // a clone without its large blobs
		out = []byte(git.Git(append(diff, "--no-renames")...))
	}
	for records := strings.Split(string(out), "\x00"); len(records) > 1; {
		fields, paths := strings.Fields(records[0][1:]), records[1:2]
		if fields[4][0] == 'R' {
			paths = records[1:3]
			tally.gitRenames++
			if slices.Contains(renames, strings.Join(paths, "\x00")) {
				tally.sameRenames++
			}
		}
		side(&want, "-", fields[0], fields[2], paths[0])
		side(&want, "+", fields[1], fields[3], paths[len(paths)-1])
		records = records[1+len(paths):]
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("%s: changed files differ\n got %q\nwant %q", id, got, want)
	}
}

// rebuild applies the hunks to the base. The result must hash to git's id for the head.
func (tally *parityTally) rebuild(t *testing.T, snap *snapshot.Snapshot, change snapshot.Change) {
	tally.files++
	patch, err := snap.Patch(change.Path)
	for _, excuse := range []error{snapshot.ErrBinary, snapshot.ErrTooLarge, snapshot.ErrEncoding, snapshot.ErrMissing} {
		if errors.Is(err, excuse) {
			if tally.unreadable++; !errors.Is(err, snapshot.ErrBinary) {
				t.Logf("%s: %v", snap.Range().Head.Short(), err)
			}
			return
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	next := 1
	for _, h := range patch.Hunks {
		lines = append(lines, patch.Before.Slice(snapshot.Span{Start: next, End: h.Old.Start - 1})...)
		lines = append(lines, patch.After.Slice(h.New)...)
		next = h.Old.End + 1
	}
	lines = append(lines, patch.Before.Slice(snapshot.Span{Start: next, End: len(patch.Before.Lines)})...)
	after := patch.After
	content := strings.Join(lines, "\n")
	if len(lines) > 0 && !after.NoFinalNewline {
		content += "\n"
	}
	verbatim := change.New.Mode.IsFile() && after.ID != "" && !after.CRLF && !after.BOM && !strings.ContainsRune(content, utf8.RuneError)
	if content != after.Content || verbatim && plumbing.ComputeHash(plumbing.BlobObject, []byte(content)).String() != string(change.New.ID) {
		t.Errorf("%s: the hunks of %s do not give the head", snap.Range().Head, change.Path)
	}
	tally.rebuilt++
}
