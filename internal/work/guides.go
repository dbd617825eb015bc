package work

import (
	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/view"
)

// maxGuide bounds what a machine can put, unpaged, before a model.
const maxGuide = 200_000

// noteGuide returns a call with the guide that its machine has sent, and acts on it.
func noteGuide(tx *store.Tx, call store.Call, u machine.Update) store.Call {
	if u.Guide == "" || call.Guide != "" || call.State == store.Finished {
		return call
	}
	call.Guide, call.GuideFor = view.Clip(u.Guide, maxGuide), view.Clip(u.GuideFor, 1000)
	principal := tx.Tasks.Principal(tx.Tasks.Get(call.Agent))
	if call.Tool == machine.CheckoutTool { // the folder may have held another repository
		tx.Guides.Drop(principal.ID, call.Machine, call.GuideFor)
	}
	// A machine gives each guide once, so the others who share the folder get it too.
	for _, other := range withSubagents(tx, principal) {
		if other.ID != call.Agent {
			enqueue(tx, store.Mail{Agent: other.ID, Kind: store.GuideMail, Object: call.ID})
		}
	}
	if u.Instructs {
		heedInstructions(tx, call)
	}
	return call
}
