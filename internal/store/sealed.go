package store

// SealedChoice is the chosen model, with its key, as only one data folder can read it.
type SealedChoice struct {
	// Holder is that folder's public key.
	Holder string `db:"holder"`
	// Sealed is empty while the folder has no copy.
	Sealed string `db:"sealed"`
}

// SealedChoices reads and writes them.
type SealedChoices struct{ tx *Tx }

// Find looks up a holder's.
func (g SealedChoices) Find(holder string) (SealedChoice, bool) {
	return one[SealedChoice](g.tx, `SELECT $columns FROM sealed_choices WHERE holder = ?`, holder)
}

// Wanting returns the holders that have no copy.
func (g SealedChoices) Wanting() []string {
	return all[string](g.tx, `SELECT holder FROM sealed_choices WHERE sealed = ''`)
}

// Put stores c for its holder.
func (g SealedChoices) Put(c SealedChoice) {
	g.tx.exec(`INSERT INTO sealed_choices (holder, sealed) VALUES (?, ?)
		ON CONFLICT (holder) DO UPDATE SET sealed = excluded.sealed`, c.Holder, c.Sealed)
}

// DropCopies forgets each holder that has one, since its folder may have been retired or lost. The others ask again.
func (g SealedChoices) DropCopies() { g.tx.exec(`DELETE FROM sealed_choices WHERE sealed <> ''`) }
