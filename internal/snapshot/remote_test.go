package snapshot_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"mcp-review/internal/snapshot"
	"mcp-review/internal/testkit/gitrepo"
)

const token = "letmein"

// project is 300 incompressible files, then small commits. Each commit writes
// a version of "log" that only it has.
func project(t *testing.T, commits int) (*gitrepo.Repo, *gitrepo.Server) {
	var h gitrepo.History
	tree := files{}
	for i := range 300 {
		var content strings.Builder
		for line := range 40 {
			fmt.Fprintf(&content, "%x\n", sha256.Sum256(fmt.Append(nil, i, line)))
		}
		tree[fmt.Sprintf("d%d/f%d", i%10, i)] = content.String()
	}
	h.Next(tree)
	for i := range commits {
		path := fmt.Sprintf("d%d/f%d", i%10, i)
		h.Next(files{path: tree[path] + "edited\n", "log": numbered("log", i+1)})
	}
	git := h.Build(t)
	return git, gitrepo.Serve(t, git, token)
}

func folderState(dir string) string {
	var state strings.Builder
	must(0, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		info := must(entry.Info())
		fmt.Fprintln(&state, path, info.Size(), info.ModTime())
		return err
	}))
	return state.String()
}

// readAll reads what a review reads, and returns it.
func readAll(snap *snapshot.Snapshot) string {
	var all strings.Builder
	for _, change := range snap.Changes() {
		patch := must(snap.Patch(change.Path))
		fmt.Fprintln(&all, patch.Change, patch.Hunks, patch.Before.Content)
	}
	for _, c := range snap.Commits() {
		for _, change := range must(snap.CommitChanges(c)) {
			fmt.Fprintln(&all, c.ID, must(snap.Unmasked(change.New)).Content)
		}
	}
	return all.String()
}

func TestAPushFetchesAboutItsChange(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fetchArgs []string
		filters   string
	}{
		"shallow": {nil, "true"}, "no filters": {nil, "false"},
		"blobless": {[]string{"--filter=blob:none"}, "true"}, "treeless": {[]string{"--filter=tree:0"}, "true"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			git, server := project(t, 30)
			git.Git("config", "uploadpack.allowFilter", c.filters)
			spec := git.Git("rev-parse", "main~5") + ".." + git.Git("rev-parse", "main")
			want := readAll(take(t, open(t, git.Dir), spec))
			checkout := server.Checkout(t, "main", c.fetchArgs...)
			state, tree, requests := folderState(checkout.Dir), server.BytesSent(), server.Requests()

			repo := open(t, checkout.Dir)
			repo.UseRemote(snapshot.Remote{URL: server.URL, Password: token})
			equal(t, "review", readAll(take(t, repo, spec)), want)
			sent, made := server.BytesSent()-tree, server.Requests()-requests
			t.Logf("%d bytes in %d requests; the checkout took %d bytes", sent, made, tree)
			if sent > tree/20 || made > 5 {
				t.Error("too much was fetched")
			}
			equal(t, "checkout", folderState(checkout.Dir), state)

			var fetched bytes.Buffer
			must(0, repo.WriteFetched(&fetched))
			child := open(t, checkout.Dir)
			must(0, child.LoadFetched(&fetched))
			equal(t, "in a child", readAll(take(t, child, spec)), want)
			equal(t, "the child's requests", server.Requests()-requests, made)
		})
	}
}

func TestLongRangesAndBlameMakeFewRequests(t *testing.T) {
	t.Parallel()
	git, server := project(t, 200)
	repo := open(t, server.Checkout(t, "main").Dir)
	repo.UseRemote(snapshot.Remote{URL: server.URL, Password: token})
	snap := take(t, repo, "")
	before := server.Requests()
	spans := must(snap.Blame(t.Context(), "log", snapshot.Span{Start: 1, End: 200}, 1000))
	equal(t, "oldest known", spans[0].Known, false)
	equal(t, "newest known", spans[len(spans)-1].Known, true)
	equal(t, "blame's requests", server.Requests()-before, snapshot.MaxBlameFetches)

	repo = open(t, server.Checkout(t, "main").Dir)
	repo.UseRemote(snapshot.Remote{URL: server.URL, Password: token})
	before = server.Requests()
	spec := git.Git("rev-parse", "c1") + "..HEAD"
	equal(t, "review", readAll(take(t, repo, spec)), readAll(take(t, open(t, git.Dir), spec)))
	if made := server.Requests() - before; made > 8 {
		t.Errorf("%d requests for 200 commits", made)
	}
}

func TestASparseCloneIsSearchedWhole(t *testing.T) {
	t.Parallel()
	git, _ := project(t, 2)
	server := gitrepo.Serve(t, git, "")
	clone := gitrepo.Clone(t, server.URL, "--filter=blob:none", "--sparse")
	state := folderState(clone.Dir)
	found, gaps := scanned(t, take(t, open(t, clone.Dir), ""), "edited")
	equal(t, "found", found+gaps.String(), "d0/f0 d1/f1")
	equal(t, "clone", folderState(clone.Dir), state)

	clone.Git("remote", "set-url", "origin", server.ServerURL+"/moved")
	repo := open(t, clone.Dir)
	repo.UseRemote(snapshot.Remote{URL: server.ServerURL + "/moved"})
	snap := take(t, repo, "")
	found, gaps = scanned(t, snap, "log line")
	equal(t, "found offline", found, "log")
	equal(t, "missing", len(gaps.Missing), 300)
	_, err := snap.Patch("d1/f1")
	fails(t, err, snapshot.ErrMissing, "partial")
}

func TestRemoteFailures(t *testing.T) {
	t.Parallel()
	git, server := project(t, 2)
	checkout := server.Checkout(t, "main")
	parent := snapshot.ID(git.Git("rev-parse", "main~"))
	use := func(remote snapshot.Remote) *snapshot.Repo {
		repo := open(t, checkout.Dir)
		repo.UseRemote(remote)
		return repo
	}
	serve := func(handler http.HandlerFunc) string {
		proxy := httptest.NewServer(handler)
		t.Cleanup(proxy.Close)
		return proxy.URL + "/owner/project"
	}

	repo := use(snapshot.Remote{URL: strings.Replace(server.URL, "//", "//user:"+token+"@", 1)})
	_, err := repo.Commit(t.Context(), snapshot.ID(strings.Repeat("1", 40)))
	fails(t, err, snapshot.ErrGone, "force-pushed")
	equal(t, "token in the error", strings.Contains(err.Error(), token), false)
	equal(t, "after a miss", must(repo.Commit(t.Context(), parent)).ID, parent)
	equal(t, "ref", string(must(repo.RemoteRef(t.Context(), "refs/heads/main"))), git.Git("rev-parse", "main"))
	_, err = repo.RemoteRef(t.Context(), "refs/heads/nope")
	fails(t, err, snapshot.ErrNotFound, "nope")

	_, err = use(snapshot.Remote{URL: server.URL, Password: "wrong"}).Commit(t.Context(), parent)
	fails(t, err, snapshot.ErrMissing, "check the token")
	equal(t, "refused is not gone", errors.Is(err, snapshot.ErrGone), false)

	var calls atomic.Int32
	flaky := serve(func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1) == 2 {
			http.Error(w, "busy", http.StatusBadGateway)
			return
		}
		server.ServeHTTP(w, r)
	})
	must(use(snapshot.Remote{URL: flaky, Password: token}).Commit(t.Context(), parent))

	ctx, cancel := context.WithCancel(t.Context())
	silent := serve(func(_ http.ResponseWriter, r *http.Request) { cancel(); <-r.Context().Done() })
	_, err = use(snapshot.Remote{URL: silent}).Commit(ctx, parent)
	fails(t, err, context.Canceled, "fetch-depth")

	var leaked atomic.Bool
	elsewhere := serve(func(w http.ResponseWriter, r *http.Request) {
		leaked.Store(leaked.Load() || r.Header.Get("Authorization") != "")
		r.SetBasicAuth("", token)
		server.ServeHTTP(w, r)
	})
	redirecting := serve(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, elsewhere+"/info/refs?"+r.URL.RawQuery, http.StatusFound)
	})
	must(use(snapshot.Remote{URL: redirecting, Password: token}).Commit(t.Context(), parent))
	equal(t, "token followed a redirect", leaked.Load(), false)

	secure := httptest.NewTLSServer(server)
	defer secure.Close()
	remote := snapshot.Remote{URL: secure.URL + "/owner/project.git", Password: token}
	_, err = use(remote).Commit(t.Context(), parent)
	fails(t, err, snapshot.ErrMissing, "GIT_SSL_CAINFO")
	remote.CAFile = filepath.Join(t.TempDir(), "ca.pem")
	must(0, os.WriteFile(remote.CAFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}), 0o600))
	must(use(remote).Commit(t.Context(), parent))

	must(use(snapshot.Remote{URL: git.Dir}).Commit(t.Context(), parent))
}

func TestOriginTakesOnlyItsOwnCredentials(t *testing.T) {
	t.Parallel()
	header := func(pair string) string {
		return "AUTHORIZATION: basic " + base64.StdEncoding.EncodeToString([]byte(pair))
	}
	git := gitrepo.New(t)
	git.Git("remote", "add", "origin", "https://git.example.com/o/p")
	git.Git("config", "http.https://git.example.co.extraheader", header("other:server"))
	origin, _ := open(t, git.Dir).Origin()
	equal(t, "origin", origin, snapshot.Remote{URL: "https://git.example.com/o/p"})

	included := filepath.Join(t.TempDir(), "credentials")
	git.Git("config", "--file", included, "http.https://git.example.com/.extraheader", header("user:"+token))
	git.Git("config", "includeIf.gitdir:"+git.Git("rev-parse", "--absolute-git-dir")+".path", included)
	origin, _ = open(t, git.Dir).Origin()
	equal(t, "credentials", origin.Username+":"+origin.Password, "user:"+token)
}

func TestStateIsCompareAndSwap(t *testing.T) {
	t.Parallel()
	const ref, writers = "refs/mcp-review/main", 4
	git := gitrepo.New(t, "--bare")
	remote := snapshot.Remote{URL: gitrepo.Serve(t, git, token).URL, Password: token}
	repo := open(t, gitrepo.New(t).Dir)
	_, _, err := repo.ReadState(t.Context(), remote, ref)
	fails(t, err, snapshot.ErrNotFound, ref)
	for _, outside := range []string{"refs/heads/main", "refs/mcp-review/../heads/main", "refs/mcp-review/a b"} {
		fails(t, repo.WriteState(t.Context(), remote, outside, nil, ""), nil, "refusing")
	}

	var group sync.WaitGroup
	for range writers {
		group.Go(func() {
			for written := 0; written < 2; {
				data, version, err := repo.ReadState(t.Context(), remote, ref)
				if err == nil || errors.Is(err, snapshot.ErrNotFound) {
					err = repo.WriteState(t.Context(), remote, ref, append(bytes.Clone(data), 'x'), version)
				}
				if err == nil {
					written++
				} else if !errors.Is(err, snapshot.ErrConflict) {
					t.Error(err)
					return
				}
			}
		})
	}
	group.Wait()
	equal(t, "no update lost", git.Git("show", ref+":ledger.json"), strings.Repeat("x", 2*writers))
	equal(t, "history", git.Git("rev-list", "--count", "--all"), "1")
	git.Git("fsck", "--strict")
	fails(t, repo.WriteState(t.Context(), remote, ref, nil, ""), snapshot.ErrConflict, "")

	git.Write("hooks/pre-receive", "#!/bin/sh\nexit 1\n")
	must(0, os.Chmod(filepath.Join(git.Dir, "hooks/pre-receive"), 0o755))
	err = repo.WriteState(t.Context(), remote, ref, nil, snapshot.ID(git.Git("rev-parse", ref)))
	fails(t, err, nil, "declined")
	equal(t, "a refusal is no conflict", errors.Is(err, snapshot.ErrConflict), false)

	git.Git("update-ref", ref, git.Git("commit-tree", "-m", "foreign", git.Git("mktree")))
	_, version, err := repo.ReadState(t.Context(), remote, ref)
	equal(t, "unreadable is not absent", err != nil && version != "" && !errors.Is(err, snapshot.ErrNotFound), true)
}

func TestAServerWithDefaultSettingsGivesAForcePushedTip(t *testing.T) {
	t.Parallel()
	git, server := project(t, 6)
	git.Git("config", "--unset", "uploadpack.allowAnySHA1InWant")
	bounds := snapshot.Range{Base: snapshot.ID(git.Git("rev-parse", "c7")), Head: snapshot.ID(git.Git("rev-parse", "c4"))}
	git.Git("update-ref", "refs/heads/main", "c4")
	git.Git("tag", "-d", "c1", "c2", "c3", "c4", "c5", "c6", "c7")
	want := readAll(must(open(t, git.Dir).Snapshot(t.Context(), bounds, nil)))
	for _, fetchArgs := range [][]string{nil, {"--filter=blob:none"}} {
		repo := open(t, server.Checkout(t, "main", fetchArgs...).Dir)
		repo.UseRemote(snapshot.Remote{URL: server.URL, Password: token})
		before := server.BytesSent()
		equal(t, "review", readAll(must(repo.Snapshot(t.Context(), bounds, nil))), want)
		equal(t, "small transfer", server.BytesSent()-before < 20_000, true)
	}
}
