package answercache

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestAnyDamageIsAMiss(t *testing.T) {
	t.Parallel()
	cache := Open(filepath.Join(t.TempDir(), "answers"))
	cache.Put("key", Entry{Answer: "yes", Lookups: []Lookup{{Tool: "read_file", Arguments: []byte("{}"), Digest: "d"}}})
	if entry, found := cache.Get("key"); !found || entry.Answer != "yes" || len(entry.Lookups) != 1 {
		t.Fatalf("Get = %+v, %v", entry, found)
	}
	for _, path := range []string{cache.dir, cache.path("key")} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is open to others: %v, %v", path, info, err)
		}
	}
	whole, _ := os.ReadFile(cache.path("key"))
	wantMiss := func(key string, data []byte) {
		if err := os.WriteFile(cache.path(key), data, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, found := cache.Get(key); found {
			t.Fatalf("%q was accepted under %q", data, key)
		}
	}
	wantMiss("another key", whole)
	for i := range whole {
		flipped := bytes.Clone(whole)
		flipped[i] ^= 1
		wantMiss("key", flipped)
		wantMiss("key", whole[:i])
	}
}

func TestTrimDropsTheLeastRecentlyUsed(t *testing.T) {
	t.Parallel()
	cache := Open(t.TempDir())
	foreign := filepath.Join(cache.dir, "usage.jsonl")
	if err := os.WriteFile(foreign, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for i, key := range strings.Split("abcde", "") {
		cache.Put(key, Entry{Answer: strings.Repeat("x", 1000)})
		if err := os.Chtimes(cache.path(key), time.Time{}, time.Unix(int64(i+1), 0)); err != nil {
			t.Fatal(err)
		}
	}
	left := func() (keys string) {
		for _, key := range strings.Split("abcde", "") {
			if _, err := os.Stat(cache.path(key)); err == nil {
				keys += key
			}
		}
		return keys
	}
	cache.Get("a")
	if cache.trim(4, MaxBytes); left() != "acde" {
		t.Errorf("after a trim by count: %s", left())
	}
	if cache.trim(MaxEntries, 2500); left() != "ae" {
		t.Errorf("after a trim by size: %s", left())
	}
	cache.trim(0, 0)
	if _, err := os.Stat(foreign); err != nil {
		t.Error(err)
	}
}

func TestReadersNeverSeeHalfAnEntry(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var runs sync.WaitGroup
	for run := range 8 {
		runs.Go(func() {
			cache := Open(dir)
			for range 5 {
				cache.Put("key", Entry{Answer: strings.Repeat(fmt.Sprint(run), 50_000)})
				cache.Trim()
				if entry, found := cache.Get("key"); !found || len(entry.Answer) != 50_000 {
					t.Errorf("found: %v, with %d bytes", found, len(entry.Answer))
				}
			}
		})
	}
	runs.Wait()
}
