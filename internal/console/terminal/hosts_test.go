package terminal

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/work"
)

func TestAYesToAHostSaysHowLongItLasts(t *testing.T) {
	s := newServer(t)
	task, u := s.task(s.thread()), s.chat("")
	for i, want := range []struct {
		line  string
		scope machine.Scope
	}{
		{"/yes 1 task", machine.ForTask}, {"/yes always", machine.Always},
		{"/yes task", machine.ForTask}, {"/yes", machine.Once},
	} {
		call := store.Call{
			ID: store.NewID("call"), Agent: task.ID, Tool: machine.RunTool,
			Machine: machine.Local, State: store.Running,
		}
		s.write(func(tx *store.Tx) {
			tx.Calls.Add(call)
			wants := machine.Update{State: machine.Running, Question: &machine.Question{Host: "cdn.example.com"}}
			require.NoError(t, work.Update(tx, nil, machine.Local, call.ID, wants))
		})
		u.sees(fmt.Sprintf("/yes %d task", i+1))
		u.send(want.line + "\n")
		u.sees(fmt.Sprintf("Approved %d.", i+1))
		s.write(func(tx *store.Tx) {
			asked := tx.Approvals.Of(call.Agent)
			assert.Equal(t, want.scope, asked[len(asked)-1].Scope, want.line)
		})
	}

	id := s.ask(task, "make deploy")
	u.sees("Approval 5")
	u.send("/yes always\n")
	u.sees("only a host can be allowed always")
	assert.Equal(t, store.Undecided, s.decision(id))
}
