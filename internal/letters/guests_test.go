package letters

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/identity"
	"superagent/internal/store"
	"superagent/internal/testing/teststore"
	"superagent/internal/work"
)

func TestAGuestLearnsNoNamesFromCalendars(t *testing.T) {
	s := Settings{}
	s.People = identity.People{{Name: "ana", Email: "ana@example.com"}}
	db := teststore.Open(t)
	require.NoError(t, db.Do(t.Context(), func(tx *store.Tx) {
		peer := config.Peer{Name: "other", Grant: config.Grant{Budget: config.Budget{Steps: 1}}}
		asked, err := work.TakeFromPeer(tx, peer, work.PeerRequest{ID: "1", Text: "who is free?"})
		require.NoError(t, err)
		for _, name := range []string{"ana", "nobody"} {
			_, err := s.FreeBusy(tx, asked.Task, name, "2030-01-31", "")
			assert.ErrorContains(t, err, "may see only the calendar", name)
		}
	}))
}
