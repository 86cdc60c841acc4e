package remote

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
)

const (
	delimiterPacket = "0001"
	lengthDigits    = 4
)

// fetchUnreachable asks again in version 2 of the protocol, which go-git does
// not speak. Only there does a server give out, by default, a commit that no
// ref leads to: the old tip of a force push.
func (c *Client) fetchUnreachable(ctx context.Context, s *session, r Request) ([]byte, error) {
	body, err := encodeFetch(r, s.advertised.Capabilities.Supports(capability.Filter))
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.endpoint.String()+"/git-upload-pack", body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Git-Protocol", "version=2")
	request.Header.Set("User-Agent", "git/mcp-review")
	request.Header.Set("Content-Type", "application/x-git-upload-pack-request")
	sameServer := s.endpoint.Protocol == c.endpoint.Protocol && s.endpoint.Host == c.endpoint.Host && s.endpoint.Port == c.endpoint.Port
	if auth, ok := c.auth.(githttp.AuthMethod); ok && sameServer {
		auth.SetAuth(request)
	}
	response, err := c.http.Transport.RoundTrip(request) // follows no redirect
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	input := bufio.NewReader(io.LimitReader(response.Body, 2*r.MaxBytes))
	if response.StatusCode != http.StatusOK || skipToPack(input) != nil {
		return nil, &finalError{ErrGone} // the first answer stands
	}
	return readPack(sideband.NewDemuxer(sideband.Sideband64k, input), r.MaxBytes)
}

func encodeFetch(r Request, filters bool) (*bytes.Buffer, error) {
	arguments := []string{"thin-pack", "ofs-delta", "no-progress"}
	for _, id := range r.Wants {
		arguments = append(arguments, "want "+id)
	}
	for _, id := range r.Haves {
		arguments = append(arguments, "shallow "+id, "have "+id)
	}
	if r.Depth > 0 {
		arguments = append(arguments, "deepen "+strconv.Itoa(r.Depth))
	}
	if filters && r.Filter != "" {
		arguments = append(arguments, "filter "+r.Filter)
	}
	var body bytes.Buffer
	encoder := pktline.NewEncoder(&body)
	err := encoder.EncodeString("command=fetch")
	body.WriteString(delimiterPacket)
	return &body, errors.Join(err, encoder.EncodeString(append(arguments, "done")...), encoder.Flush())
}

// skipToPack reads past the sections that come before the pack.
func skipToPack(input *bufio.Reader) error {
	lines := pktline.NewScanner(input)
	for {
		if next, _ := input.Peek(lengthDigits); string(next) == delimiterPacket { // unknown to go-git
			_, _ = input.Discard(lengthDigits)
		} else if !lines.Scan() {
			return errors.Join(lines.Err(), io.ErrUnexpectedEOF)
		} else if string(bytes.TrimSpace(lines.Bytes())) == "packfile" {
			return nil
		}
	}
}
