package work

import (
	"crypto/sha256"
	"fmt"

	"superagent/internal/store"
)

// An answer repeats if it makes the calls of the answer before last, which covers
// alternating too. So these are the sixth and the ninth answer of a loop.
const (
	nudgeAtRepeats = 4
	stopAtRepeats  = 7
)

// watchRepeats catches a task in a tight loop at once, since that can cost much between the Watchdog's looks.
func watchRepeats(tx *store.Tx, id string) {
	agent := tx.Agent(id)
	calls := tx.CallsOfStep(id, agent.Step)
	if len(calls) == 0 {
		return
	}
	digest := sha256.New()
	for _, c := range calls {
		fmt.Fprintln(digest, c.Tool, c.Args)
	}
	latest := fmt.Sprintf("%.8x", digest.Sum(nil))
	if agent.Repeats++; len(agent.LastCalls) < 2 || agent.LastCalls[0] != latest {
		agent.Repeats = 0
	}
	agent.LastCalls = append(agent.LastCalls[max(0, len(agent.LastCalls)-1):], latest)
	tx.SaveAgent(agent)
	switch agent.Repeats {
	case nudgeAtRepeats:
		noteRepeats(tx, id, "Nudged it.")
		deliver(tx, store.Mail{
			Agent: id, Kind: store.NudgeMail,
			Note: "You keep making the same calls. Change your approach, or report what is in your way. If you go on like this you will be stopped.",
		})
	case stopAtRepeats:
		noteRepeats(tx, id, "Stopped it.")
		Report(tx, tx.Task(id), store.Failed, "I stopped this because it kept repeating the same calls and was getting nowhere.")
	}
}
