package store

import "slices"

// audiencesVersion is the format from which each audience has a Router.
const audiencesVersion = 14

// archive holds the transcript from before that, which mixes audiences.
const archive = "archive"

// splitRouter gives each task its audience, and each request that is in hand to its audience's Router.
func splitRouter(tx *Tx) {
	old := tx.Agents.Get(Router)
	inHand := all[Mail](tx, `SELECT $columns FROM mail WHERE agent = 'router' AND open
AND (step = 0 OR step > ? OR debt <> 0) ORDER BY seq`, old.Step)
	tx.Agents.Archive(Router, archive)

	for _, task := range all[Task](tx, `SELECT $columns FROM tasks ORDER BY seq`) {
		for _, id := range task.Askers {
			if thread := tx.Threads.Get(id); thread.Audience != Team && task.Audience == Team {
				task.Audience, task.Router = thread.Audience, tx.Agents.BeginRouter(thread)
				tx.Tasks.Save(task)
			}
		}
	}
	// Private words that a wider task has yet to read go to their own Router instead.
	for _, m := range all[Mail](tx,
		`SELECT m.$columns FROM mail m JOIN tasks t ON t.id = m.agent JOIN threads h ON h.id = m.thread
WHERE m.step = 0 AND m.kind = 'trigger' AND h.audience <> '' AND h.audience <> t.audience ORDER BY m.seq`) {
		tx.exec(`DELETE FROM mail WHERE id = ? OR (agent = ? AND step = 0 AND kind = 'steer')`, m.ID, m.Agent)
		if !m.Aside && !slices.ContainsFunc(inHand, func(other Mail) bool { return other.Object == m.Object }) {
			inHand = append(inHand, Mail{
				Kind: TriggerMail, Object: m.Object, Thread: m.Thread, Urgency: Urgent, Open: true, Debt: Owed,
			})
		}
	}
	for _, m := range inHand {
		thread := tx.Threads.Get(m.Thread)
		if m.Kind == ReportMail {
			task := tx.Tasks.Get(tx.Reports.Get(m.Object).Task)
			for _, id := range task.Askers { // a private task's result stays with those who may read it
				if !MayRead(thread.Audience, task.Audience) {
					thread = tx.Threads.Get(id)
				}
			}
		}
		tx.Mail.Drop(m.ID)
		m.Agent, m.Thread, m.Step, m.Note = tx.Agents.BeginRouter(thread), thread.ID, 0, ""
		tx.Mail.Add(m)
		tx.Wake(m.Agent, m.Object, "it has a Router of its own")
	}
}
