package gateway

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
	"superagent/internal/machine/uplink"
	"superagent/internal/store"
	"superagent/internal/testing/teststore"
)

func TestAWorkerIsNotHandedACallThatItWouldMisread(t *testing.T) {
	s := teststore.Open(t)
	var task store.Task
	require.NoError(t, s.Do(t.Context(), func(tx *store.Tx) { task = tx.Tasks.Add(store.Task{Title: "work"}) }))

	for _, c := range []struct {
		protocol   int
		tool, args string
		handed     bool
	}{
		{1, machine.GrepTool, `{"pattern":"a","glob":"*.go","ignore_case":false}`, true},
		{1, machine.GrepTool, `{"pattern":"a","ignore_case":true}`, false},
		{1, machine.GrepTool, `{"pattern":"a","glob":"*.{ts,tsx}"}`, false},
		{1, machine.EditFileTool, `{"path":"a","edits":[{"old":"a","new":"b"}]}`, false},
		{1, machine.RunTool, `{"command":"serve","background":true}`, false},
		{1, machine.PushTool, `{}`, true},
		{1, machine.PushTool, `{"with_uncommitted":true}`, false},
		{1, machine.MergeTool, `{}`, false},
		{2, machine.RunTool, `{"command":"serve","background":true}`, true},
	} {
		call := store.Call{
			ID: store.NewID(store.CallPrefix), Agent: task.ID,
			Machine: "laptop", Tool: c.tool, Args: c.args, State: store.Queued,
		}
		require.NoError(t, s.Do(t.Context(), func(tx *store.Tx) { tx.Calls.Add(call) }))
		ctx := context.WithValue(t.Context(), callerKey{}, caller{protocol: c.protocol})
		resp, err := confirm(ctx, Link{Machine: "laptop", Store: s}, uplink.Request{Call: call.ID})
		require.NoError(t, err)
		assert.Equal(t, c.handed, resp.Call.Wanted, c.args)
		call, err = store.Get(t.Context(), s, func(tx *store.Tx) store.Call { return tx.Calls.Get(call.ID) })
		require.NoError(t, err)
		if !c.handed {
			assert.Contains(t, call.Output, "too old", c.args)
		}
	}
}
