package store

// Step is one model call of an agent. The steps, with their calls, are its transcript.
type Step struct {
	Agent            string `db:"agent"`
	N                int    `db:"n"`
	Model            string `db:"model"`
	PromptTokens     int    `db:"prompt_tokens"`
	CachedTokens     int    `db:"cached_tokens"`
	CompletionTokens int    `db:"completion_tokens"`
	Millis           int64  `db:"millis"`
	At               Time   `db:"at"`
	// Input is the mailbox rows as the model saw them.
	Input string `db:"input"`
	// Answer is the model's message as JSON, or empty while the step is only frozen.
	Answer string `db:"answer"`
	// Summary stands in for the transcript up to and including this step.
	Summary string `db:"summary"`
}

// Usage sums an agent's committed steps.
type Usage struct {
	Steps            int   `db:"steps"`
	PromptTokens     int   `db:"prompt_tokens"`
	CachedTokens     int   `db:"cached_tokens"`
	CompletionTokens int   `db:"completion_tokens"`
	Millis           int64 `db:"millis"`
}

// Steps reads and writes steps.
type Steps struct{ tx *Tx }

// Put stores s, in place of any step with its number.
func (g Steps) Put(s Step) {
	g.Drop(s.Agent, s.N)
	g.tx.ownedBy(s.Agent).insert("steps", s)
}

// Drop removes a step.
func (g Steps) Drop(agent string, n int) {
	g.tx.ownedBy(agent).exec(`DELETE FROM steps WHERE agent = ? AND n = ?`, agent, n)
}

// Get returns a step that must exist.
func (g Steps) Get(agent string, n int) Step {
	return must[Step](g.tx, `SELECT $columns FROM steps WHERE agent = ? AND n = ?`, agent, n)
}

// After returns an agent's steps after the nth, a frozen one included.
func (g Steps) After(agent string, n int) []Step {
	return all[Step](g.tx, `SELECT $columns FROM steps WHERE agent = ? AND n > ? ORDER BY n`, agent, n)
}

// FirstSince returns when an agent's first step after a moment began, or zero.
func (g Steps) FirstSince(agent string, since Time) Time {
	return must[Time](g.tx, `SELECT COALESCE(MIN(at), 0) FROM steps WHERE agent = ? AND at > ?`, agent, since)
}

// Usage sums what an agent's steps cost.
func (g Steps) Usage(agent string) Usage {
	return must[Usage](g.tx, `SELECT COUNT(*) AS steps,
		COALESCE(SUM(prompt_tokens), 0) AS prompt_tokens, COALESCE(SUM(cached_tokens), 0) AS cached_tokens,
		COALESCE(SUM(completion_tokens), 0) AS completion_tokens, COALESCE(SUM(millis), 0) AS millis
		FROM steps WHERE agent = ? AND answer <> ''`, agent)
}
