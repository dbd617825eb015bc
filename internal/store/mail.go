package store

// Kind says what a mailbox row brings.
type Kind string

// The kinds of mail.
const (
	TriggerMail Kind = "trigger"
	// PassedMail tells the Router of a trigger that went straight to a task.
	PassedMail Kind = "passed"
	ReportMail Kind = "report"
	// EndedMail tells the Router of a task that code ended and has accounted for.
	EndedMail Kind = "ended"
	JobMail   Kind = "job"
	BriefMail Kind = "task"
	SteerMail Kind = "steer"
	NudgeMail Kind = "nudge"
	// NoteMail tells a Router of a note that it did not write, as that now reads.
	NoteMail Kind = "note"
	// TellMail is a word from the task Object to another. It is Owed if that waits for an answer.
	TellMail Kind = "peer"
)

// Urgency orders a batch, and says whether a row is worth a model call.
type Urgency int

// The urgencies. A Quiet row waits for a step that something else causes.
const (
	Quiet Urgency = iota
	Normal
	Urgent
	Foremost
)

// Debt is what the Router still owes the thread of a row.
type Debt int

// A reply is first Owed. If the Router ends its turn without one, it is reminded
// and the reply is Overdue; if it does so again, code posts a plain one.
const (
	Settled Debt = iota
	Owed
	Overdue
)

// Mail is one thing for one agent to hear.
type Mail struct {
	Seq     int64   `db:"seq"`
	ID      string  `db:"id"`
	Agent   string  `db:"agent"`
	Kind    Kind    `db:"kind"`
	Object  string  `db:"object"`
	Thread  string  `db:"thread"`
	Urgency Urgency `db:"urgency"`
	// DueAt lets a row wait for company before it causes a step.
	DueAt Time `db:"due_at"`
	// Step is the step that read it, or zero.
	Step int `db:"step"`
	// Cited marks a task's row that the Router has dealt with, so it is never handed back.
	// On a row of the Router's, it means that there has been a reply in its thread since.
	Cited bool `db:"cited"`
	// Aside marks a trigger that a task may read but not take as an instruction.
	Aside bool `db:"aside"`
	// Open marks a row of the Router's that it has not finished with.
	Open bool `db:"open"`
	Debt Debt `db:"debt"`
	// Plain replaces the usual words with which code settles the debt.
	Plain string `db:"plain"`
	// Note is a word from code or from the Router to the reader.
	Note string `db:"note"`
}

// Mailboxes reads and writes agents' mail.
type Mailboxes struct{ tx *Tx }

// Add puts m in its agent's mailbox, without waking the agent.
func (g Mailboxes) Add(m Mail) {
	m.ID = NewID(mailPrefix)
	g.tx.ownedBy(m.Agent).insert("mail", m)
}

// Save stores changes to m.
func (g Mailboxes) Save(m Mail) { g.tx.ownedBy(m.Agent).update("mail", m.ID, m) }

// Drop removes a row.
func (g Mailboxes) Drop(id string) { g.tx.exec(`DELETE FROM mail WHERE id = ?`, id) }

// Unread returns an agent's unread rows, the most urgent first and otherwise in order.
func (g Mailboxes) Unread(agent string, limit int) []Mail {
	return all[Mail](g.tx, `SELECT $columns FROM mail WHERE agent = ? AND step = 0 ORDER BY urgency DESC, seq LIMIT ?`,
		agent, limit)
}

// UnreadIn returns an agent's unread rows from one thread, in order.
func (g Mailboxes) UnreadIn(agent, thread string) []Mail {
	return all[Mail](g.tx, `SELECT $columns FROM mail WHERE agent = ? AND step = 0 AND thread = ? ORDER BY seq`,
		agent, thread)
}

// To returns the last row that brought an object to an agent.
func (g Mailboxes) To(agent, object string) (last Mail, found bool) {
	for _, m := range g.About(object) {
		if m.Agent == agent {
			last, found = m, true
		}
	}
	return last, found
}

// NextDue returns when the first unread row that is not Quiet calls for a step.
func (g Mailboxes) NextDue(agent string) (Time, bool) {
	const query = `SELECT due_at FROM mail WHERE agent = ? AND step = 0 AND urgency > 0 ORDER BY due_at LIMIT 1`
	return kept(g.tx, "mail", query+agent, func() (Time, bool) { return one[Time](g.tx, query, agent) })
}

// OfStep returns the rows that a step read.
func (g Mailboxes) OfStep(agent string, step int) []Mail {
	return all[Mail](g.tx, `SELECT $columns FROM mail WHERE agent = ? AND step = ? ORDER BY seq`, agent, step)
}

// About returns every agent's rows that bring an object.
func (g Mailboxes) About(object string) []Mail {
	return keptAll[Mail](g.tx, "mail", `SELECT $columns FROM mail WHERE object = ? ORDER BY seq`, object)
}

// Cited returns the triggers and instructions that the Router gave a task, newest first.
func (g Mailboxes) Cited(task string, limit int) []Mail {
	return all[Mail](g.tx, `SELECT $columns FROM mail WHERE agent = ? AND cited ORDER BY seq DESC LIMIT ?`, task, limit)
}

// Open returns every Router's open rows, read or not, thread by thread.
func (g Mailboxes) Open() []Mail {
	return all[Mail](g.tx, `SELECT $columns FROM mail WHERE open ORDER BY thread, seq`)
}

// OpenOf is Open for one Router. The || keeps the planner off the index by agent, which has all that it ever read.
func (g Mailboxes) OpenOf(router string) []Mail {
	return all[Mail](g.tx, `SELECT $columns FROM mail WHERE open AND agent || '' = ? ORDER BY thread, seq`, router)
}

// ToRouter returns the last row that brought an object to any Router.
func (g Mailboxes) ToRouter(object string) (last Mail, found bool) {
	for _, m := range g.About(object) {
		if RoleOf(m.Agent) == RouterRole {
			last, found = m, true
		}
	}
	return last, found
}

// OpenIn is Open for one thread.
func (g Mailboxes) OpenIn(thread string) []Mail {
	return all[Mail](g.tx, `SELECT $columns FROM mail WHERE open AND thread = ? ORDER BY seq`, thread)
}

// ObjectsOf returns the ids of what some rows bring.
func ObjectsOf(mail []Mail) (ids []string) {
	for _, m := range mail {
		if m.Object != "" {
			ids = append(ids, m.Object)
		}
	}
	return ids
}

// GuideMail brings the guide of a call that code, or another agent, made in the same folder.
const GuideMail Kind = "guide"

// Instruction is a trusted person's message to a task.
type Instruction struct {
	Trigger string `db:"object"`
	// Step is the one that read it, or zero.
	Step int `db:"step"`
}

// InstructionsTo returns the last messages that a task was given to act on, newest first.
func (g Mailboxes) InstructionsTo(task string, limit int) []Instruction {
	return all[Instruction](g.tx, `SELECT m.object, m.step FROM mail m CROSS JOIN triggers t
		WHERE t.id = m.object AND m.agent = ? AND m.kind = 'trigger' AND NOT m.aside AND t.trusted
		ORDER BY m.seq DESC LIMIT ?`, task, limit)
}

// InstructionsRead returns the last things that people or the Router have told a
// task and that it has read, newest first.
func (g Mailboxes) InstructionsRead(task string, limit int) []Mail {
	return all[Mail](g.tx,
		`SELECT $columns FROM mail WHERE agent = ? AND step > 0 AND kind IN ('trigger', 'steer') AND NOT aside
		ORDER BY seq DESC LIMIT ?`, task, limit)
}

// Questions returns what other tasks have asked a task, and still wait on.
func (g Mailboxes) Questions(task string) []Mail {
	return all[Mail](g.tx, `SELECT $columns FROM mail WHERE agent = ? AND kind = 'peer' AND debt <> 0 ORDER BY seq`,
		task)
}
