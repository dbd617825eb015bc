package letters

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/identity"
	"superagent/internal/service/email"
	"superagent/internal/store"
	"superagent/internal/testing/teststore"
	"superagent/internal/work"
)

func TestWhatCodeSaysOfAnOldMailOrAlarmWaitsAfterARestore(t *testing.T) {
	s := Settings{}
	s.People = identity.People{{Name: "ana", Slack: "U0ANA", Email: "ana@example.com"}}
	ana, agent := email.Address{Addr: "ana@example.com"}, email.Address{Addr: "agent@example.com"}
	for name, happen := range map[string]func(*store.Tx, store.Time){
		"mail": func(tx *store.Tx, at store.Time) {
			s.AdmitEmail(tx, Arrival{Agent: agent.Addr, Message: &email.Message{
				Key: "1", From: ana, To: []email.Address{agent}, Received: at.UTC(), // which nothing vouches for
			}})
		},
		"alarm": func(tx *store.Tx, at store.Time) {
			s.Ring(tx, store.Meeting{Person: "ana", Alarms: []store.Time{at}, End: at.Add(time.Hour)})
		},
	} {
		for ago, want := range map[time.Duration]int{0: 0, time.Minute: 1} {
			db := teststore.Open(t)
			require.NoError(t, db.Do(t.Context(), func(tx *store.Tx) {
				work.AdoptPeople(tx, s.People)
				work.Restored(tx)
				happen(tx, tx.Now.Add(-ago))
				assert.Len(t, work.Doubts(tx), want, name)
				if leaving := tx.Doubts.PostsAfter(0); assert.Len(t, leaving, 1, name) && want > 0 {
					assert.Contains(t, leaving[0].Text, "I was restored", name)
				}
			}))
			require.NoError(t, db.Close())
		}
	}
}
