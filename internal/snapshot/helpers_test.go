package snapshot_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"mcp-review/internal/snapshot"
)

type files = map[string]string

// Tests may run inside a git hook, whose variables are about another repository.
func TestMain(m *testing.M) {
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "GIT_") {
			_ = os.Unsetenv(name)
		}
	}
	m.Run()
}

// must takes a call's two results, and panics in the test if there is an error.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t testing.TB, dir string) *snapshot.Repo {
	t.Helper()
	repo, err := snapshot.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = repo.Close() })
	return repo
}

// take reads a range, or the index for the spec "staged".
func take(t testing.TB, repo *snapshot.Repo, spec string) *snapshot.Snapshot {
	t.Helper()
	var bounds snapshot.Range
	var err error
	if spec == "staged" {
		bounds, err = repo.Staged(t.Context())
	} else {
		bounds, err = repo.ParseRange(t.Context(), spec)
	}
	if err != nil {
		t.Fatal(err)
	}
	snap, err := repo.Snapshot(t.Context(), bounds, nil)
	if err != nil {
		t.Fatal(err)
	}
	return snap
}

// status words changes as git diff --name-status does.
func status(changes []snapshot.Change) string {
	var lines []string
	for _, c := range changes {
		if c.Kind == snapshot.Renamed {
			lines = append(lines, "R "+c.OldPath+" "+c.Path)
		} else {
			lines = append(lines, strings.ToUpper(string(c.Kind[:1]))+" "+c.Path)
		}
	}
	return strings.Join(lines, ", ")
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

// fails wants a one-line error of the kind, if one is given, that holds the text.
func fails(t testing.TB, err, kind error, text string) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) || !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got error %v, want one line of kind %v with %q", err, kind, text)
	}
}

func numbered(label string, count int) string {
	var text strings.Builder
	for i := 1; i <= count; i++ {
		fmt.Fprintf(&text, "%s line %d of some length\n", label, i)
	}
	return text.String()
}

// scanned returns the sorted paths that hold the word.
func scanned(t testing.TB, snap *snapshot.Snapshot, word string) (string, snapshot.ScanGaps) {
	t.Helper()
	var mu sync.Mutex
	var paths []string
	gaps, err := snap.Scan(t.Context(), nil, func(e snapshot.Entry, data []byte) {
		if strings.Contains(string(data), word) {
			mu.Lock()
			defer mu.Unlock()
			paths = append(paths, e.Path)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(paths)
	return strings.Join(paths, " "), gaps
}
