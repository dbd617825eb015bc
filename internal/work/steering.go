package work

import (
	"cmp"
	"fmt"
	"slices"

	"superagent/internal/store"
)

// Word is what a person says to a task itself, from its page.
type Word struct {
	Person, Text string
	// Key makes a retry safe.
	Key string
}

// Direct gives a task a person's word, with their authority and without the Router.
// One that has ended opens again. The caller has checked that they see the task.
func (s Settings) Direct(tx *store.Tx, task store.Task, w Word) error {
	key := "direct/" + task.ID + "/" + w.Person + "/" + w.Key
	if _, repeat := tx.Triggers.ByKey(key); repeat {
		return nil
	}
	at := store.Thread{Source: store.API, Place: task.ID, Ref: task.Audience, Audience: task.Audience}
	switch ruling := s.Judge(tx, Event{Thread: at, Author: s.AuthorOf(w.Person), Addressed: true}); {
	case task.Parent != "":
		return fmt.Errorf("%s is a subagent; steer %s, which it works for", task.ID, task.Parent)
	case ruling.Verdict != store.Explicit:
		return fmt.Errorf("the policy does not let you steer from here: %s", ruling.Reason)
	}
	t := tx.Triggers.Add(store.Trigger{
		Key: key, Thread: tx.Threads.Ensure(at).ID, Event: store.Message,
		Person: w.Person, Trusted: true, Addressed: true,
		Verdict: store.Explicit, Reason: "said to the task itself",
		Zone: cmp.Or(s.People.Zone(w.Person), s.Zone), At: tx.Now, Text: w.Text,
	})
	if task.Confined() {
		task = promote(tx, task, []store.Trigger{t})
	}
	if task.Status != store.Active {
		task.Status, task.Askers = store.Active, []string{t.Thread}
		task.People = append([]string{w.Person},
			slices.DeleteFunc(task.People, func(p string) bool { return p == w.Person })...)
	}
	task.People = include(task.People, w.Person)
	tx.Tasks.Save(task)
	tx.Threads.Subscribe(task.ID, t.Thread)
	give(tx, task.ID, t, true)
	record(tx, []store.Trigger{t}, task.Rule.V, "steer", task.ID, "")
	return nil
}

// AuthorOf returns someone who has signed in, as a filter knows them.
func (s Settings) AuthorOf(person string) Author {
	return Author{Handle: person, Aliases: s.People.Handles(person)}
}
