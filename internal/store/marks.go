package store

// Mark returns a small value that the server keeps by name, such as how far it has polled.
func (tx *Tx) Mark(name string) string {
	value, _ := one[string](tx, `SELECT value FROM marks WHERE name = ?`, name)
	return value
}

// SetMark stores a mark.
func (tx *Tx) SetMark(name, value string) {
	tx.exec(`INSERT INTO marks (name, value) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value`, name, value)
}
