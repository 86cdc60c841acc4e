package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
	"github.com/go-git/go-git/v5/plumbing/transport"
)

// ErrTooLarge reports a pack past Request.MaxBytes.
var ErrTooLarge = errors.New("more to fetch than fits in memory")

// Request asks for objects by id.
type Request struct {
	Wants []string
	// Haves are commits whose trees the pack may leave out and refer to.
	// Nothing is claimed about their parents.
	Haves    []string
	Depth    int    // of history behind each wanted commit; 0 for trees and blobs
	Filter   string // such as blob:none; ignored by a server without filters
	MaxBytes int64
}

// session is an upload-pack conversation and the refs that it opened with.
type session struct {
	transport.UploadPackSession
	endpoint   *transport.Endpoint // after any redirect
	advertised *packp.AdvRefs
}

func (c *Client) connect(ctx context.Context) (*session, error) {
	if c.session != nil {
		return c.session, nil
	}
	endpoint := c.endpoint // a redirect rewrites it
	opened, err := c.transport.NewUploadPackSession(&endpoint, c.auth)
	if err != nil {
		return nil, err
	}
	c.session = &session{UploadPackSession: opened, endpoint: &endpoint}
	c.session.advertised, err = opened.AdvertisedReferencesContext(ctx)
	if errors.Is(err, transport.ErrEmptyRemoteRepository) {
		c.session.advertised, err = packp.NewAdvRefs(), nil
	}
	return c.session, err
}

// Forget ends the session, so that the next call sees the refs anew.
func (c *Client) Forget() {
	if c.session != nil {
		_ = c.session.Close() // all that matters has been read
		c.session = nil
	}
}

// Ref returns the id under a full ref name, or "" if there is none. An
// annotated tag is peeled.
func (c *Client) Ref(ctx context.Context, name string) (id string, err error) {
	err = c.exchange(ctx, func(ctx context.Context) error {
		s, err := c.connect(ctx)
		if err == nil {
			id = lookUp(s.advertised, name)
		}
		return err
	})
	return id, err
}

func lookUp(advertised *packp.AdvRefs, name string) string {
	if name == "HEAD" && advertised.Head != nil {
		return advertised.Head.String()
	}
	for _, refs := range []map[string]plumbing.Hash{advertised.Peeled, advertised.References} {
		if id, ok := refs[name]; ok {
			return id.String()
		}
	}
	return ""
}

// Fetch returns a pack, thin if there are haves.
func (c *Client) Fetch(ctx context.Context, r Request) (pack []byte, err error) {
	err = c.exchange(ctx, func(ctx context.Context) error {
		s, err := c.connect(ctx)
		if err != nil {
			return err
		}
		if c.http == nil {
			defer c.Forget() // only HTTP serves several fetches in a session
		}
		pack, err = s.fetch(ctx, r)
		switch {
		case err == nil || !strings.Contains(err.Error(), "not our ref"):
		case c.http == nil:
			err = &finalError{ErrGone}
		default:
			pack, err = c.fetchUnreachable(ctx, s, r)
		}
		return err
	})
	return pack, err
}

func (s *session) fetch(ctx context.Context, r Request) ([]byte, error) {
	offered := s.advertised.Capabilities
	if offered.IsEmpty() {
		return nil, &finalError{ErrGone} // an empty repository
	}
	request := packp.NewUploadPackRequest()
	request.Wants, request.Haves, request.Shallows = hashes(r.Wants), hashes(r.Haves), hashes(r.Haves)
	request.Depth = packp.DepthCommits(r.Depth)
	// go-git hides the server's offer of thin packs, which every git server makes.
	used := []capability.Capability{capability.Shallow, capability.ThinPack}
	for _, name := range []capability.Capability{capability.OFSDelta, capability.Sideband64k, capability.NoProgress} {
		if offered.Supports(name) {
			used = append(used, name)
		}
	}
	if r.Filter != "" && offered.Supports(capability.Filter) {
		used, request.Filter = append(used, capability.Filter), packp.Filter(r.Filter)
	}
	for _, name := range used {
		if err := request.Capabilities.Set(name); err != nil {
			return nil, err
		}
	}
	response, err := s.UploadPack(ctx, request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Close() }()
	var body io.Reader = response
	if offered.Supports(capability.Sideband64k) {
		body = sideband.NewDemuxer(sideband.Sideband64k, response)
	}
	return readPack(body, r.MaxBytes)
}

func readPack(body io.Reader, maxBytes int64) ([]byte, error) {
	pack, err := io.ReadAll(io.LimitReader(body, maxBytes+1))
	if int64(len(pack)) > maxBytes {
		return nil, &finalError{fmt.Errorf("%w (%d MiB)", ErrTooLarge, maxBytes>>20)}
	}
	return pack, err
}

func hashes(ids []string) []plumbing.Hash {
	all := make([]plumbing.Hash, len(ids))
	for i, id := range ids {
		all[i] = plumbing.NewHash(id)
	}
	return all
}
