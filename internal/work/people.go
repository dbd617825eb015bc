package work

import (
	"encoding/json"
	"slices"

	"superagent/internal/identity"
	"superagent/internal/machine"
	"superagent/internal/store"
)

// peopleMark holds the people that the settings had when a server last started.
const peopleMark = "people"

// KnownPeople returns those.
func KnownPeople(tx *store.Tx) (people identity.People) {
	_ = json.Unmarshal([]byte(tx.Marks.Get(peopleMark)), &people) // there are none at the first start
	return people
}

// AdoptPeople keeps each person whole when the settings name them for the first time, rename them or stop
// naming them. An account that passes from one named person to another takes nothing along.
func AdoptPeople(tx *store.Tx, people identity.People) {
	before := KnownPeople(tx)
	for _, was := range before {
		if !people.Names(was.Name) && was.Name != machine.Operator {
			dropName(tx, was.Name, before, people)
		}
	}
	for _, person := range people {
		for _, handle := range people.Handles(person.Name) {
			if before.Identify(handle) == handle {
				merge(tx, handle, person.Name)
			}
		}
	}
	text, _ := json.Marshal(people) // strings always encode
	tx.Marks.Set(peopleMark, string(text))
}

// dropName gives what was a name's to a new name that has all its accounts, or else to the first account that is
// now nobody's. With neither, it is set apart, so that nobody who is given the name later inherits it.
func dropName(tx *store.Tx, name string, before, now identity.People) {
	handles := before.Handles(name)
	for _, handle := range handles {
		heir := now.Identify(handle)
		renamed := !before.Names(heir) && !slices.ContainsFunc(handles, func(other string) bool {
			return now.Identify(other) != heir
		})
		if renamed || heir == handle {
			merge(tx, name, heir)
			return
		}
	}
	tx.Passes.DropAllOf(name)
	tx.Links.DropAllOf(name)
	merge(tx, name, store.NewID("former:"))
}

// merge gives one person all that was another's. The Router of the old id forgets, since that id may be used again.
func merge(tx *store.Tx, from, to string) {
	tx.MergePeople(from, to)
	if old, found := tx.Agents.Find(tx.Agents.RouterOf(store.Thread{Audience: store.PersonAudience(from)})); found {
		rehome(tx)
		tx.Agents.Archive(old.ID, store.NewID("archive/"))
	}
}
