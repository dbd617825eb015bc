package view

import (
	"slices"

	"superagent/internal/store"
)

const latestInstructions = 3

// Instructions shows what people last told a task, oldest first, but for the trigger that the reader has in hand.
func Instructions(tx *store.Tx, s Scope, task, inHand string) (lines []Line) {
	for _, given := range slices.Backward(tx.Mail.InstructionsTo(task, latestInstructions)) {
		t := tx.Triggers.Get(given.Trigger)
		if t.ID == inHand || !s.Sees(tx.Threads.Get(t.Thread)) {
			continue
		}
		l := near(t, nearSize/2)
		if given.Step == 0 {
			l.Note = "The task has yet to read this."
		}
		lines = append(lines, l)
	}
	return lines
}
