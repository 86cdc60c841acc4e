package syntax

import (
	"path"
	"strings"
)

// IsTest reports whether a path is a test or a test's fixture, by its name or its folder.
func IsTest(file string) bool {
	if TestSubject(file) != "" {
		return true
	}
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		switch strings.ToLower(folder) {
		case "test", "tests", "testing", "spec", "specs", "testdata", "__tests__", "e2e":
			return true
		}
		if strings.HasSuffix(folder, ".Tests") || strings.HasSuffix(folder, ".Test") || strings.HasSuffix(folder, ".UnitTests") {
			return true
		}
	}
	return false
}

// TestSubject returns what a test file is named after: `cart` for cart_test.go,
// test_cart.py or cart.spec.ts. It returns "" for any other name.
func TestSubject(file string) string {
	base := path.Base(file)
	stem := strings.TrimSuffix(base, path.Ext(base))
	for _, suffix := range [...]string{
		"_test", "_tests", "_unittest", "_spec", ".test", ".test-d", ".spec", ".Tests", "-test", "-spec", "Test", "Tests", "TestCase",
	} {
		if subject, ok := strings.CutSuffix(stem, suffix); ok {
			return subject
		}
	}
	for _, prefix := range [...]string{"test_", "test-"} {
		if subject, ok := strings.CutPrefix(stem, prefix); ok {
			return subject
		}
	}
	return ""
}
