package work

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"superagent/internal/store"
)

func TestNewsOfAPullRequestThatComesLateChangesNothing(t *testing.T) {
	for _, c := range []struct {
		latest, late string
		want         store.Status
	}{
		{store.Reopened, store.Closed, store.Active},
		{store.Merged, store.Reopened, store.Done},
	} {
		atWork(t, func(s *scene) {
			pull := store.Thread{Source: "github", Place: "acme/shop", Ref: "7"}
			Adopt(s.tx, s.task.ID, s.tx.Threads.Ensure(pull), "the pull request")
			Settings{}.Admit(s.tx, Event{Key: c.latest, Fact: true, Kind: c.latest, Thread: pull, At: s.tx.Now})
			late := Settings{}.Admit(s.tx,
				Event{Key: c.late, Fact: true, Kind: c.late, Thread: pull, At: s.tx.Now.Add(-time.Second)})
			assert.Equal(s, c.want, s.tx.Tasks.Get(s.task.ID).Status)
			assert.Equal(s, c.want == store.Active, hasOpenPull(s.tx, s.task.ID))
			assert.Empty(s, s.tx.Mail.About(late.ID))
		})
	}
}
