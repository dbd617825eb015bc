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

// Remember keeps a note on the word of a trusted person, for the audience that they said it to.
func Remember(tx *store.Tx, agent, source, text string) (store.Note, error) {
	t, err := Instruction(tx, agent, source)
	if err := cmp.Or(err, checkNote(text)); err != nil {
		return store.Note{}, err
	}
	note := store.Note{
		Source: t.ID, Person: t.Person, Audience: tx.Threads.Get(t.Thread).Audience, Text: strings.TrimSpace(text),
	}
	for _, same := range tx.Notes.Of(note.Audience, maxBatch) {
		if same.Text == note.Text {
			return same, nil
		}
	}
	return tx.Notes.Put(note), nil
}

// ErrNoSuchNote also stands for one that is private to someone else.
var ErrNoSuchNote = errors.New("there is no such note")

// Forget removes a note on the word of a trusted person who may see it.
func Forget(tx *store.Tx, agent, source, id string) error {
	t, err := Instruction(tx, agent, source)
	if err != nil {
		return err
	}
	if note, found := tx.Notes.Find(id); !found || !view.ScopeOf(tx, t.Thread).Includes(note.Audience) {
		return ErrNoSuchNote
	}
	tx.Notes.Drop(id)
	return nil
}

// CorrectNote rewrites a note for a person or, given no text, removes it. The Router is told.
func CorrectNote(tx *store.Tx, scope view.Scope, person, id, text string) error {
	note, found := tx.Notes.Find(id)
	if !found || !scope.Includes(note.Audience) {
		return ErrNoSuchNote
	}
	word := id + " was removed. Do not rely on it."
	if text == "" {
		tx.Notes.Drop(id)
	} else if err := checkNote(text); err != nil {
		return err
	} else {
		note.Source, note.Person, note.Text = "", person, strings.TrimSpace(text)
		word = id + " now reads: " + tx.Notes.Put(note).Text
	}
	enqueue(tx, store.Mail{Agent: store.Router, Kind: store.NudgeMail, Note: word})
	return nil
}
