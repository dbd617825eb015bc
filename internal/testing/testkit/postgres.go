package testkit

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // registers "pgx"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Postgres returns the URL of an empty schema on the server that SUPERAGENT_TEST_POSTGRES names. It goes with the test.
func Postgres(t testing.TB) string {
	t.Helper()
	server := os.Getenv("SUPERAGENT_TEST_POSTGRES")
	if server == "" {
		Missing(t, "SUPERAGENT_TEST_POSTGRES names no server")
	}
	db, err := sql.Open("pgx", server)
	require.NoError(t, err)
	db.SetMaxIdleConns(0)
	schema := "test_" + strings.ToLower(rand.Text())
	_, err = db.ExecContext(t.Context(), "CREATE SCHEMA "+schema)
	require.NoError(t, err)
	t.Cleanup(func() {
		_, err := db.ExecContext(context.Background(), "DROP SCHEMA IF EXISTS "+schema+" CASCADE")
		assert.NoError(t, errors.Join(err, db.Close()))
	})
	u, err := url.Parse(server)
	require.NoError(t, err)
	query := u.Query()
	query.Set("search_path", schema)
	u.RawQuery = query.Encode()
	return u.String()
}
