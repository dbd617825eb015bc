package work

import (
	"fmt"
	"slices"

	"superagent/internal/identity"
	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/view"
)

const maxHost = 300

// askHost asks a machine's owner about a host that a job wants to reach. The job runs on meanwhile.
func askHost(tx *store.Tx, people identity.People, call store.Call, q machine.Question) {
	task, host := tx.Tasks.Principal(tx.Tasks.Get(call.Agent)), view.Clip(q.Host, maxHost)
	if host == "" || task.Speculative ||
		slices.ContainsFunc(tx.HostQuestions.Of(call.ID), func(h store.HostQuestion) bool { return h.Host == host }) {
		return
	}
	withdrawApprovals(tx, call) // a job has one question at a time
	approval := addApproval(tx, task, call, q)
	tx.HostQuestions.Add(store.HostQuestion{ID: approval.ID, Call: call.ID, Host: host})
	announce(tx, people, task, approval)
}

// Allow is a yes that may last longer than the one command.
func Allow(tx *store.Tx, id, by string, scope machine.Scope) error {
	q, isHost := tx.HostQuestions.Find(id)
	if _, found := tx.Approvals.Find(id); found && !isHost && scope.Lasts() {
		return machine.ErrOnlyOnce
	}
	if err := Decide(tx, id, by, true); err != nil || !isHost {
		return err
	}
	if q.Scope != "" && q.Scope != scope {
		return fmt.Errorf("%w: it was approved for %q", ErrDecided, q.Scope)
	}
	q.Scope = scope
	tx.HostQuestions.Save(q)
	return nil
}

// decideHost leaves the answer for the machine, which is asking for it.
func decideHost(tx *store.Tx, q store.HostQuestion, approve bool) {
	q.Scope = machine.Never
	if approve {
		q.Scope = machine.Once
	}
	tx.HostQuestions.Save(q)
}

func hostAnswers(tx *store.Tx, call store.Call) (answers []machine.HostAnswer) {
	if call.State != store.Running {
		return nil
	}
	for _, q := range tx.HostQuestions.Of(call.ID) {
		if q.Scope != "" {
			answers = append(answers, machine.HostAnswer{Host: q.Host, Scope: q.Scope})
		}
	}
	return answers
}

// awaitsOwner reports whether a call has a question before its machine's owner.
func awaitsOwner(tx *store.Tx, call store.Call) bool {
	return call.State == store.Asking || call.State == store.Running &&
		slices.ContainsFunc(tx.HostQuestions.Of(call.ID), func(q store.HostQuestion) bool { return q.Scope == "" })
}
