package activities

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/work"
)

// confirmed is the task's first unfinished call, as its machine gets it.
func (d *rig) confirmed() (call machine.Call) {
	d.do(func(tx *store.Tx) {
		calls := tx.Calls.Unfinished(d.task)
		require.NotEmpty(d, calls)
		var err error
		call, err = work.Confirm(tx, nil, calls[0].Machine, calls[0].ID)
		require.NoError(d, err)
	})
	return call
}

func TestAMachineIsToldWhatTheModelWasNotShown(t *testing.T) {
	d := newRig(t, 8000)
	write := scripted.Use("write_file", scripted.Args{"path": "big", "content": "[redacted]"})
	d.turn(d.task, write, reading("big"))
	assert.Equal(t, machine.Seen{Agent: d.task, Cut: map[string]int{}}, d.confirmed().Seen)

	d.finish(d.task, machine.Update{}, machine.Update{Output: source("[redacted]", 60_000)})
	read := linesOf(d.turn(d.task, write), "job")[1]
	cut := map[string]int{read.ID: strings.Count(read.Text, "\n") + 1}
	assert.Equal(t, machine.Seen{Agent: d.task, Mask: true, Cut: cut}, d.confirmed().Seen)
}

func TestAMachineGetsArgumentsAsTheTypesThatItReads(t *testing.T) {
	d := newRig(t, 40_000)
	for _, c := range []struct{ tool, sent, want string }{
		{"read_file", `{"path":"a","line":"1"}`, `{"path":"a","line":1}`},
		{"edit_file", `{"path":"a","old":80,"new":"1","all":"true"}`, `{"path":"a","old":"80","new":"1","all":true}`},
		{
			"edit_file", `{"path":"a","edits":"[{\"old\":\"a\",\"new\":\"b\"}]"}`,
			`{"path":"a","edits":[{"old":"a","new":"b"}]}`,
		},
	} {
		d.turn(d.task, fakemodel.Call{Name: c.tool, Args: c.sent})
		assert.JSONEq(t, c.want, string(d.confirmed().Args))
		d.finish(d.task, machine.Update{})
	}
}
