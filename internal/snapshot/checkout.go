package snapshot

import (
	"crypto/sha1" //nolint:gosec // git's choice of hash
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"os"
	"slices"
	"syscall"
)

// checkoutCredit is how many more misses than hits are borne before giving up.
const checkoutCredit = 32

// checkout finds blobs in the work tree, where reading and hashing one is
// several times faster than inflating it. A file counts only if its bytes hash
// to the blob's id, so nothing comes from here that git's objects do not hold.
type checkout struct {
	root   string
	hash   hash.Hash
	buffer []byte
	credit int
}

func (r *Repo) newCheckout() *checkout {
	c := &checkout{root: r.dir.Root, hash: sha1.New()} //nolint:gosec // git's choice of hash
	if r.dir.IDBytes == sha256.Size {
		c.hash = sha256.New()
	}
	if c.root != "" {
		c.credit = checkoutCredit
	}
	return c
}

// blob returns bytes that are valid until the next call.
func (c *checkout) blob(e Entry) ([]byte, bool) {
	if c.credit == 0 || hasBinaryName(e.Path) {
		return nil, false
	}
	if !c.read(c.root+"/"+e.Path) || c.id() != e.ID {
		c.credit-- // the work tree may be far from the commit, or have other line endings
		return nil, false
	}
	c.credit = min(c.credit+1, checkoutCredit)
	return c.buffer, true
}

func (c *checkout) read(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > MaxFileBytes {
		return false
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // it may be a pipe by now
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	c.buffer = slices.Grow(c.buffer[:0], int(info.Size()))[:info.Size()]
	_, err = io.ReadFull(file, c.buffer)
	return err == nil
}

func (c *checkout) id() ID {
	c.hash.Reset()
	_, _ = fmt.Fprintf(c.hash, "blob %d\x00", len(c.buffer))
	c.hash.Write(c.buffer)
	return ID(hex.EncodeToString(c.hash.Sum(nil)))
}
