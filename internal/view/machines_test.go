package view_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/testing/teststore"
	"superagent/internal/view"
	"superagent/internal/work"
)

func TestARouterListsOnlyTheMachinesOfThoseWhoAsk(t *testing.T) {
	s := teststore.Open(t)
	require.NoError(t, s.Do(t.Context(), func(tx *store.Tx) {
		build := store.Machine{Name: "build", Owner: machine.Operator, Shared: true, Allowed: []string{machine.Everyone}}
		build.Profile.V = machine.Profile{Labels: []string{"gpu"}, Secrets: []machine.Secret{{Name: "TOKEN"}}}
		tx.Machines.Put(build)
		tx.Machines.Put(store.Machine{Name: "anas", Owner: "slack:ANA"})
		tx.Machines.Put(store.Machine{Name: "bens", Owner: "slack:BEN"})
		ask := func(place, audience string) (names []string, line string) {
			asked := work.Settings{}.Admit(tx, work.Event{
				Key: place, Kind: store.Message, Text: "which machines?", Addressed: true, At: tx.Now,
				Thread: store.Thread{Source: "slack", Place: place, Audience: audience}, Author: work.Author{Handle: "slack:ANA"},
			})
			router := tx.Agents.RouterOf(tx.Threads.Get(asked.Thread))
			require.True(t, work.Freeze(tx, router, 1<<20))
			list := view.MachinesOf(tx, router)
			for _, m := range list.Machines {
				names = append(names, m.Name)
			}
			return names, list.String()
		}
		assert.Empty(t, view.MachinesOf(tx, store.Router).Machines, "nobody is asking")
		names, line := ask("C1", store.Team)
		assert.Equal(t, []string{"build", "anas"}, names)
		assert.Contains(t, line, "gpu")
		assert.NotContains(t, line, "TOKEN")
		names, _ = ask("C2", store.GuestAudience("slack", "C2"))
		assert.Empty(t, names)
		assert.Contains(t, view.Recap(tx, store.Router, "Nothing much."), "No task was active")
	}))
}
