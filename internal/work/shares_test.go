package work

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"superagent/internal/store"
)

func TestTasksBeyondAPersonsShareWaitForTheModel(t *testing.T) {
	replicas(t, func(t *testing.T, atOnce func(...func(*store.Tx))) {
		atOnce(func(tx *store.Tx) {
			low := func(person string) bool {
				task := tx.Tasks.Add(store.Task{Title: fmt.Sprint("for ", person), People: []string{person}})
				tx.Mail.Add(store.Mail{Agent: task.ID, Urgency: store.Normal})
				return Agenda(tx, task.ID, "llm").Low
			}
			for range tasksAtOnce {
				assert.False(t, low("anaïs"))
			}
			assert.True(t, low("anaïs"))
			assert.False(t, low("ana"))
		})
	})
}
