package tools

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/testing/teststore"
	"superagent/internal/work"
)

func TestACodingAgentIsOfferedOnlyToAskedForWorkOnItsMachine(t *testing.T) {
	db := teststore.Open(t)
	require.NoError(t, db.Do(t.Context(), func(tx *store.Tx) {
		offered := func(task store.Task) []Tool { return OfMachines(tx, tx.Tasks.Add(task).ID) }
		work.Hello(tx, nil, machine.Local, machine.Profile{})
		assert.Empty(t, offered(store.Task{Machine: machine.Local}))

		work.Hello(tx, nil, machine.Local, machine.Profile{Coder: "opencode"})
		tools := offered(store.Task{Machine: machine.Local})
		require.Len(t, tools, 2)
		assert.Contains(t, tools[0].Description, `"opencode"`)
		assert.Empty(t, offered(store.Task{Machine: "laptop"}))
		assert.Empty(t, offered(store.Task{Machine: machine.Local, Speculative: true}))
		ruled := store.Task{Machine: machine.Local}
		ruled.Rule.V = config.Rule{Name: "triage"}
		assert.Empty(t, offered(ruled))
	}))
}
