package snapshot

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/storage/memory"

	"mcp-review/internal/snapshot/objects"
	"mcp-review/internal/snapshot/remote"
)

const (
	statePrefix       = "refs/mcp-review/"
	stateFile         = "ledger.json"
	stateReadAttempts = 5
)

// ReadState returns the document kept in a ref on the remote, and its version
// for WriteState. The error is ErrNotFound if the ref is absent. The version
// is also returned when the ref holds something unreadable.
func (r *Repo) ReadState(ctx context.Context, server Remote, ref string) (data []byte, version ID, err error) {
	client, err := r.stateClient(server, ref)
	if err != nil {
		return nil, "", err
	}
	defer client.Forget()
	for attempt := 1; ; attempt++ {
		id, err := client.Ref(ctx, ref)
		if err != nil {
			return nil, "", err
		} else if id == "" {
			return nil, "", fmt.Errorf("%s was %w", ref, ErrNotFound)
		}
		pack, err := client.Fetch(ctx, remote.Request{Wants: []string{id}, Depth: 1, MaxBytes: objects.MaxObjectBytes})
		if errors.Is(err, ErrGone) && attempt < stateReadAttempts {
			continue // replaced since it was advertised
		} else if err != nil {
			return nil, "", err
		}
		if data, err = r.unpackState(ctx, pack, ID(id)); err != nil {
			// Not wrapped: a missing file must not pass for an absent ref.
			err = fmt.Errorf("%s holds no readable %s: %s", ref, stateFile, err.Error())
		}
		return data, ID(id), err
	}
}

func (r *Repo) unpackState(ctx context.Context, pack []byte, id ID) ([]byte, error) {
	store, err := objects.Open(r.dir.IDBytes)
	if err == nil {
		err = store.AddPack(pack)
	}
	if err != nil {
		return nil, err
	}
	alone := &Repo{dir: r.dir, store: store}
	entry, err := alone.entryAt(withFetchLimit(ctx, 0), id, stateFile)
	if err != nil {
		return nil, err
	}
	object, err := alone.readWhole(withFetchLimit(ctx, 0), entry.ID, plumbing.BlobObject)
	return object.Data, err
}

// WriteState replaces the document if the ref is still at old ("" for absent),
// and otherwise returns ErrConflict. Each version is a commit with no parent,
// so the ref's history never grows.
func (r *Repo) WriteState(ctx context.Context, server Remote, ref string, data []byte, old ID) error {
	client, err := r.stateClient(server, ref)
	if err != nil {
		return err
	}
	id, pack, err := packState(data, old)
	if err != nil {
		return err
	}
	return client.Swap(ctx, ref, string(old), id, pack)
}

func (r *Repo) stateClient(server Remote, ref string) (*remote.Client, error) {
	if !strings.HasPrefix(ref, statePrefix) || plumbing.ReferenceName(ref).Validate() != nil {
		return nil, fmt.Errorf("refusing the ref %q: state is kept under a valid name in %s", ref, statePrefix)
	}
	return r.newClient(server)
}

func packState(data []byte, old ID) (id string, pack []byte, err error) {
	storage := memory.NewStorage()
	var ids []plumbing.Hash
	add := func(kind plumbing.ObjectType, content []byte) plumbing.Hash {
		object := &plumbing.MemoryObject{}
		object.SetType(kind)
		_, writeErr := object.Write(content)
		id, setErr := storage.SetEncodedObject(object)
		ids, err = append(ids, id), errors.Join(err, writeErr, setErr)
		return id
	}
	blob := add(plumbing.BlobObject, data)
	tree := add(plumbing.TreeObject, append([]byte("100644 "+stateFile+"\x00"), blob[:]...))
	// The message makes each version's id new, so that no swap mistakes a
	// document that was written again for one that never changed.
	now := time.Now()
	signature := fmt.Sprintf("mcp-review <mcp-review@invalid> %d +0000", now.Unix())
	commit := add(plumbing.CommitObject, fmt.Appendf(nil,
		"tree %s\nauthor %s\ncommitter %[2]s\n\nUpdate the review ledger\n\nReplaces: %s\nWritten: %s\n",
		tree, signature, old, now.UTC().Format(time.RFC3339Nano)))
	if err != nil {
		return "", nil, err
	}
	var buffer bytes.Buffer
	_, err = packfile.NewEncoder(&buffer, storage, false).Encode(ids, 0)
	return commit.String(), buffer.Bytes(), err
}
