package fleet

import (
	"strings"

	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/work"
)

// localMark holds the journal that is the machine local's, and a word that changes while its process lives.
const localMark = "machine/local"

// HoldsLocal reports whether the calls of the machine local belong in a journal.
func HoldsLocal(tx *store.Tx, journal string) bool {
	return strings.HasPrefix(tx.Marks.Get(localMark), journal+"/")
}

// HoldLocal takes or renews the machine local for a journal. It takes it from another
// only if the lease still reads lapsed. If it fails, it returns how the lease reads.
func HoldLocal(tx *store.Tx, journal, lapsed string) (held bool, lease string) {
	lease = tx.Marks.Get(localMark)
	if lease != "" && !HoldsLocal(tx, journal) {
		if lease != lapsed {
			return false, lease
		}
		// Only the other journal knows whether these ran.
		for _, call := range tx.Calls.On(machine.Local) {
			if !call.Service && (call.State == store.Starting || call.State == store.Running) {
				work.Abandon(tx, call, false)
				tx.Wake(call.Agent, call.ID, "the machine local has moved")
			}
		}
	}
	tx.Marks.Set(localMark, journal+"/"+store.NewID(""))
	return true, ""
}

// ReleaseLocal lets another journal have the machine local at once, unless this one has calls to finish.
func ReleaseLocal(tx *store.Tx, journal string) {
	if HoldsLocal(tx, journal) && len(tx.Calls.On(machine.Local)) == 0 {
		tx.Marks.Set(localMark, "")
	}
}
