package work

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"superagent/internal/config"
	"superagent/internal/identity"
	"superagent/internal/store"
)

func TestWhatWasSomeonesFollowsOnlyThem(t *testing.T) {
	ana := config.Person{Name: "Ana", Slack: "UANA", Email: "oncall@example.com"}
	bob := config.Person{Name: "Bob", Slack: "UBOB"}
	for want, after := range map[string]identity.People{
		"Ana Lima":   {{Name: "Ana Lima", Slack: ana.Slack, Email: ana.Email}, bob},
		"slack:UANA": {{Name: "Bob", Slack: bob.Slack, Email: ana.Email}},
		"former:":    {{Name: "Bob", Slack: ana.Slack, Email: ana.Email}},
		"Ana":        {{Name: "Ana", Email: ana.Email}, {Name: "Bob", Slack: ana.Slack}},
	} {
		inScene(t, func(s *scene) {
			task := s.start(saidIn("D1", anas, "salary"))
			AdoptPeople(s.tx, identity.People{ana, bob})
			AdoptPeople(s.tx, after)
			task = s.tx.Tasks.Get(task.ID)
			assert.Regexp(t, "^"+want, task.Requester())
			assert.Equal(t, store.PersonAudience(task.Requester()), task.Audience)
			assert.Equal(t, task.Audience, s.tx.Threads.Get(task.Thread()).Audience)
			assert.Equal(t, task.Audience, s.tx.Agents.AudienceOf(task.Router))
			assert.Empty(t, s.tx.Steps.After("router/"+anas, 0), "the id that she had keeps nothing")
		})
	}
}
