package snapshot

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"mcp-review/internal/snapshot/objects"
)

const (
	utf8Mark         = "\xef\xbb\xbf"
	lfsPointerStart  = "version https://git-lfs.github.com/spec/"
	maxLFSPointerLen = 1024
)

// TextAt reads a file of a commit. The text is not masked.
func (r *Repo) TextAt(ctx context.Context, commit ID, path string) (*Text, error) {
	entry, err := r.entryAt(ctx, commit, path)
	if err != nil {
		return nil, err
	}
	return r.text(ctx, entry)
}

// text reads an entry. The zero Entry is an empty text.
func (r *Repo) text(ctx context.Context, e Entry) (*Text, error) {
	t := &Text{Path: e.Path, ID: e.ID}
	switch e.Mode {
	case 0:
		return t, nil
	case Submodule:
		return t.withContent("Subproject commit " + string(e.ID) + "\n"), nil
	}
	raw, err := r.textBytes(ctx, e)
	if err != nil {
		return nil, err
	}
	decoded, err := decode(raw)
	if err != nil {
		return nil, pathError(e.Path, err)
	}
	if e.Mode == Symlink {
		return t.withContent(strings.ReplaceAll(string(decoded), "\n", `\n`) + "\n"), nil
	}
	if lines := bytes.Count(decoded, []byte("\n")); lines > MaxFileLines {
		return nil, pathError(e.Path, fmt.Errorf("%w (%d lines; the limit is %d)", ErrTooLarge, lines, MaxFileLines))
	}
	content := normalizeLineEnds(decoded)
	t.CRLF = len(content) != len(decoded)
	t.UTF16 = hasUTF16Mark(raw)
	t.BOM = t.UTF16 || bytes.HasPrefix(raw, []byte(utf8Mark))
	t.NoFinalNewline = content != "" && !strings.HasSuffix(content, "\n")
	t.LFSPointer = len(content) < maxLFSPointerLen && strings.HasPrefix(content, lfsPointerStart) && isLFSPointer(content)
	if !t.UTF16 && len(decoded) > 0 && &decoded[0] != &raw[0] {
		t.undecoded = normalizeLineEnds(bytes.TrimPrefix(raw, []byte(utf8Mark)))
	}
	return t.withContent(content), nil
}

// textBytes returns the bytes of a file that is neither binary nor too large.
func (r *Repo) textBytes(ctx context.Context, e Entry) ([]byte, error) {
	if e.Mode != Symlink && hasBinaryName(e.Path) { // not worth a fetch, nor inflating whole
		start, err := r.store.Read(string(e.ID), objects.SampleBytes)
		if err != nil || bytes.IndexByte(start.Data, 0) >= 0 && isBinary(e.Path, start.Data) {
			return nil, pathError(e.Path, ErrBinary)
		}
	}
	blob, err := r.read(ctx, e.ID, plumbing.BlobObject, MaxFileBytes)
	switch {
	case err != nil:
		return nil, pathError(e.Path, err)
	case e.Mode != Symlink && isBinary(e.Path, blob.Data):
		return nil, pathError(e.Path, ErrBinary)
	case blob.Sampled():
		return nil, pathError(e.Path, fmt.Errorf("%w (%.1f MiB; the limit is %d MiB)", ErrTooLarge, float64(blob.Size)/(1<<20), MaxFileBytes>>20))
	}
	return blob.Data, nil
}

// decode returns UTF-8, with U+FFFD for invalid bytes. Clean input is not copied.
func decode(data []byte) (_ []byte, err error) {
	if !utf8.Valid(data) || bytes.HasPrefix(data, []byte(utf8Mark)) {
		data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	}
	if err != nil || bytes.IndexByte(data, 0) >= 0 {
		return nil, fmt.Errorf("%w (it has NUL bytes, as UTF-16 without a byte-order mark does): save it as UTF-8", ErrEncoding)
	}
	return data, nil
}

func normalizeLineEnds(data []byte) string { return strings.ReplaceAll(string(data), "\r\n", "\n") }

// isLFSPointer is strict, so that code cannot hide behind a pointer's first line.
func isLFSPointer(content string) bool {
	lines := splitLines(content)
	if len(lines) != 3 {
		return false
	}
	sum, hasSum := strings.CutPrefix(lines[1], "oid sha256:")
	size, hasSize := strings.CutPrefix(lines[2], "size ")
	return lines[0] == lfsPointerStart+"v1" && hasSum && isHex(sum) && hasSize && isHex(size)
}

// withContent returns a copy that holds the content.
func (t *Text) withContent(content string) *Text {
	changed := *t
	changed.Content, changed.Lines = content, splitLines(content)
	return &changed
}

func splitLines(content string) []string {
	if content == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(content, "\n"), "\n")
}
