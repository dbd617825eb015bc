package work

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"superagent/internal/store"
	"superagent/internal/view"
)

const maxNote = 1000

func checkNote(text string) error {
	if n := utf8.RuneCountInString(strings.TrimSpace(text)); n == 0 || n > maxNote {
		return fmt.Errorf("a note has from 1 to %d characters", maxNote)
	}
	return nil
}

// Remember keeps a note on the word of a trusted person, for the audience of the agent that they said it to.
func Remember(tx *store.Tx, agent, source, text string) (store.Note, error) {
	t, err := Instruction(tx, agent, source)
	if err := cmp.Or(err, checkNote(text)); err != nil {
		return store.Note{}, err
	}
	note := store.Note{
		Source: t.ID, Person: t.Person, Audience: tx.Agents.AudienceOf(agent), Text: strings.TrimSpace(text),
	}
	for _, same := range tx.Notes.Of(note.Audience, maxBatch) {
		if same.Text == note.Text {
			return same, nil
		}
	}
	note = tx.Notes.Put(note)
	tellRouters(tx, note, agent)
	return note, nil
}

// ErrNoSuchNote also stands for one that is private to someone else.
var ErrNoSuchNote = errors.New("there is no such note")

// Forget removes a note on the word of a trusted person who may see it.
func Forget(tx *store.Tx, agent, source, id string) error {
	if _, err := Instruction(tx, agent, source); err != nil {
		return err
	}
	note, found := tx.Notes.Find(id)
	if !found || !store.MayRead(tx.Agents.AudienceOf(agent), note.Audience) {
		return ErrNoSuchNote
	}
	tx.Notes.Drop(id)
	tellRouters(tx, note, agent)
	return nil
}

// CorrectNote rewrites a note for a person or, given no text, removes it.
func CorrectNote(tx *store.Tx, scope view.Scope, person, id, text string) error {
	note, found := tx.Notes.Find(id)
	if !found || !scope.Includes(note.Audience) {
		return ErrNoSuchNote
	}

	if text == "" {
		tx.Notes.Drop(id)
	} else if err := checkNote(text); err != nil {
		return err
	} else {
		note.Source, note.Person, note.Text = "", person, strings.TrimSpace(text)
		tx.Notes.Put(note)
	}
	tellRouters(tx, note, "")
	return nil
}

// tellRouters has each Router that may read a note see it afresh at its next step, unless that one changed it.
func tellRouters(tx *store.Tx, note store.Note, except string) {
	for _, router := range tx.Agents.Routers() {
		if router != except && store.MayRead(tx.Agents.AudienceOf(router), note.Audience) {
			enqueue(tx, store.Mail{Agent: router, Kind: store.NoteMail, Object: note.ID})
		}
	}
}
