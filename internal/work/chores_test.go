package work

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
	"superagent/internal/store"
)

// inFolder starts a task that has a folder on the machine local. With no name, it is a worktree of its own.
func (c talk) inFolder(folder string) store.Task {
	Hello(c.tx, nil, machine.Local, machine.Profile{})
	task := c.start()
	for _, call := range c.tx.Calls.Unfinished(task.ID) {
		finish(c.tx, call, "ok", "", false)
	}
	task.Folder = folder
	if folder == "" {
		task.Folder = "/workspace/" + task.ID
	}
	c.tx.Tasks.Save(task)
	return task
}

// carryOut plays the machine for a task's one chore.
func (c talk) carryOut(task store.Task, u machine.Update) machine.Call {
	next := Agenda(c.tx, task.ID, "").Calls
	require.Len(c, next, 1)
	call, err := Confirm(c.tx, nil, machine.Local, next[0].ID)
	require.NoError(c, err)
	require.True(c, call.Wanted && call.Chore)
	u.State = machine.Done
	require.NoError(c, Update(c.tx, nil, machine.Local, call.ID, u))
	return call
}

func TestACancelledTaskSaysOnceWhatItLeftBehind(t *testing.T) {
	withTalk(t, func(c talk) {
		task := c.inFolder("")
		job := store.Call{
			ID: "job_slow", Agent: task.ID, Step: 1, Tool: machine.RunTool,
			Machine: machine.Local, State: store.Running, Args: "{}",
		}
		c.tx.Calls.Add(job)
		task.Pushed.V = machine.Pushed{Repo: "acme/app", Branch: "superagent/work"}
		Cancel(c.tx, task, "Stop.")
		assert.Len(t, Agenda(c.tx, task.ID, "").Calls, 1, "the clearing waits for the job to stop")
		finish(c.tx, c.tx.Calls.Get(job.ID), "stopped", "", true)
		assert.False(t, Agenda(c.tx, task.ID, "").Ended)

		kept := machine.Update{Outcome: machine.Kept, Output: "The folder " + task.Folder + " is kept."}
		assert.Empty(t, c.carryOut(task, kept).People)
		assert.True(t, Agenda(c.tx, task.ID, "").Ended)
		_, err := ByHand(c.tx, c.tx.Tasks.Get(task.ID), machine.Operator, machine.CleanTool, machine.CleanArgs{})
		require.NoError(t, err)
		c.carryOut(task, kept)
		assert.Equal(t, task.Folder, FolderOf(c.tx, task))

		said := c.notices()
		require.Len(t, said, 2)
		assert.Contains(t, said[0]+said[1], "stays on the branch superagent/work of acme/app")
		assert.Contains(t, said[0]+said[1], kept.Output+"\n`superagent tasks diff "+task.ID)
	})
}

func TestACancelledTaskNamesWhatItWroteInTheOwnersFolder(t *testing.T) {
	withTalk(t, func(c talk) {
		task := c.inFolder("/home/ana/notes")
		c.tx.Calls.Add(store.Call{
			ID: "job_write", Agent: task.ID, Step: 1,
			Tool: machine.WriteFileTool, Machine: machine.Local, State: store.Finished, Args: `{"path":"plan.md"}`,
		})
		Cancel(c.tx, task, "Stop.")
		assert.True(t, Agenda(c.tx, task.ID, "").Ended, "the folder is not its own to clear")
		said := c.notices()
		require.Len(t, said, 2)
		assert.Contains(t, said[0]+said[1], "In /home/ana/notes it had written to plan.md")
	})
}

func TestAFinishedTaskIsClearedAwayInSilence(t *testing.T) {
	withTalk(t, func(c talk) {
		task := c.inFolder("")
		Report(c.tx, task, store.Done, "Done.")
		Gone(c.tx, machine.Local, c.tx.Now)
		assert.Equal(t, machine.CleanTool,
			c.carryOut(task, machine.Update{Outcome: machine.Kept, Output: "The branch has 1 commit."}).Tool)
		assert.Empty(t, c.notices())
		assert.Empty(t, FolderOf(c.tx, task))
	})
}

func TestWorkIsHandledByHandDuringAPauseAndUnheardByTheModel(t *testing.T) {
	withTalk(t, func(c talk) {
		task := c.inFolder("")
		_, err := ByHand(c.tx, task, machine.Operator, machine.CleanTool, machine.CleanArgs{})
		require.ErrorContains(t, err, "still at work")
		for person, approved := range map[string]string{machine.Operator: machine.ByOwner, "slack:UANA": ""} {
			PauseAll(c.tx, false, machine.Operator)
			_, err := ByHand(c.tx, task, person, machine.MergeTool, machine.MergeArgs{})
			require.NoError(t, err)
			PauseAll(c.tx, true, machine.Operator)
			unread := len(c.tx.Mail.Unread(task.ID, maxBatch))
			assert.Equal(t, approved, c.carryOut(task, machine.Update{Outcome: "ok"}).Approved, person)
			assert.Len(t, c.tx.Mail.Unread(task.ID, maxBatch), unread)
		}
	})
}
