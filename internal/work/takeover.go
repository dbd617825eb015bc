package work

import (
	"math"
	"slices"
	"time"

	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/view"
)

// A person who pauses work may change its files and its instructions. So whatever was decided before
// the pause and has not begun is dropped, and the next step waits until it can be shown what they did.

const (
	droppedByPause = "A person paused the work before this began. " +
		"Make the call again only if it still fits what they changed and said."
	keepChanges = ", and may have changed your files or commits. Keep their changes, " +
		"and read a file again before you change it."
	maxRelayed = 4000
)

// overtake drops an agent's answer that is on its way, and its calls that have not begun.
func overtake(tx *store.Tx, agent string) {
	tx.Agents.Save(thaw(tx, tx.Agents.Get(agent)))
	for _, call := range tx.Calls.Unfinished(agent) {
		switch {
		case call.Step == 0 || call.State == store.Running || call.Stopping:
		case call.State != store.Starting:
			settleCall(tx, call, "not run", droppedByPause, true)
		case call.Service:
			stop(tx, call)
		default:
			// Only its machine knows whether it has begun.
			// It is sent again, and the machine asks about it if it has not.
			call.Overtaken, call.Round = true, call.Round+1
			tx.Calls.Save(call)
		}
	}
}

// handOver returns work from a person to an agent. A Quiet note leaves one that has nothing to do asleep.
func handOver(tx *store.Tx, task store.Task, note string, urgency store.Urgency) {
	overtake(tx, task.ID)
	retryNow(tx, task.ID)
	tx.Wake(task.ID, "", "resumed")
	agent := tx.Agents.Get(task.ID)
	if agent.Step == 0 && tx.Tasks.Principal(task).Folder == "" && urgency == store.Quiet {
		return // it has seen nothing that could have changed
	}
	if !agent.Behind || urgency != store.Quiet { // one note does for any number of pauses that it slept through
		enqueue(tx, store.Mail{Agent: task.ID, Kind: store.NudgeMail, Urgency: urgency, Note: note})
	}
	agent.Behind = true
	tx.Agents.Save(agent)
	if task.Parent != "" {
		relayInstructions(tx, task)
	}
}

// relayInstructions tells a subagent what people have said to its parent meanwhile, since it hears no thread itself.
func relayInstructions(tx *store.Tx, child store.Task) {
	for _, m := range tx.Mail.Unread(child.Parent, maxBatch) {
		if m.Kind != store.TriggerMail || m.Aside {
			continue
		}
		if t := tx.Triggers.Get(m.Object); t.Trusted {
			note := t.Person + " has said to the task that you work for: " + view.Clip(t.Text, maxRelayed)
			enqueue(tx, store.Mail{Agent: child.ID, Kind: store.SteerMail, Urgency: store.Normal, Note: note})
		}
	}
}

// handOverMachine is handOver for the tasks that have worked on a machine that its owner has resumed.
func handOverMachine(tx *store.Tx, name string) {
	usedIt := func(c store.Call) bool { return c.Machine == name && c.State == store.Finished }
	for _, task := range tx.Tasks.Active(math.MaxInt32) {
		principal := tx.Tasks.Principal(task)
		if principal.Machine == name && principal.Folder != "" ||
			slices.ContainsFunc(tx.Calls.LastJobs(task.ID, maxBatch), usedIt) {
			handOver(tx, task, "The owner of "+name+" paused it"+keepChanges, store.Quiet)
		}
	}
}

// routerPatience is how often an agent that is behind looks whether the Router has passed on what people said.
const routerPatience = time.Second

// awaitsRouter returns when a task that is behind should look again, if the Router has yet to decide
// on something that one of its people said elsewhere. That may be what they paused it for.
func awaitsRouter(tx *store.Tx, agent store.Agent) (until store.Time) {
	if !agent.Behind {
		return 0
	}
	task := tx.Tasks.Principal(tx.Tasks.Get(agent.ID))
	for _, m := range tx.Mail.Open() {
		router := tx.Agents.Get(m.Agent)
		decided := m.Step > 0 && m.Debt == store.Settled && router.Step >= m.Step
		if m.Kind != store.TriggerMail || decided || !speaksIn(tx, task, m.Thread) || Halted(tx, router.ID) {
			continue
		}
		_, has := tx.Mail.To(task.ID, m.Object)
		if !has && slices.Contains(task.People, tx.Triggers.Get(m.Object).Person) {
			return max(tx.Now.Add(routerPatience), router.ParkedUntil)
		}
	}
	return 0
}

// catchUp readies the step of an agent that is behind: what people said goes first, and it asks for a diff
// of the folder. It reports whether the step must wait for that.
func catchUp(tx *store.Tx, agent store.Agent) (waits bool) {
	if !agent.Behind {
		return false
	}
	agent.Behind = false
	tx.Agents.Save(agent)
	for _, m := range tx.Mail.Unread(agent.ID, math.MaxInt32) {
		if m.Kind == store.NudgeMail || m.Kind == store.SteerMail || m.Kind == store.TriggerMail && !m.Aside {
			m.Urgency = store.Urgent
			tx.Mail.Save(m)
		}
	}
	task := tx.Tasks.Principal(tx.Tasks.Get(agent.ID))
	if on, _ := tx.Machines.Find(task.Machine); task.Folder == "" || on.Revoked {
		return false
	}
	TellIfAway(tx, task, task.Machine)
	askForBriefing(tx, agent.ID, task.Machine, machine.DiffTool)
	return true
}
