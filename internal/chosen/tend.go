package chosen

import (
	"context"

	"superagent/internal/store"
	"superagent/internal/work"
)

// scrubMark is set while the store's files may still hold a key in the clear.
const scrubMark = "model/scrub"

// Enrol has a data folder ask for the key. It gets it when a process that has it next calls Tend.
func Enrol(ctx context.Context, s *store.Store, dataDir string) error {
	return s.Write(ctx, func(tx *store.Tx) error { return enrol(tx, dataDir) })
}

// Tend seals a key that an earlier version stored in the clear, asks for one that the folder lacks,
// and hands the key to the folders that have asked.
func Tend(ctx context.Context, s *store.Store, dataDir string) error {
	due, err := store.Get(ctx, s, func(tx *store.Tx) bool {
		return inTheClear(tx) || canHandOut(tx, dataDir) || mustAsk(tx, dataDir)
	})
	if !due {
		return err
	}
	return s.Write(ctx, func(tx *store.Tx) error {
		switch {
		case inTheClear(tx):
			tx.Marks.Set(scrubMark, "due")
			return Choose(tx, dataDir, Model(tx, dataDir))
		case canHandOut(tx, dataDir):
			work.Resume(tx, "a replica has got the model's key")
			return handOut(tx, Model(tx, dataDir))
		}
		return enrol(tx, dataDir)
	})
}

func mustAsk(tx *store.Tx, dataDir string) bool {
	h, err := readHolder(dataDir)
	if err != nil {
		return false
	}
	_, asked := tx.SealedChoices.Find(h.name())
	return !asked
}

func inTheClear(tx *store.Tx) bool {
	r := parse(tx.Marks.Get(modelMark))
	return r != r.withheld()
}

func canHandOut(tx *store.Tx, dataDir string) bool {
	return parse(tx.Marks.Get(modelMark)).Sealed && len(tx.SealedChoices.Wanting()) > 0 && !Model(tx, dataDir).KeyLost
}

// Scrub clears the store's files of the keys that were once there in the clear. It comes after Tend.
func Scrub(ctx context.Context, s *store.Store) error {
	due, err := store.Get(ctx, s, func(tx *store.Tx) bool { return tx.Marks.Get(scrubMark) != "" })
	if !due {
		return err
	}
	if err := s.ScrubMarks(ctx); err != nil {
		return err
	}
	return s.Do(ctx, func(tx *store.Tx) { tx.Marks.Set(scrubMark, "") })
}
