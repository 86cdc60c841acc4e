// Package testkit holds what tests in several packages need. No product code imports it.
package testkit

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/gofrs/flock"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Root is the project's top folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Shared is the path of a file in the data folder beside the project.
// Without it the test is skipped, or fails under MCP_REVIEW_TEST_STRICT=1.
func Shared(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(), "..", "shared", name)
	if _, err := os.Stat(path); err != nil {
		Missing(t, err.Error())
	}
	return path
}

// Missing skips a test that lacks something optional. CI runs strictly, so there it fails.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("MCP_REVIEW_TEST_STRICT") == "1" {
		t.Fatal(what)
	}
	t.Skip(what)
}

// Validate fails the test unless the JSON document meets the schema.
func Validate(t testing.TB, schemaPath string, document []byte) {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile(schemaPath)
	if err != nil {
		t.Fatal(err)
	}
	instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(document))
	if err != nil {
		t.Fatalf("not JSON: %v\n%s", err, document)
	}
	if err := schema.Validate(instance); err != nil {
		t.Fatalf("%v\n%s", err, document)
	}
}

// Binary builds the product and returns its path. It stays in dist/, where an unchanged build is not linked again.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatalf("building the binary: %v\n%s", err, path)
	}
	return path
}

var build = sync.OnceValues(func() (string, error) {
	dir := filepath.Join(Root(), "dist", "test")
	args := []string{"build"}
	if raceEnabled {
		dir, args = dir+"-race", append(args, "-race")
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	path := filepath.Join(dir, "mcp-review")
	cmd := exec.Command("go", append(args, "-o", path, "./cmd/mcp-review")...)
	cmd.Dir = Root()
	if out, err := cmd.CombinedOutput(); err != nil {
		return string(out), err
	}
	return path, nil
})
