package work

import (
	"strings"

	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/view"
)

// seenBy tells a machine what it needs to judge whether a call would spoil a file.
func seenBy(tx *store.Tx, call store.Call, principal string) machine.Seen {
	seen := machine.Seen{Agent: call.Agent}
	seen.Mask = strings.Contains(call.Args, machine.Mask) && tx.Calls.WasShown(call.Agent, principal, machine.Mask)
	if call.Tool != machine.WriteFileTool && call.Tool != machine.EditFileTool {
		return seen
	}
	seen.Cut = map[string]int{}
	for _, read := range tx.Calls.CutResults(call.Agent, machine.ReadFileTool) {
		if line, cut := view.FirstUnread(read.Told); cut {
			seen.Cut[read.ID] = line
		}
	}
	return seen
}
