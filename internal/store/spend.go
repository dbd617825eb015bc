package store

import "time"

// Spend is what one account has used. A task's has no Day.
type Spend struct {
	Account string `db:"account"`
	Day     string `db:"day"`
	Steps   int64  `db:"steps"`
	Tokens  int64  `db:"tokens"`
	// Estimated is the part of Tokens from calls that the provider did not count in full.
	Estimated int64 `db:"estimated"`
	// Cost is in millionths of the prices' currency.
	Cost int64 `db:"cost"`
	// Raises counts the times that it was given its budget over again.
	Raises int64 `db:"raises"`
}

// Day names the day in UTC to which a moment belongs.
func (t Time) Day() string { return t.UTC().Format(time.DateOnly) }

// Accounts reads and writes what has been spent.
type Accounts struct{ tx *Tx }

// Add adds s to its account.
func (g Accounts) Add(s Spend) { g.tx.spent = append(g.tx.spent, s) }

// flush comes as late as it can, since other audiences wait for these rows until the commit.
func (g Accounts) flush() {
	for _, s := range g.tx.spent {
		g.write(s)
	}
	g.tx.spent = nil
}

func (g Accounts) write(s Spend) {
	if s.Raises == 0 { // a raise must see every agent that the budget is stopping
		g.tx.ofAnyone()
	}
	g.tx.exec(`INSERT INTO spend (account, day, steps, tokens, estimated, cost, raises)
		VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (account, day) DO UPDATE SET steps = spend.steps + excluded.steps,
		tokens = spend.tokens + excluded.tokens,
		estimated = spend.estimated + excluded.estimated,
		cost = spend.cost + excluded.cost, raises = spend.raises + excluded.raises`,
		s.Account, s.Day, s.Steps, s.Tokens, s.Estimated, s.Cost, s.Raises)
}

// Of returns what an account has used.
func (g Accounts) Of(account, day string) Spend {
	g.flush()
	s, _ := one[Spend](g.tx, `SELECT $columns FROM spend WHERE account = ? AND day = ?`, account, day)
	return s
}

// Since returns the daily accounts from a day on, in order.
func (g Accounts) Since(day string) []Spend {
	g.flush()
	return all[Spend](g.tx, `SELECT $columns FROM spend WHERE day >= ? ORDER BY day, account`, day)
}
