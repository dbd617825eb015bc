package store

import "superagent/internal/config"

// Policy is one version of the filters, rules and prompts.
type Policy struct {
	Seq     int64  `db:"seq"`
	Version int    `db:"version"`
	Author  string `db:"author"`
	Why     string `db:"why"`
	At      Time   `db:"at"`
	// Maintainers holds, for each rule in order, who last changed it. Its work acts for them.
	Maintainers List[string]        `db:"maintainers"`
	Policy      JSON[config.Policy] `db:"policy"`
}

// Policies reads and writes policies.
type Policies struct{ tx *Tx }

// Current returns the version in force.
func (g Policies) Current() Policy {
	p, _ := kept(g.tx, "policies", "", func() (Policy, bool) {
		return one[Policy](g.tx, `SELECT $columns FROM policies ORDER BY version DESC LIMIT 1`)
	})
	return p
}

// Add stores a new version.
func (g Policies) Add(p Policy) { g.tx.insert("policies", p) }

// Find looks a version up.
func (g Policies) Find(version int) (Policy, bool) {
	return one[Policy](g.tx, `SELECT $columns FROM policies WHERE version = ?`, version)
}

// Page returns a page of the versions before one, newest first.
func (g Policies) Page(before int64, limit int) []Policy {
	return all[Policy](g.tx,
		`SELECT $columns FROM policies WHERE version < CAST(? AS BIGINT) ORDER BY version DESC LIMIT ?`, before, limit)
}
