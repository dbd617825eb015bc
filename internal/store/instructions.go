package store

// Instruction is a trusted person's message to a task.
type Instruction struct {
	Trigger string `db:"object"`
	// Step is the one that read it, or zero.
	Step int `db:"step"`
}

// InstructionsTo returns the last messages that a task was given to act on, newest first.
func (tx *Tx) InstructionsTo(task string, limit int) []Instruction {
	return all[Instruction](tx, `SELECT m.object, m.step FROM mail m CROSS JOIN triggers t
		WHERE t.id = m.object AND m.agent = ? AND m.kind = 'trigger' AND NOT m.aside AND t.trusted
		ORDER BY m.seq DESC LIMIT ?`, task, limit)
}

// ActiveTasksOf returns the newest active tasks that a person has instructed, without subagents.
func (tx *Tx) ActiveTasksOf(person string, limit int) []Task {
	return all[Task](tx, `SELECT $columns FROM tasks WHERE status = 'active' AND parent = '' AND REPLACE(people, ?, '') <> people
		ORDER BY seq DESC LIMIT ?`, `"`+person+`"`, limit)
}
