package store

import (
	"encoding/json"
	"fmt"
)

// MergePeople gives one person all that was another's. What they said to the agent alone becomes one audience.
func (tx *Tx) MergePeople(from, to string) {
	// as the index has them
	tx.exec(`UPDATE triggers SET person = ? WHERE person = ? AND verdict <> 'ignore'`, to, from)
	for _, column := range [][2]string{
		{"tasks", "paused_by"}, {"tokens", "person"},
		{"approvals", "owner"}, {"machines", "owner"}, {"notes", "person"},
		{"schedules", "person"}, {"passes", "person"}, {"skills", "person"}, {"skills", "decider"},
		{"policies", "author"}, {"meetings", "person"}, {"invitations", "person"}, {"links", "person"},
	} {
		tx.exec(fmt.Sprintf(`UPDATE %[1]s SET %[2]s = ? WHERE %[2]s = ?`, column[0], column[1]), to, from)
	}
	was, _ := json.Marshal(from) // strings always encode
	is, _ := json.Marshal(to)
	for _, list := range [][2]string{
		{"tasks", "people"}, {"approvals", "people"}, {"machines", "allowed"}, {"policies", "maintainers"},
	} {
		tx.exec(fmt.Sprintf(`UPDATE %[1]s SET %[2]s = REPLACE(%[2]s, ?, ?) WHERE REPLACE(%[2]s, ?, '') <> %[2]s`,
			list[0], list[1]),
			string(was), string(is), string(was))
	}
	for _, table := range []string{"threads", "notes", "tasks"} {
		tx.exec(`UPDATE `+table+` SET audience = ? WHERE audience = ?`, PersonAudience(to), PersonAudience(from))
	}
	tx.Skills.move(PersonAudience(from), PersonAudience(to))
	// Threads that go by a person's id must not be found by whoever is given that next.
	tx.exec(`UPDATE threads SET ref = id WHERE source = 'api' AND place IN ('', 'watchdog') AND ref = ?`, from)
	if old, found := tx.Agents.Find(tx.Agents.RouterOf(Thread{Audience: PersonAudience(from)})); found {
		router := tx.Agents.BeginRouter(Thread{Audience: PersonAudience(to)})
		tx.exec(`UPDATE tasks SET router = ? WHERE router = ?`, router, old.ID)
	}
}

// PeopleWithStanding returns those who have something that acts for them: a session, a token, a schedule, a machine or
// a linked account.
func (tx *Tx) PeopleWithStanding() []string {
	return all[string](tx, `SELECT person FROM passes WHERE expires > ? UNION SELECT person FROM schedules WHERE active
UNION SELECT owner FROM machines WHERE NOT revoked UNION SELECT person FROM links
UNION SELECT person FROM tokens WHERE expires > ?`, tx.Now, tx.Now)
}
