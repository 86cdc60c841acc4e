package mcpstdio

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// FuzzFrames holds the reader to a plain split of the input, however the input is cut into reads.
func FuzzFrames(f *testing.F) {
	const limit = 96
	for _, seed := range []string{
		`{"jsonrpc":"2.0","id":1,"method":"ping"}` + "\r\n\n" + `{"jsonrpc":"2.0","id":"a","method":"x","params":{"_meta":1}}`,
		`[{"id":1}]` + "\n" + `{"jsonrpc":"2.0","id":null,"method":"ping"}` + "\n" + `{"jsonrpc":"2.0","id":1.5,"method":"ping"}`,
		strings.Repeat("x", limit) + "\r\n" + strings.Repeat("y", limit+1) + "\n{}\n",
		"\xff\x00\nnull\n",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		var want [][]byte
		var wantErr error
		for line := range bytes.SplitSeq(input, []byte("\n")) {
			if line = bytes.TrimSuffix(line, []byte("\r")); len(line) > limit {
				wantErr = ErrFrameTooLarge
				break
			}
			if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))); len(line) > 0 {
				want = append(want, line)
			}
		}
		for _, in := range []io.Reader{bytes.NewReader(input), iotest.OneByteReader(bytes.NewReader(input))} {
			var got [][]byte
			err := readFrames(in, limit, func(frame []byte) bool { got = append(got, frame); return true })
			if !errors.Is(err, wantErr) || !slices.EqualFunc(got, want, bytes.Equal) {
				t.Fatalf("got %q, %v; want %q, %v", got, err, want, wantErr)
			}
		}
		for _, frame := range want {
			m, _ := parseMessage(frame)
			m.needsNoHandshake()
			if m.id != nil && (string(m.id) == "null" || (json.Unmarshal(m.id, new(string)) != nil && json.Unmarshal(m.id, new(int64)) != nil)) {
				t.Fatalf("took the id %s from %q", m.id, frame)
			}
		}
	})
}

type endless struct{ read int }

func (e *endless) Read(p []byte) (int, error) {
	e.read += len(p)
	return copy(p, bytes.Repeat([]byte("x"), len(p))), nil
}

func TestAnEndlessFrameIsNotReadPastTheLimit(t *testing.T) {
	t.Parallel()
	in := &endless{}
	if err := readFrames(in, MaxFrameBytes, func([]byte) bool { return true }); !errors.Is(err, ErrFrameTooLarge) || in.read > MaxFrameBytes+2 {
		t.Errorf("read %d bytes, then %v", in.read, err)
	}
}
