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

// Policy returns the version in force.
func (tx *Tx) Policy() Policy {
	if tx.policy == nil {
		p, _ := one[Policy](tx, `SELECT $columns FROM policies ORDER BY version DESC LIMIT 1`)
		tx.policy = &p
	}
	return *tx.policy
}

// AddPolicy stores a new version.
func (tx *Tx) AddPolicy(p Policy) {
	tx.policy = nil
	tx.insert("policies", p)
}

// FindPolicy looks a version up.
func (tx *Tx) FindPolicy(version int) (Policy, bool) {
	return one[Policy](tx, `SELECT $columns FROM policies WHERE version = ?`, version)
}

// Policies returns a page of the versions before one, newest first.
func (tx *Tx) Policies(before int64, limit int) []Policy {
	return all[Policy](tx, `SELECT $columns FROM policies WHERE version < CAST(? AS BIGINT) ORDER BY version DESC LIMIT ?`, before, limit)
}
