package store

// CutResults returns the ids and results of an agent's uses of a tool that were shown only in part.
func (tx *Tx) CutResults(agent, tool string) []Call {
	return all[Call](tx, `SELECT id, told FROM calls WHERE agent = ? AND tool = ? AND told LIKE '%"more":%'`, agent, tool)
}

// WasShown reports whether any result of an agent's, or of its principal's, has some text, which holds no wildcard.
func (tx *Tx) WasShown(agent, principal, text string) bool {
	pattern := "%" + text + "%"
	_, found := one[Call](tx, `SELECT id FROM calls WHERE agent IN (?, ?) AND (output LIKE ? OR told LIKE ?) LIMIT 1`,
		agent, principal, pattern, pattern)
	return found
}
