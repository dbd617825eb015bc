package retention

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/store"
	"superagent/internal/testing/testkit"
)

func TestAQuietRoutersTranscriptExpiresThoughItWasNeverSummarised(t *testing.T) {
	testkit.OnBothDatabases(t, func(t *testing.T, url, dir string) {
		s, err := store.Open(t.Context(), url, dir)
		require.NoError(t, err)
		defer s.Close()
		var router store.Agent
		require.NoError(t, s.Do(t.Context(), func(tx *store.Tx) {
			router = tx.Agents.Get(tx.Agents.BeginRouter(store.Thread{Audience: store.PersonAudience("ana")}))
			for _, days := range []time.Duration{40, 35, 1} {
				router.Step++
				tx.Steps.Put(store.Step{
					Agent: router.ID, N: router.Step,
					At: tx.Now.Add(-days * 24 * time.Hour), Input: fmt.Sprint("said", int(days)), Answer: "{ }",
				})
			}
			tx.Agents.Save(router)
		}))
		for _, want := range []int{1, 0} {
			removed, err := Sweep(t.Context(), s, config.Retention{TranscriptDays: 30}, time.Now())
			require.NoError(t, err)
			assert.Equal(t, want, removed)
		}
		require.NoError(t, s.Do(t.Context(), func(tx *store.Tx) {
			steps := tx.Steps.After(router.ID, 0)
			require.Len(t, steps, 2)
			assert.Equal(t, []string{"", "said1"}, []string{steps[0].Input, steps[1].Input})
			assert.Equal(t, 2, tx.Agents.Get(router.ID).Compacted)
		}))
	})
}
