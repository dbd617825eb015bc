package work

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"superagent/internal/store"
	"superagent/internal/temporal/wire"
)

// LabelsMark is set while workflows are to have search attributes.
const LabelsMark = "temporal/labels"

// SetLabelled sets or clears that mark.
func SetLabelled(tx *store.Tx, labelled bool) {
	var mark string
	if labelled {
		mark = "yes"
	}
	tx.Marks.Set(LabelsMark, mark)
}

// labelsOf gives operators something to find an agent's workflow by. Each change costs a write in Temporal,
// so the state tells only of the waits that can last.
func labelsOf(tx *store.Tx, id string) wire.Labels {
	if tx.Marks.Get(LabelsMark) == "" {
		return wire.Labels{}
	}
	labels := wire.Labels{Audience: cmp.Or(tx.Agents.AudienceOf(id), "team"), State: string(store.Active)}
	var wait Wait
	if store.RoleOf(id) == store.TaskRole {
		task := tx.Tasks.Get(id)
		labels.Asker, labels.Machine, labels.State = task.Requester(), task.Machine, string(task.Status)
		wait = Waiting(tx, task)
	} else if wait = Halt(tx, id); wait.Kind == NoWait && tx.Agents.Get(id).Parked() {
		wait.Kind = ModelWait
	}
	if !slices.Contains([]WaitKind{NoWait, JobWait, ForgeWait, MachineWait, SubagentsWait}, wait.Kind) {
		labels.State = "waiting:" + string(wait.Kind)
	}
	return labels
}

// stepSummary tells one step from another in a history. It has ids and no content.
func stepSummary(tx *store.Tx, agent store.Agent) string {
	var reads []string
	if HasResults(agent) {
		reads = append(reads, "its results")
	}
	for _, m := range tx.Mail.Unread(agent.ID, 3) {
		reads = append(reads, cmp.Or(m.Object, "a "+string(m.Kind)))
	}
	return fmt.Sprintf("step %d: read %s", agent.Step+1, cmp.Or(strings.Join(reads, ", "), "its mail"))
}
