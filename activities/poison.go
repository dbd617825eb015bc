package activities

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"superagent/internal/llm"
	"superagent/internal/store"
	"superagent/internal/temporal/wire"
	"superagent/internal/view"
	"superagent/internal/work"
)

var withheld = view.Line{
	ID: "withheld", Kind: string(store.NudgeMail),
	Text: "The model's provider refused to read something here, so it was set aside.",
}.String()

// findPoison deals with a step that the provider will never take. It halves the
// batch down to one row, and then tries without that row, and without the last
// tool results. Something is blamed only if the step succeeds without it; if
// nothing helps, the fault is in the settings, and the agent parks with all its mail.
func (a *Activities) findPoison(ctx context.Context, role *role, t transcript, refusal error) (wire.Stepped, error) {
	if len(t.mail) > 1 {
		err := a.store.Do(ctx, func(tx *store.Tx) {
			if agent := tx.Agents.Get(t.agent.ID); agent.Seal == t.agent.Seal {
				work.Narrow(tx, agent, len(t.mail)/2)
			}
		})
		return wire.Stepped{}, cmp.Or(err, errReshaped)
	}
	hasRow, hasResults := len(t.mail) == 1, work.HasResults(t.agent)
	for _, omit := range []omission{{row: true}, {results: true}, {row: true, results: true}} {
		if (omit.row && !hasRow) || (omit.results && !hasResults) {
			continue
		}
		stepped, err := a.ask(ctx, role, omit.from(t), func(tx *store.Tx) { omit.record(tx, t.agent) })
		if fault := faultOf(err); fault != llm.Refused && fault != llm.Overflow {
			return stepped, err
		}
	}
	return wire.Stepped{}, refusal
}

// omission is the new parts of a step to leave out.
type omission struct{ row, results bool }

func (o omission) from(t transcript) transcript {
	// Each row is one line, and comes after any results that were carried over a summary.
	lines := strings.Split(t.next.Input, "\n")
	carried, rows := lines[:len(lines)-len(t.mail)], lines[len(lines)-len(t.mail):]
	if o.row {
		rows = []string{withheld}
	}
	if o.results && work.CarriesResults(t.agent) {
		carried = []string{withheld}
	}
	t.next.Input = strings.Join(slices.Concat(carried, rows), "\n")
	t.images = slices.DeleteFunc(slices.Clone(t.images), func(img image) bool {
		if img.call == "" || slices.Contains(store.ObjectsOf(t.mail), img.call) {
			return o.row
		}
		return o.results && img.step == t.next.N
	})
	if o.results && len(t.past) > 0 {
		t.past = slices.Clone(t.past)
		last := &t.past[len(t.past)-1]
		last.results = slices.Clone(last.results)
		for i := range last.results {
			last.results[i].Told = withheld
		}
	}
	return t
}

func (o omission) record(tx *store.Tx, agent store.Agent) {
	if o.row {
		for _, m := range tx.Mail.OfStep(agent.ID, agent.Step+1) {
			work.SetAside(tx, m)
		}
	}
	if o.results {
		for _, call := range tx.Calls.OfStep(agent.ID, agent.Step) {
			call.Told = withheld
			tx.Calls.Save(call)
			tx.Calls.DropExtras(call.ID)
		}
	}
}
