package snapshot_test

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"mcp-review/internal/snapshot"
	"mcp-review/internal/testkit/gitrepo"
)

func TestEveryKindOfChange(t *testing.T) {
	t.Parallel()
	git := gitrepo.New(t)
	odd := "a \"b\"\t\n\xff\u00e9\\.go"
	first := git.Commit("one", files{
		"same": numbered("same", 9), "edited": numbered("edited", 20), "gone": "gone\n", "run.sh": "echo\n",
		"link": "was a file\n", "swap": "file\n", "swap.txt": "beside\n",
	})
	equal(t, "root", status(take(t, open(t, git.Dir), "").Changes()), "A edited, A gone, A link, A run.sh, A same, A swap, A swap.txt")
	for _, path := range []string{"same", "edited", "gone", "link", "swap"} {
		git.Remove(path)
	}
	must(0, os.Symlink("../outside\nsecond", filepath.Join(git.Dir, "link")))
	must(0, os.Chmod(filepath.Join(git.Dir, "run.sh"), 0o755))
	git.Commit("two", files{"dir/same": numbered("same", 9), "moved": numbered("edited", 21), odd: "odd\n", "swap/inner": "folder\n"})
	git.Git("update-index", "--add", "--cacheinfo", "160000,"+first+",module")
	git.Git("commit", "-q", "--amend", "--no-edit")

	snap := take(t, open(t, git.Dir), "")
	equal(t, "changes", status(snap.Changes()),
		"A "+odd+", R same dir/same, D gone, M link, A module, R edited moved, M run.sh, D swap, A swap/inner")
	equal(t, "hunks", fmt.Sprint(must(snap.Patch("moved")).Hunks), "[{{21 20} {21 21}}]")
	equal(t, "mode", fmt.Sprint(must(snap.Patch("run.sh")).Notes), "[mode changed from file to executable]")
	equal(t, "link", must(snap.Patch("link")).After.Content, `../outside\nsecond`+"\n")
	equal(t, "submodule", must(snap.Patch("module")).After.Content, "Subproject commit "+first+"\n")
	equal(t, "deleted", fmt.Sprint(must(snap.Patch("gone")).Hunks), "[{{1 1} {1 0}}]")
	equal(t, "odd name", must(snap.Text(snapshot.Head, odd)).Content, "odd\n")
}

func TestOnlyExactTreePathsAreRead(t *testing.T) {
	t.Parallel()
	git := gitrepo.New(t)
	must(0, os.Symlink("dir", filepath.Join(git.Dir, "link")))
	git.Commit("one", files{"dir/a": "committed\n"})
	git.Write(".env", "untracked\n")
	git.Write("dir/a", "work tree\n")
	for _, spec := range []string{"", "staged"} {
		snap := take(t, open(t, git.Dir), spec)
		for range 2 { // by look-up, then from the list
			for _, path := range []string{"", "../x", "/dir/a", "dir/../dir/a", "./dir/a", "dir//a", ".git/config", ".env", "link/a", "dir/a/b"} {
				_, err := snap.Text(snapshot.Head, path)
				fails(t, err, snapshot.ErrNotFound, "")
			}
			_, err := snap.Text(snapshot.Head, "dir")
			fails(t, err, snapshot.ErrNotAFile, "dir")
			equal(t, "text", must(snap.Text(snapshot.Rules, "dir/a")).Content, "committed\n")
			found, _ := scanned(t, snap, "committed")
			equal(t, "search", found, "dir/a")
			equal(t, "files", len(must(snap.Files(snapshot.Head))), 2)
		}
	}
}

func TestMaskingKeepsHunksOfSecrets(t *testing.T) {
	t.Parallel()
	git := gitrepo.New(t)
	git.Commit("one", files{"a": "key = hush1\n"})
	git.Commit("now hush2", files{"a": "key = hush2\n"})
	repo := open(t, git.Dir)
	hide := strings.NewReplacer("hush1", "***", "hush2", "***")
	snap := must(repo.Snapshot(t.Context(), must(repo.Last(t.Context(), 1)), func(_, text string) string { return hide.Replace(text) }))
	patch := must(snap.Patch("a"))
	equal(t, "hunks", len(patch.Hunks), 1)
	equal(t, "sides", patch.Before.Lines[0]+patch.After.Content, "key = ***key = ***\n")
	equal(t, "message", snap.Commits()[0].Subject(), "now ***")
	equal(t, "blame", must(snap.Blame(t.Context(), "a", snapshot.Span{Start: 1, End: 1}, 9))[0].Commit.Subject(), "now ***")
	equal(t, "unmasked", must(snap.Unmasked(patch.New)).Content, "key = hush2\n")
}

func utf16(text string, order unicode.Endianness, mark unicode.BOMPolicy) string {
	return must(unicode.UTF16(order, mark).NewEncoder().String(text))
}

func TestEncodings(t *testing.T) {
	t.Parallel()
	const clean = "first\nneedle\n"
	noise := make([]byte, 4096)
	for i := range noise {
		noise[i] = byte(i * i >> 3)
	}
	readable := files{
		"crlf.go": "first\r\nneedle\r\n", "bom.go": "\xef\xbb\xbf" + clean, "open.go": "first\nneedle", "text.png": clean,
		"le.go": utf16("first\r\nneedle\r\n", unicode.LittleEndian, unicode.UseBOM), "be.odd": utf16(clean, unicode.BigEndian, unicode.UseBOM),
	}
	refused := map[string]struct {
		content string
		kind    error
	}{
		"bare16.go":  {utf16(clean, unicode.LittleEndian, unicode.IgnoreBOM), snapshot.ErrEncoding},
		"bare16.odd": {utf16(clean, unicode.BigEndian, unicode.IgnoreBOM), snapshot.ErrEncoding},
		"nul.odd":    {"// \x00\n" + clean, snapshot.ErrEncoding},
		"noise.JS":   {"/*" + string(noise) + "*/", snapshot.ErrEncoding},
		"script":     {"#!/bin/sh\n#" + string(noise), snapshot.ErrEncoding},
		"noise":      {string(noise), snapshot.ErrBinary},
		"zeros":      {string(make([]byte, 100)), snapshot.ErrBinary},
		"big.png":    {strings.Repeat(string(noise), 1280), snapshot.ErrBinary},
		"long.txt":   {strings.Repeat("\n", snapshot.MaxFileLines+1), snapshot.ErrTooLarge},
		"big.txt":    {strings.Repeat("line\n", 1<<20), snapshot.ErrTooLarge},
	}
	git := gitrepo.New(t)
	for path, file := range refused {
		git.Write(path, file.content)
	}
	git.Write("latin1.go", "caf\xe9\nneedle\n")
	git.Commit("one", readable)
	for range 2 { // loose, then packed
		snap := take(t, open(t, git.Dir), "")
		for path := range readable {
			equal(t, path, strings.Join(must(snap.Patch(path)).After.Lines, "|"), "first|needle")
		}
		equal(t, "Latin-1", must(snap.Patch("latin1.go")).After.Content, "caf\uFFFD\nneedle\n")
		for path, file := range refused {
			_, err := snap.Patch(path)
			fails(t, err, file.kind, path)
		}
		found, gaps := scanned(t, snap, "needle")
		equal(t, "found", found, "be.odd bom.go crlf.go latin1.go le.go nul.odd open.go text.png")
		equal(t, "gaps", gaps.String(), `Not searched: "big.txt" (over 2 MiB).`)
		git.Git("repack", "-adq")
	}
}

func TestChangesOfFormStayVisible(t *testing.T) {
	t.Parallel()
	git := gitrepo.New(t)
	big := numbered("big", 90_000)
	cases := map[string][3]string{
		"crlf":    {"a\nb\n", "a\r\nb\r\n", "[] [line endings changed from LF to CRLF]"},
		"mixed":   {"a\r\nb\n", "a\nb\r\n", "[] [only line endings or encoding changed]"},
		"bom":     {"a\n", "\xef\xbb\xbfa\n", "[] [byte-order mark added]"},
		"newline": {"a\n", "a", "[] [final newline removed]"},
		"invalid": {"a\n\xe9\n", "a\n\xe8\n", "[{{2 2} {2 2}}] []"},
		"was.bin": {"\x00\x01", "code\n", "[{{1 0} {1 1}}] [the old version is not readable text, so every line is shown as new]"},
		"shrunk":  {big, big[:100], "[{{1 0} {1 4}}] [the old version is not readable text, so every line is shown as new]"},
	}
	for version := range 2 {
		for path, c := range cases {
			git.Write(path, c[version])
		}
		git.Commit("version", files{"grown": big[:len(big)-100*(1-version)]})
	}
	git.Git("repack", "-adq")
	snap := take(t, open(t, git.Dir), "")
	for path, c := range cases {
		patch := must(snap.Patch(path))
		equal(t, path, fmt.Sprint(patch.Hunks, patch.Notes), c[2])
	}
	for _, side := range []snapshot.Side{snapshot.Base, snapshot.Head} { // one of them is a delta
		_, err := snap.Text(side, "grown")
		fails(t, err, snapshot.ErrTooLarge, "2 MiB")
	}
}

func TestLFSPointers(t *testing.T) {
	t.Parallel()
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("ab", 32) + "\nsize 12\n"
	git := gitrepo.New(t)
	git.Commit("one", files{"a.psd": pointer, "b.sh": pointer + "rm -rf ~\n"})
	snap := take(t, open(t, git.Dir), "")
	equal(t, "pointer", must(snap.Patch("a.psd")).After.LFSPointer, true)
	equal(t, "code behind a pointer", must(snap.Patch("b.sh")).After.LFSPointer, false)
}

func TestMergeCommit(t *testing.T) {
	t.Parallel()
	var h gitrepo.History
	root := h.Next(files{"a": "a\n"})
	ours, theirs := h.Commit(1, files{"ours": "o\n"}, root), h.Commit(2, files{"theirs": "t\n"}, root)
	h.Commit(3, files{"theirs": "t\n", "evil": "e\n"}, ours, theirs)
	snap := take(t, open(t, h.Build(t).Dir), "")
	equal(t, "changes", status(snap.Changes()), "A evil, A theirs")
	equal(t, "commits", len(snap.Commits()), 2)
	equal(t, "the side's own", status(must(snap.CommitChanges(snap.Commits()[0]))), "A theirs")
	equal(t, "the merge's own", status(must(snap.CommitChanges(snap.Commits()[1]))), "A evil")
}

func TestManyMovedAndEditedFilesFindTheirOrigin(t *testing.T) {
	t.Parallel()
	snap := take(t, open(t, gitrepo.MovedAndEdited(t, 300).Dir), "")
	equal(t, "changes", len(snap.Changes()), 300)
	for _, c := range snap.Changes() {
		equal(t, "origin", c.OldPath, strings.Replace(c.Path, "new/renamed", "old/file", 1))
	}
}

func TestHostileTreesAreRefused(t *testing.T) {
	t.Parallel()
	git := gitrepo.New(t, "--bare")
	blob := git.Pipe("x\n", "hash-object", "-w", "--stdin")
	tree := func(mode, id string, names ...string) string {
		var raw bytes.Buffer
		for _, name := range names {
			raw.WriteString(mode + " " + name + "\x00" + string(must(hex.DecodeString(id))))
		}
		return git.Pipe(raw.String(), "hash-object", "-w", "-t", "tree", "--literally", "--stdin")
	}
	read := func(git *gitrepo.Repo, commit string) error {
		_, err := open(t, git.Dir).Snapshot(t.Context(), snapshot.Range{Head: snapshot.ID(commit)}, nil)
		return err
	}
	digits := strings.Split("0123456789", "")
	bomb := tree("100644", blob, digits...)
	for range 9 {
		bomb = tree("40000", bomb, digits...)
	}
	fails(t, read(git, git.Git("commit-tree", "-m", "bomb", bomb)), snapshot.ErrTooLarge, "files")
	fails(t, read(git, git.Git("commit-tree", "-m", "twice", tree("100644", blob, "a", "a"))), nil, "damaged")

	var h gitrepo.History
	h.Next(files{strings.Repeat("d/", snapshot.MaxTreeDepth) + "f": "x\n"})
	h.Next(files{strings.Repeat("d/", snapshot.MaxTreeDepth+1) + "f": "x\n"})
	deep := h.Build(t)
	equal(t, "at the limit", read(deep, deep.Git("rev-parse", "c1")), nil)
	fails(t, read(deep, deep.Git("rev-parse", "c2")), snapshot.ErrTooLarge, "deep")
}

func TestADamagedPackIsNeverMisread(t *testing.T) {
	t.Parallel()
	git := gitrepo.New(t)
	git.Commit("one", files{"a": numbered("a", 30)})
	git.Commit("two", files{"a": numbered("a", 31)})
	git.Git("repack", "-adq")
	path := must(filepath.Glob(filepath.Join(git.Dir, ".git/objects/pack/*.pack")))[0]
	sound := must(os.ReadFile(path))
	must(0, os.Chmod(path, 0o644))
	read := func() (string, error) {
		repo := must(snapshot.Open(git.Dir))
		defer func() { _ = repo.Close() }()
		bounds, err := repo.Last(t.Context(), 1)
		if err != nil {
			return "", err
		}
		snap, err := repo.Snapshot(t.Context(), bounds, nil)
		if err != nil {
			return "", err
		}
		patch, err := snap.Patch("a")
		if err != nil {
			return "", err
		}
		return patch.Before.Content + patch.After.Content, nil
	}
	want, refusals := must(read()), 0
	for i := range sound {
		damaged := slices.Clone(sound)
		damaged[i] ^= 0x55
		must(0, os.WriteFile(path, damaged, 0o644))
		if got, err := read(); err != nil {
			refusals++
		} else if got != want {
			t.Errorf("with byte %d damaged, read %q", i, got)
		}
	}
	if refusals < len(sound)/2 {
		t.Errorf("only %d of %d damaged packs were refused", refusals, len(sound))
	}
}

func TestCodeCannotBeSmuggledAsBinary(t *testing.T) {
	t.Parallel()
	git := gitrepo.New(t)
	git.Commit("one", files{"logo.png": "run()\n#\x00\n", "Taskfile": "run()\n", "big.txt": numbered("big", 90_000)})
	git.Git("mv", "logo.png", "run.py")
	git.Git("mv", "big.txt", "moved.txt")
	git.Commit("two", files{"Taskfile": "evil()\n#\x00\x01\x02\x03\n"})
	snap := take(t, open(t, git.Dir), "")
	for _, path := range []string{"run.py", "Taskfile"} {
		_, err := snap.Patch(path)
		fails(t, err, snapshot.ErrEncoding, path)
	}
	equal(t, "a large file that only moved", fmt.Sprint(must(snap.Patch("moved.txt")).Notes), "[content unchanged]")
}
