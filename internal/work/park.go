package work

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"superagent/internal/store"
	"superagent/internal/temporal/wire"
)

const (
	firstPark   = 2 * time.Second
	longestPark = time.Minute
	// After quickTries failed calls that cost something, each further one doubles the wait, up to longestRest.
	quickTries  = 5
	longestRest = 24 * time.Hour
	wasteKey    = "/waste"
)

// NoteWaste records that a model call failed and still cost something.
func NoteWaste(tx *store.Tx, agent store.Agent, cause string) {
	agent.Wasted, agent.ParkCause = agent.Wasted+1, cause
	tx.Agents.Save(agent)
}

// Wasteful reports whether an agent should park if its next call fails too, rather than try again at once.
func Wasteful(agent store.Agent) bool { return agent.Wasted+1 >= quickTries }

func wasteWords(agent store.Agent) string {
	if agent.Wasted == 0 {
		return ""
	}
	return " Calls that failed count too, and the last one did: " + agent.ParkCause + "."
}

// retryNow gives an agent that rests after wasted calls another try, since a person has written to it.
func retryNow(tx *store.Tx, id string) {
	if agent := tx.Agents.Get(id); agent.Wasted > quickTries && agent.ParkedUntil > tx.Now {
		agent.ParkedUntil = tx.Now
		tx.Agents.Save(agent)
		tx.Wake(id, "", "someone wrote")
	}
}

// retryAllNow is retryNow for all who have a part in some tasks.
func retryAllNow(tx *store.Tx, router string, tasks []store.Task) {
	retryNow(tx, router)
	for _, task := range tasks {
		for _, t := range withSubagents(tx, task) {
			retryNow(tx, t.ID)
		}
	}
}

// Park puts off an agent's step, for longer each time, and tells those who wait for it once.
func Park(tx *store.Tx, p wire.Parking) {
	if store.RoleOf(p.Agent) == store.TaskRole && tx.Tasks.Get(p.Agent).Status != store.Active {
		return
	}
	agent := thaw(tx, tx.Agents.Get(p.Agent))
	pause := max(p.RetryAfter, min(firstPark<<min(agent.Parks, 10), longestPark))
	if agent.Wasted > quickTries {
		pause = max(pause, min(firstPark<<min(agent.Wasted-quickTries, 20), longestRest))
	}
	agent.Parks, agent.ParkedUntil, agent.ParkCause, agent.Batch = agent.Parks+1, tx.Now.Add(pause), p.Cause, 0
	tx.Agents.Save(agent)
	if store.RoleOf(agent.ID) == store.TaskRole {
		if task := tx.Tasks.Principal(tx.Tasks.Get(agent.ID)); !task.Speculative {
			tellIfParked(tx, agent, task.Thread())
		}
		return
	}
	for _, m := range tx.Mail.OpenOf(agent.ID) {
		if m.Debt != store.Settled {
			tellIfParked(tx, agent, m.Thread)
		}
	}
}

// tellIfParked keys its notice on the step at which the agent is stuck, so one outage is one notice.
// One about wasted calls is not said twice in a row either, for a model that fails now and then.
func tellIfParked(tx *store.Tx, agent store.Agent, thread string) {
	key, words := fmt.Sprintf("parked/%s/%d", agent.ID, agent.Step), "I can't work on this yet: "+agent.ParkCause+". "
	switch {
	case !agent.Parked():
	case agent.Wasted == 0:
		Notify(tx, thread, key, words+"Nothing is lost, and I will carry on by myself once that is mended.")
	case !toldOfWaste(tx, agent, thread):
		Notify(tx, thread, key+wasteKey,
			words+"Nothing is lost. Each try costs tokens, so I will try less and less often, "+
				"and stop at the budget. Say “continue” to have me try again.")
	}
}

// toldOfWaste reports whether an agent's calls fail at a cost, and the last word in a thread says so.
func toldOfWaste(tx *store.Tx, agent store.Agent, thread string) bool {
	return agent.Wasted > 0 && slices.ContainsFunc(tx.Posts.Last(thread, 1), func(p store.Post) bool {
		return strings.Contains(p.Key, wasteKey)
	})
}

// Resume has every parked agent try again at once, and makes sure that there is a Router.
func Resume(tx *store.Tx, why string) {
	for _, agent := range tx.Agents.Parked() {
		agent.ParkedUntil = 0
		tx.Agents.Save(agent)
		tx.Wake(agent.ID, "", why)
	}
	release(tx, why)
	wakeRouters(tx, why)
}

// wakeRouters leaves the idle ones asleep.
func wakeRouters(tx *store.Tx, why string) {
	for _, router := range tx.Agents.BusyRouters() {
		tx.Wake(router, "", why)
	}
}
