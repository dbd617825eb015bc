// Package teststore makes empty SQLite stores quickly, for those who need hundreds. It migrates one, and copies it.
package teststore

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/store"
)

// Open returns an empty store, which closes with the test.
func Open(t testing.TB) *store.Store {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, Create(dir))
	s, err := store.Open(t.Context(), "", dir)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

// Create puts an empty store in a data folder.
func Create(dir string) error {
	content, err := empty()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, store.File), content, 0o600)
}

var empty = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.MkdirTemp("", "store")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	s, err := store.Open(context.Background(), "", dir)
	if err != nil {
		return nil, err
	}
	if err := s.Close(); err != nil { // which moves its log into the file
		return nil, err
	}
	return os.ReadFile(filepath.Join(dir, store.File))
})
