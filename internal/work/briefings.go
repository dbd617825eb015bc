package work

import (
	"slices"

	"superagent/internal/machine"
	"superagent/internal/store"
)

// A briefing is a call that code makes for what a task must know before its next step:
// the repository's guide at the start, and a diff of its folder after a pause.

// isBriefing tells a briefing by its belonging to no step, though its agent is to hear of it.
func isBriefing(c store.Call) bool { return c.Step == 0 && c.Told != "" }

func askForBriefing(tx *store.Tx, agent, on, tool string) {
	tx.Calls.Add(store.Call{
		ID: store.NewID(store.CallPrefix), Agent: agent, Tool: tool, Machine: on,
		State: store.Queued, Args: "{}", Told: "pending", At: tx.Now,
	})
}

// askForGuide has a new task's guide fetched, if that needs nobody to wake a machine or to agree.
// Otherwise it comes with the first call, which the machine holds back if it would change anything.
// So does the little that there is to say of a new, empty folder.
func askForGuide(tx *store.Tx, task store.Task) {
	on, found := tx.Machines.Find(task.Machine)
	stranger := func(person string) bool { return !on.Allows(person) }
	empty := task.Git.V.Repo == "" && len(on.Profile.V.Repos) == 0
	if found && !empty && on.State(tx.Now) == store.Online && !slices.ContainsFunc(task.People, stranger) {
		askForBriefing(tx, task.ID, on.Name, machine.GuideTool)
	}
}

// deliverBriefing puts a finished briefing at the head of its task's mail. One that failed is left out:
// a plain folder has no diff, and if there is no guide to be had,
// the first call meets the same trouble and explains it.
func deliverBriefing(tx *store.Tx, call store.Call) {
	m := store.Mail{Agent: call.Agent, Kind: store.JobMail, Object: call.ID, Urgency: store.Foremost}
	switch {
	case call.Tool == machine.DiffTool && !call.Failed:
		enqueue(tx, m)
	case call.Guide != "":
		m.Kind = store.GuideMail
		enqueue(tx, m)
	default:
		tx.Wake(call.Agent, call.ID, call.Outcome)
	}
}

// heedInstructions drops the changes that an agent decided on before a call brought it instructions
// that bear on them, and whatever was to follow those.
func heedInstructions(tx *store.Tx, call store.Call) {
	dropping := machine.NeedsInstructions(call.Tool)
	for _, later := range tx.Calls.Unfinished(call.Agent) {
		if later.State != store.Queued || later.Step == 0 {
			continue
		}
		dropping = dropping || machine.NeedsInstructions(later.Tool)
		if dropping {
			settleCall(tx, later, "not run", machine.UnreadInstructions, true)
		}
	}
}

// awaitsBriefing reports whether a step must wait. A guide is not waited for once its machine is away.
func awaitsBriefing(tx *store.Tx, unfinished []store.Call) bool {
	return slices.ContainsFunc(unfinished, func(c store.Call) bool {
		if !isBriefing(c) {
			return false
		}
		on, _ := tx.Machines.Find(c.Machine)
		return c.Tool != machine.GuideTool || on.State(tx.Now) == store.Online
	})
}

// briefingHeldUp reports whether a task cannot read until a machine is back, or its owner agrees.
func briefingHeldUp(tx *store.Tx, task store.Task) bool {
	calls := tx.Calls.Unfinished(task.ID)
	if !awaitsBriefing(tx, calls) && (task.Folder == "" || !tx.Agents.Get(task.ID).Behind) {
		return false
	}
	on, _ := tx.Machines.Find(tx.Tasks.Principal(task).Machine)
	asks := func(c store.Call) bool { return isBriefing(c) && c.State == store.Asking }
	return on.State(tx.Now) != store.Online || slices.ContainsFunc(calls, asks)
}
