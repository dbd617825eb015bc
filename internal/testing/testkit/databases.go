package testkit

import "testing"

// OnBothDatabases runs a test with the URL of an empty SQLite store, and of an empty PostgreSQL one.
func OnBothDatabases(t *testing.T, test func(t *testing.T, url, dir string)) {
	t.Run("SQLite", func(t *testing.T) { test(t, "", t.TempDir()) })
	t.Run("PostgreSQL", func(t *testing.T) { test(t, Postgres(t), "") })
}
