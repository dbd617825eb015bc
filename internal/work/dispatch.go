package work

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"superagent/internal/store"
	"superagent/internal/view"
)

const maxTitle = 100

// Order is the Router's description of a new task.
type Order struct {
	Triggers     []string
	Title, Brief string
	Machine      string
}

// Dispatch makes a task. It answers to the trusted authors of the cited triggers,
// and the debt to their threads passes to its final report.
func Dispatch(tx *store.Tx, o Order) (store.Task, error) {
	cited, err := cite(tx, o.Triggers)
	if err != nil {
		return store.Task{}, err
	}
	task := store.Task{Title: titleOf(o.Title), Brief: o.Brief}
	if task.Title == "" {
		return store.Task{}, errors.New("the title is empty")
	}
	for _, t := range cited.requests {
		task.Askers, task.People = include(task.Askers, t.Thread), include(task.People, t.Person)
	}
	if task.Machine, err = PickMachine(tx, task, o.Machine); err != nil {
		return store.Task{}, err
	}
	for _, twin := range followers(tx, task.Thread()) {
		if _, same := tx.MailTo(twin.ID, cited.requests[0].ID); same && twin.Title == task.Title {
			return twin, nil // the model repeated itself
		}
	}

	task = begin(tx, task)
	cited.handTo(tx, task)
	tx.ClearWakeups(task.ID, store.Latest) // there is no workflow yet, and a new one looks first
	return task, nil
}

// begin stores a new task and gives it its brief. One asked for in a repository works on that.
func begin(tx *store.Tx, task store.Task) store.Task {
	task = tx.AddTask(task)
	task.Git.V.Branch = branchOf(task)
	if thread := tx.Thread(task.Thread()); thread.Source == store.GitHub {
		task.Git.V.Repo, task.Git.V.URL = thread.Place, tx.Mark(CloneMark+thread.Place)
	}
	tx.SaveTask(task)
	tx.AddMail(store.Mail{Agent: task.ID, Kind: store.BriefMail, Object: task.ID, Urgency: store.Foremost})
	return task
}

// Steer gives a task new instructions. One that has ended opens again, with its transcript.
func Steer(tx *store.Tx, id string, triggers []string, text string) error {
	task, found := tx.FindTask(id)
	if !found || task.Parent != "" {
		return fmt.Errorf("no task has the id %q", id)
	}
	cited, err := cite(tx, triggers)
	if err != nil {
		return err
	}
	for _, t := range cited.requests {
		if !view.ScopeOf(tx, t.Thread).SeesTask(tx, task) {
			return fmt.Errorf("%s is private to another conversation", id)
		}
	}
	if task.Status != store.Active {
		reopener := cited.requests[0].Person
		task.Status, task.Askers = store.Active, nil
		task.People = append([]string{reopener}, slices.DeleteFunc(task.People, func(p string) bool { return p == reopener })...)
		for _, t := range cited.requests {
			task.Askers = include(task.Askers, t.Thread)
		}
	}
	for _, t := range cited.requests {
		task.People = include(task.People, t.Person)
	}
	tx.SaveTask(task)
	deliver(tx, store.Mail{Agent: id, Kind: store.SteerMail, Urgency: store.Normal, Cited: true, Note: text})
	cited.handTo(tx, task)
	for _, t := range cited.requests {
		if t.Addressed && !slices.Contains(task.Askers, t.Thread) {
			acknowledge(tx, t.Thread, "steered/"+id+"/"+t.ID, fmt.Sprintf("I have passed that on to “%s”.", task.Title))
		}
	}
	return nil
}

// Ignore lets the Router pass over some triggers. Its debts stand, but for a
// report in whose thread it has replied since.
func Ignore(tx *store.Tx, triggers []string) error {
	for _, id := range triggers {
		if _, found := tx.MailTo(store.Router, id); !found {
			return fmt.Errorf("you were shown nothing with the id %q", id)
		}
	}
	for _, m := range beingServed(tx.OpenMail()) {
		if m.Cited && slices.Contains(triggers, m.Object) {
			m.Debt = store.Settled
			tx.SaveMail(m)
		}
	}
	return nil
}

// citation is the triggers on whose authority the Router acts.
type citation struct {
	all []store.Trigger
	// requests are the open ones with trusted authors. The others are only context,
	// so a model cannot borrow authority from an old message.
	requests []store.Trigger
}

func cite(tx *store.Tx, ids []string) (c citation, err error) {
	scope := view.ScopeOf(tx, ThreadsServed(tx)...)
	for _, id := range ids {
		t, found := tx.FindTrigger(id)
		if !found || !scope.Sees(tx.Thread(t.Thread)) {
			return c, fmt.Errorf("no trigger has the id %q", id)
		}
		c.all = append(c.all, t)
		if m, _ := tx.MailTo(store.Router, id); m.Open && m.Step > 0 && t.Trusted && !t.Deleted {
			c.requests = append(c.requests, t)
		}
	}
	if len(c.requests) == 0 {
		return c, errors.New("cite at least one trigger of this turn that is neither untrusted nor deleted")
	}
	return c, nil
}

// handTo gives a task the cited triggers, their threads, and whatever arrived in
// those threads while the Router was deciding.
func (c citation) handTo(tx *store.Tx, task store.Task) {
	for _, t := range c.all {
		give(tx, task.ID, t, true)
	}
	for _, t := range c.requests {
		m, _ := tx.MailTo(store.Router, t.ID)
		m.Debt = store.Settled
		tx.SaveMail(m)
		tx.Subscribe(task.ID, t.Thread)
	}
	for _, t := range c.requests {
		for _, m := range tx.UnreadIn(store.Router, t.Thread) {
			if _, has := tx.MailTo(task.ID, m.Object); !has && (m.Kind == store.TriggerMail || m.Kind == store.PassedMail) {
				tx.DropMail(m.ID)
				route(tx, tx.Trigger(m.Object))
			}
		}
	}
}

func titleOf(text string) string { return view.Clip(strings.Join(strings.Fields(text), " "), maxTitle) }

func include(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
