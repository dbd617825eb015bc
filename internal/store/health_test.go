package store

import (
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"superagent/internal/testing/standin/balancer"
	"superagent/internal/testing/testkit"
)

func TestAConnectionThatGoesSilentIsGivenUp(t *testing.T) {
	database, err := url.Parse(testkit.Postgres(t))
	require.NoError(t, err)
	way, err := balancer.Start(t.Context(), "127.0.0.1:0", database.Host)
	require.NoError(t, err)
	defer way.Close()
	database.Host = way.Addr()
	s, err := Open(t.Context(), database.String(), "")
	require.NoError(t, err)
	defer s.Close()

	s.patience = time.Second
	way.Silence()
	require.Error(t, s.Do(t.Context(), func(tx *Tx) { tx.Marks.Set("a", "b") }))
	s.patience = stallAfter
	require.NoError(t, s.Do(t.Context(), func(tx *Tx) { tx.Marks.Set("a", "b") }))
}
