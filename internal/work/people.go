package work

import (
	"encoding/json"

	"superagent/internal/identity"
	"superagent/internal/store"
)

// peopleMark holds the people that the settings had when a server last started.
const peopleMark = "people"

// KnownPeople returns those.
func KnownPeople(tx *store.Tx) (people identity.People) {
	_ = json.Unmarshal([]byte(tx.Marks.Get(peopleMark)), &people) // there are none at the first start
	return people
}

// AdoptPeople keeps each person whole when the settings name them for the first time, or by a new name.
// An account that passes from one named person to another takes nothing along.
func AdoptPeople(tx *store.Tx, people identity.People) {
	before := KnownPeople(tx)
	for _, person := range people {
		for _, handle := range people.Handles(person.Name) {
			if was := before.Identify(handle); !people.Names(was) {
				tx.MergePeople(was, person.Name)
			}
		}
	}
	rehome(tx)
	text, _ := json.Marshal(people) // strings always encode
	tx.Marks.Set(peopleMark, string(text))
}
