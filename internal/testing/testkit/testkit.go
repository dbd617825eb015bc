// Package testkit holds what the tests of several packages need.
package testkit

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Root is the top folder of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

// Shared returns a folder of recorded third-party payloads, which are kept
// beside the checkout. The test is skipped where they are absent.
func Shared(t testing.TB, name string) string {
	t.Helper()
	dir := filepath.Join(Root(), "..", "shared", "data", name)
	if _, err := os.Stat(dir); err != nil {
		Missing(t, "no recorded payloads in "+dir)
	}
	return dir
}

// Missing skips a test that lacks something optional. In CI nothing is optional.
func Missing(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(why)
	}
	t.Skip(why)
}
