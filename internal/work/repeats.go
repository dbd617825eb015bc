package work

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"superagent/internal/store"
)

// An answer repeats if it makes the calls of the answer before last, which covers
// alternating too, and they come to the same. So these are the sixth and the ninth answer of a loop.
const (
	nudgeAtRepeats = 4
	stopAtRepeats  = 7
)

// watchRepeats catches a task in a tight loop at once, since that can cost much between the Watchdog's looks.
func watchRepeats(tx *store.Tx, id string) {
	agent := tx.Agents.Get(id)
	calls := tx.Calls.OfStep(id, agent.Step)
	if len(calls) == 0 {
		return
	}
	digest := sha256.New()
	for _, c := range calls {
		if c.Tool == "report" && c.Failed {
			c.Args = "" // other words make no other call of one that is refused
		}
		fmt.Fprintln(digest, c.Tool, c.Args)
	}
	latest := fmt.Sprintf("%.8x", digest.Sum(nil))
	agent.Repeats++
	if len(agent.LastCalls) < 2 || agent.LastCalls[0] != latest {
		agent.Repeats = 0
	}
	if agent.Repeats == nudgeAtRepeats || agent.Repeats == stopAtRepeats {
		agent.Repeats = fruitless(tx, id, agent.Repeats)
	}
	agent.LastCalls = append(agent.LastCalls[max(0, len(agent.LastCalls)-1):], latest)
	tx.Agents.Save(agent)
	switch agent.Repeats {
	case nudgeAtRepeats:
		noteRepeats(tx, id, "Nudged it.")
		enqueue(tx, store.Mail{
			Agent: id, Kind: store.NudgeMail,
			Note: "You keep making the same calls, with the same results. Change your approach, " +
				"or report what is in your way. " +
				"If you go on like this you will be stopped.",
		})
	case stopAtRepeats:
		noteRepeats(tx, id, "Stopped it.")
		Report(tx, tx.Tasks.Get(id), store.Failed,
			"I stopped this because it kept repeating the same calls and was getting nowhere.")
	}
}

// fruitless counts how many of a task's last repeats, from the newest back, have brought nothing new.
// A result that is still to come is nothing new, so a task that never waits for its jobs is caught too.
func fruitless(tx *store.Tx, task string, repeats int) int {
	steps := tx.Calls.LastSteps(task, repeats+2)
	for n := 0; n+2 < len(steps); n++ {
		later, earlier := tx.Calls.OfStep(task, steps[n]), tx.Calls.OfStep(task, steps[n+2])
		same := slices.EqualFunc(later, earlier, func(a, b store.Call) bool {
			now, known := resultOf(tx, a)
			before, knownBefore := resultOf(tx, b)
			return !known || !knownBefore || now == before
		})
		if !same {
			return n
		}
	}
	return repeats
}
