package store

// Guides reads and writes guides.
type Guides struct{ tx *Tx }

// Calls returns, in order, the ids of the calls that brought a guide to a task or to its subagents.
func (g Guides) Calls(task string) []string {
	return all[string](g.tx, `SELECT id FROM calls WHERE guide <> ''
		AND agent IN (SELECT id FROM tasks WHERE id = ? OR (parent = ? AND parent <> '')) ORDER BY seq`, task, task)
}

// Read returns, in order, the guides of an agent's calls up to one step, and those in its mail up to another.
func (g Guides) Read(agent string, calls, mail int) []string {
	return all[string](g.tx, `SELECT guide FROM calls WHERE guide <> '' AND id IN (
			SELECT id FROM calls WHERE agent = ? AND step <= ?
			UNION SELECT object FROM mail WHERE agent = ? AND kind = 'guide' AND step BETWEEN 1 AND ?
		) ORDER BY seq`, agent, calls, agent, mail)
}

// Drop removes the guides to one folder that a task and its subagents have had.
func (g Guides) Drop(task, machine, folder string) {
	g.tx.exec(`UPDATE calls SET guide = '' WHERE guide <> '' AND machine = ? AND guide_for = ?
		AND agent IN (SELECT id FROM tasks WHERE id = ? OR (parent = ? AND parent <> ''))`, machine, folder, task, task)
}
