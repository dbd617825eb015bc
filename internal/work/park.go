package work

import (
	"fmt"
	"time"

	"superagent/internal/store"
	"superagent/internal/wire"
)

const (
	firstPark   = 2 * time.Second
	longestPark = time.Minute
)

// Park puts off an agent's step, for longer each time, and tells those who wait for it once.
func Park(tx *store.Tx, p wire.Parking) {
	if p.Agent != store.Router && tx.Task(p.Agent).Status != store.Active {
		return
	}
	agent := thaw(tx, tx.Agent(p.Agent))
	pause := max(p.RetryAfter, min(firstPark<<min(agent.Parks, 10), longestPark))
	agent.Parks, agent.ParkedUntil, agent.ParkCause, agent.Batch = agent.Parks+1, tx.Now.Add(pause), p.Cause, 0
	tx.SaveAgent(agent)
	if agent.ID != store.Router {
		if task := tx.Principal(tx.Task(agent.ID)); !task.Speculative {
			tellIfParked(tx, agent, task.Thread())
		}
		return
	}
	for _, m := range tx.OpenMail() {
		if m.Debt != store.Settled {
			tellIfParked(tx, agent, m.Thread)
		}
	}
}

// tellIfParked keys its notice on the step at which the agent is stuck, so one outage is one notice.
func tellIfParked(tx *store.Tx, agent store.Agent, thread string) {
	if agent.Parked() {
		Notify(tx, thread, fmt.Sprintf("parked/%s/%d", agent.ID, agent.Step),
			fmt.Sprintf("I can't work on this yet: %s. Nothing is lost, and I will carry on by myself once that is mended.", agent.ParkCause))
	}
}

// Resume has every parked agent try again at once, and makes sure that there is a Router.
func Resume(tx *store.Tx, why string) {
	for _, agent := range tx.ParkedAgents() {
		agent.ParkedUntil = 0
		tx.SaveAgent(agent)
		tx.Wake(agent.ID, "", why)
	}
	release(tx, why)
	tx.Wake(store.Router, "", why)
}
