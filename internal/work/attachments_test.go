package work

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
	"superagent/internal/store"
)

// tells has the task report, and the Router reply with that report and some jobs' output attached.
func (s *scene) tells(report, reply string, outputs ...string) store.Post {
	Conclude(s.tx, store.Router, 1, false)
	Report(s.tx, s.tx.Tasks.Get(s.task.ID), store.Question, report)
	attach := []string{s.tx.Reports.Of(s.task.ID, 1)[0].ID}
	for _, output := range outputs {
		call := store.Call{
			ID: store.NewID(store.CallPrefix), Agent: s.task.ID,
			Machine: machine.Local, State: store.Finished, Output: output,
		}
		s.tx.Calls.Add(call)
		attach = append(attach, call.ID)
	}
	step(s.tx)
	require.NoError(s, Reply(s.tx, store.Router, s.task.Thread(), "", "", reply, attach))
	return s.tx.Posts.Last(s.task.Thread(), 1)[0]
}

func diffOf(lines int) string {
	return "--- a/x\n+++ b/x\n@@ -1 +1 @@\n" + strings.Repeat("+added\n", lines)
}

func TestAnAttachmentDoesNotRepeatTheReply(t *testing.T) {
	const result = "Fixed the rounding in invoice.py, and all 12 tests pass."
	for report, attached := range map[string]int{
		result: 0,
		"The rounding in invoice.py is fixed. I ran all 12 tests, and they pass.":         0,
		result + " Two old invoices, 1041 and 1077, were overcharged and need refunding.": 1,
		result + strings.Repeat("\nA line of the log.", 20):                               1,
	} {
		atWork(t, func(s *scene) { assert.Len(t, s.tells(report, result).Attachments, attached, report) })
	}
}

func TestTheSameAttachmentComesOnce(t *testing.T) {
	atWork(t, func(s *scene) {
		assert.Len(t, s.tells("Here.", "Here.", diffOf(3), diffOf(3)).Attachments, 1)
		assert.Empty(t, s.tells("Again.", "Again.", diffOf(3)).Attachments)
	})
}

func TestALongDiffComesOnlyIfAskedFor(t *testing.T) {
	atWork(t, func(s *scene) {
		post := s.tells("Done.", "Done.", diffOf(200))
		assert.Empty(t, post.Attachments)
		assert.Contains(t, post.Text, "The diff has 203 lines")
		s.says("show me what you changed")
		assert.Len(t, s.tells("Here.", "Here.", diffOf(200)).Attachments, 1)
	})
}
