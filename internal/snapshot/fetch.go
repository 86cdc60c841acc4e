package snapshot

import (
	"context"
	"crypto/sha1" //nolint:gosec // for its size alone
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"mcp-review/internal/snapshot/remote"
)

const (
	maxHaves        = 32
	maxWantsAtOnce  = 10_000
	withoutBlobs    = "blob:none"
	withoutBigBlobs = "blob:limit=1m"
)

var (
	errNoRemote   = errors.New("no remote")
	errFetchLimit = errors.New("enough requests have been made")
)

// fetcher brings missing objects into memory, one request at a time.
type fetcher struct {
	chosen atomic.Pointer[Remote]

	mu        sync.Mutex
	client    *remote.Client
	broken    error // why the remote is not asked again
	gitFailed error // the same for the git binary
	gone      map[string]bool
	haves     []string // fetched commits, with their trees
	fetched   int64
}

func (f *fetcher) forget() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.client != nil {
		f.client.Forget()
	}
	f.client, f.broken, f.gitFailed, f.gone = nil, nil, nil, nil
}

// UseRemote lets every later call fetch the commits, trees and blobs that it
// lacks, into memory. Without it, only a partial clone's gaps are fetched.
func (r *Repo) UseRemote(server Remote) {
	r.fetcher.chosen.Store(&server)
	r.fetcher.forget()
}

// Origin is the remote in the repository's config, with any credentials kept there.
func (r *Repo) Origin() (Remote, bool) {
	o, ok := r.dir.Origin()
	return Remote{URL: o.URL, Username: o.Username, Password: o.Password, CAFile: o.CAFile}, ok
}

func (r *Repo) canFetchHistory() bool { return r.fetcher.chosen.Load() != nil }
func (r *Repo) canFetchContent() bool { return r.canFetchHistory() || r.dir.Partial() }

// RemoteRef returns the remote's value of a ref such as refs/heads/main. With
// no remote in use, it is the value that git last fetched.
func (r *Repo) RemoteRef(ctx context.Context, name string) (ID, error) {
	id, err := r.remoteRef(ctx, name)
	if err == nil && id == "" {
		err = fmt.Errorf("the remote's %q was %w", name, ErrNotFound)
	}
	return ID(id), err
}

func (r *Repo) remoteRef(ctx context.Context, name string) (string, error) {
	if !r.canFetchHistory() {
		if branch, ok := strings.CutPrefix(name, "refs/heads/"); ok {
			name = "refs/remotes/origin/" + branch
			if origin, ok := r.dir.Origin(); ok {
				name = "refs/remotes/" + origin.Name + "/" + branch
			}
		}
		return r.dir.Ref(name)
	}
	r.fetcher.mu.Lock()
	defer r.fetcher.mu.Unlock()
	client, err := r.connect()
	if err != nil {
		return "", err
	}
	return client.Ref(ctx, name)
}

// connect needs the fetcher's lock.
func (r *Repo) connect() (*remote.Client, error) {
	f := &r.fetcher
	if f.client != nil || f.broken != nil {
		return f.client, f.broken
	}
	server, ok := r.Origin()
	if chosen := f.chosen.Load(); chosen != nil {
		server = *chosen
	} else if !ok {
		return nil, errNoRemote
	}
	f.client, f.broken = r.newClient(server)
	return f.client, f.broken
}

func (r *Repo) newClient(server Remote) (*remote.Client, error) {
	if r.dir.IDBytes != sha1.Size {
		return nil, errors.New("the remote of a SHA-256 repository is not supported")
	}
	return remote.New(remote.Options(server))
}

// fetchCommit brings one commit with whatever its tree does not share with ours.
func (r *Repo) fetchCommit(ctx context.Context, id ID) error {
	filter := withoutBigBlobs
	if r.dir.Partial() {
		filter = withoutBlobs // a delta against a blob that we lack is no use
	}
	if !r.canFetchHistory() {
		return errNoRemote
	}
	return r.fetch(ctx, []ID{id}, 1, filter)
}

// fetchHistory brings commits and their ancestors, without the files: a walk
// cannot know how deep to go, and overshoots.
func (r *Repo) fetchHistory(ctx context.Context, ids []ID, depth int) error {
	if !r.canFetchHistory() {
		return errNoRemote
	}
	return r.fetch(ctx, ids, depth, withoutBlobs)
}

// fetchContent brings the trees and blobs that are absent.
func (r *Repo) fetchContent(ctx context.Context, ids []ID) error {
	err := r.fetchIntoMemory(ctx, ids)
	if err == nil || r.canFetchHistory() || !r.dir.Partial() || errors.Is(err, errFetchLimit) {
		return err
	}
	// On a developer's machine, git knows ways to the remote that we do not.
	origin, ok := r.dir.Origin()
	if !ok {
		return errNoRemote
	}
	return r.fetchByGit(ctx, origin.Name, ids)
}

func (r *Repo) fetchByGit(ctx context.Context, remoteName string, ids []ID) error {
	r.fetcher.mu.Lock()
	defer r.fetcher.mu.Unlock()
	wants := r.absent(ids)
	if len(wants) == 0 {
		return nil
	}
	if r.fetcher.gitFailed == nil {
		ctx, cancel := context.WithTimeout(ctx, remote.ExchangeTimeout)
		defer cancel()
		r.fetcher.gitFailed = r.dir.FetchPromised(ctx, remoteName, wants)
	}
	if r.fetcher.gitFailed != nil {
		return r.fetcher.gitFailed
	}
	return r.store.Refresh()
}

func (r *Repo) fetchIntoMemory(ctx context.Context, ids []ID) error {
	if !r.canFetchContent() {
		return errNoRemote
	}
	for batch := range slices.Chunk(ids, maxWantsAtOnce) {
		if err := r.fetch(ctx, batch, 0, withoutBlobs); err != nil {
			return err
		}
	}
	return nil
}

// prefetch saves later reads a request each. They report what stays missing.
func (r *Repo) prefetch(ctx context.Context, ids []ID) {
	if r.canFetchContent() {
		_ = r.fetchContent(ctx, ids)
	}
}

func (r *Repo) absent(ids []ID) []string {
	var wants []string
	for _, id := range ids {
		if !r.store.Has(string(id)) {
			wants = append(wants, string(id))
		}
	}
	slices.Sort(wants)
	return slices.Compact(wants)
}

func (r *Repo) fetch(ctx context.Context, ids []ID, depth int, filter string) error {
	f := &r.fetcher
	f.mu.Lock()
	defer f.mu.Unlock()
	request := remote.Request{Wants: r.absent(ids), Depth: depth, Filter: filter}
	switch left, limited := ctx.Value(fetchLimitKey{}).(*atomic.Int32); {
	case len(request.Wants) == 0:
		return nil
	case len(request.Wants) == 1 && f.gone[request.Wants[0]]:
		return ErrGone
	case limited && left.Add(-1) < 0:
		return errFetchLimit
	}
	if depth > 0 {
		request.Haves = slices.Clone(f.haves[max(len(f.haves)-maxHaves, 0):])
		if head, _ := r.dir.Ref("HEAD"); head != "" {
			request.Haves = append(request.Haves, head)
		}
	}
	wanted := request.Wants
	err := r.download(ctx, request)
	if request.Wants = r.absent(ids); err == nil && len(request.Wants) > 0 && len(request.Haves) > 0 {
		request.Haves = nil // they came as deltas against objects that we lack
		err = r.download(ctx, request)
	}
	if err == nil && len(r.absent(ids)) > 0 {
		err = errors.New("the remote's answer did not hold it")
	}
	if err == nil && depth > 0 {
		f.haves = append(f.haves, wanted...)
	}
	return err
}

func (r *Repo) download(ctx context.Context, request remote.Request) error {
	f := &r.fetcher
	client, err := r.connect()
	if err != nil {
		return err
	}
	request.MaxBytes = MaxFetchBytes - f.fetched
	pack, err := client.Fetch(ctx, request)
	switch {
	case err == nil:
		f.fetched += int64(len(pack))
		return r.store.AddPack(pack)
	case errors.Is(err, ErrGone) && len(request.Wants) == 1:
		if f.gone == nil {
			f.gone = map[string]bool{}
		}
		f.gone[request.Wants[0]] = true
	case !errors.Is(err, ErrGone) && !errors.Is(err, remote.ErrTooLarge) && ctx.Err() == nil:
		f.broken = err // or each missing file would wait for it in turn
	}
	return err
}

type fetchLimitKey struct{}

// withFetchLimit lets the work under the context make so many requests.
func withFetchLimit(ctx context.Context, requests int32) context.Context {
	left := new(atomic.Int32)
	left.Store(requests)
	return context.WithValue(ctx, fetchLimitKey{}, left)
}

// WriteFetched writes the fetched packs, for LoadFetched in another process
// on the same repository.
func (r *Repo) WriteFetched(w io.Writer) error {
	return gob.NewEncoder(w).Encode(r.store.Fetched())
}

// LoadFetched reads what WriteFetched wrote.
func (r *Repo) LoadFetched(input io.Reader) error {
	var packs [][]byte
	if err := gob.NewDecoder(input).Decode(&packs); err != nil {
		return fmt.Errorf("reading fetched history: %w", err)
	}
	for _, pack := range packs {
		if err := r.store.AddPack(pack); err != nil {
			return err
		}
	}
	return nil
}
