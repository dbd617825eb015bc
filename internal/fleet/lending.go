package fleet

import (
	"errors"
	"fmt"
	"slices"

	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/work"
)

// Loan is what a machine's git may do for one call.
type Loan struct {
	// Repo is owner/name.
	Repo string
	Push bool
}

// LoanFor returns what a machine may borrow for a call, or else why it may not. Nothing that
// the machine says counts: lendTo is the operator's list, and the rest is in the store.
func LoanFor(tx *store.Tx, lendTo []string, on, id string) (Loan, error) {
	call, found := tx.Calls.Find(id)
	if !found || call.Machine != on {
		return Loan{}, work.ErrNoSuchCall
	}
	m, _ := tx.Machines.Find(on)
	if err := mayBorrow(m, lendTo); err != nil {
		return Loan{}, err
	}
	// Git's work is over before a job is Running, and not begun before the call is confirmed.
	live := call.State == store.Starting && !call.Stopping && !call.Service
	switch task := tx.Tasks.Principal(tx.Tasks.Get(call.Agent)); {
	case !live || task.Status != store.Active:
		return Loan{}, errors.New("the call is not starting")
	case task.Git.V.Repo == "":
		return Loan{}, errors.New("the task has no repository on a forge; use checkout to start from one")
	default:
		return Loan{Repo: task.Git.V.Repo, Push: call.Tool == machine.PushTool}, nil
	}
}

// CheckBorrower says why a name in machines.lend_git can have no effect, if it cannot.
func CheckBorrower(tx *store.Tx, name string) error {
	if name == work.OnDemand {
		return nil
	}
	m, found := tx.Machines.Find(name)
	if !found {
		return fmt.Errorf("no machine is named %q", name)
	}
	return mayBorrow(m, []string{name})
}

func mayBorrow(m store.Machine, lendTo []string) error {
	name := m.Name
	if m.Task != "" {
		name = work.OnDemand
	}
	switch {
	case !m.Shared && m.Task == "":
		return fmt.Errorf("the machine %s is not shared, so it needs git credentials of its own", name)
	case !slices.Contains(lendTo, name):
		return fmt.Errorf("the operator has not put %s in machines.lend_git", name)
	}
	return nil
}
