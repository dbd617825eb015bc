package store

// audiencesVersion is the format from which each audience has a Router.
const audiencesVersion = 14

// archive holds the transcript from before that, which mixes audiences.
// No model reads it, and it expires like any other.
const archive = "archive"

// splitRouter gives each task its audience, and each request that is in hand to its audience's Router.
func splitRouter(tx *Tx) {
	old := tx.Agents.Get(Router)
	inHand := all[Mail](tx, `SELECT $columns FROM mail WHERE agent = 'router' AND open
AND (step = 0 OR step > ? OR debt <> 0) ORDER BY seq`, old.Step)
	tx.insert("agents", Agent{ID: archive, Step: old.Step, Compacted: old.Step + 2}) // past a frozen step too
	for _, table := range []string{"steps", "calls", "mail"} {
		tx.exec(`UPDATE ` + table + ` SET agent = 'archive' WHERE agent = 'router'`)
	}
	tx.exec(`UPDATE mail SET open = FALSE WHERE open`)
	tx.Agents.Save(Agent{ID: Router})
	tx.Agents.seedNotes(Router)

	for _, task := range all[Task](tx, `SELECT $columns FROM tasks ORDER BY seq`) {
		for _, id := range task.Askers {
			if thread := tx.Threads.Get(id); thread.Audience != Team && task.Audience == Team {
				task.Audience, task.Router = thread.Audience, tx.Agents.BeginRouter(thread)
				tx.Tasks.Save(task)
			}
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
