package store

import "cmp"

// Current returns a message as it now reads: its last edit, or else the message itself.
func (tx *Tx) Current(t Trigger) Trigger {
	for _, later := range tx.Amendments(cmp.Or(t.Amends, t.ID)) {
		if later.Event == Edit {
			t = later
		}
	}
	return t
}
