package remote

import (
	"bytes"
	"context"
	"io"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
)

// Swap moves a ref from old ("" if absent) to next, whose objects are in the
// pack. The server compares and swaps under its own lock.
func (c *Client) Swap(ctx context.Context, ref, old, next string, pack []byte) error {
	return c.exchange(ctx, func(ctx context.Context) error {
		endpoint := c.endpoint
		s, err := c.transport.NewReceivePackSession(&endpoint, c.auth)
		if err != nil {
			return err
		}
		defer func() { _ = s.Close() }()
		advertised, err := s.AdvertisedReferencesContext(ctx)
		if err != nil {
			return err
		}
		if current := lookUp(advertised, ref); current == next {
			return nil // an earlier attempt arrived, and its answer was lost
		} else if current != old {
			return &finalError{ErrConflict}
		}
		request := packp.NewReferenceUpdateRequest()
		if err := request.Capabilities.Set(capability.ReportStatus); err != nil {
			return err
		}
		request.Commands = []*packp.Command{{Name: plumbing.ReferenceName(ref), Old: plumbing.NewHash(old), New: plumbing.NewHash(next)}}
		request.Packfile = io.NopCloser(bytes.NewReader(pack))
		status, err := s.ReceivePack(ctx, request)
		if status == nil || err == nil {
			return err
		}
		if c.lostRace(ctx, ref, old, err) {
			return &finalError{ErrConflict}
		}
		return &finalError{err}
	})
}

// lostRace tells a conflict from a refusal. Servers word both as they like, so
// the ref decides, unless the winner still holds its lock.
func (c *Client) lostRace(ctx context.Context, ref, old string, refusal error) bool {
	if strings.Contains(refusal.Error(), "cannot lock ref") {
		return true
	}
	c.Forget()
	defer c.Forget()
	current, err := c.Ref(ctx, ref)
	return err == nil && current != old
}
