package work

import (
	"cmp"
	"slices"

	"superagent/internal/store"
	"superagent/internal/view"
)

const maxBatch = 100

// row is a piece of mail, and how the model is shown it.
type row struct {
	mail store.Mail
	line string
}

// nextBatch picks the unread mail of an agent's next step: about room bytes, or one row of up to twice that.
// A task's orders and briefings come together, cut to fit if need be, or it could act without one of them.
func nextBatch(tx *store.Tx, agent store.Agent, room int) (batch []row) {
	var orders, others []store.Mail
	for _, m := range tx.Mail.Unread(agent.ID, cmp.Or(agent.Batch, maxBatch)) {
		if store.RoleOf(agent.ID) == store.TaskRole && (m.Cited || m.Urgency >= store.Urgent) {
			orders = append(orders, m)
		} else {
			others = append(others, m)
		}
	}
	left, share := room, view.MailShare(tx, orders, 2*room)
	for _, m := range orders {
		line := showMail(tx, m, share).String()
		left, batch = left-len(line), append(batch, row{m, line})
	}
	for _, m := range others {
		line := showMail(tx, m, 2*room).String()
		left -= len(line)
		if left < 0 && len(batch) > 0 {
			break
		}
		batch = append(batch, row{m, line})
	}
	if store.RoleOf(agent.ID) == store.TaskRole {
		// A task follows one story, so it reads in order.
		slices.SortFunc(batch, func(a, b row) int { return cmp.Compare(a.mail.Seq, b.mail.Seq) })
	}
	return batch
}
