package fleet

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/work"
)

const maxOwnMachines = 5

// SendJoinCode answers someone who asked, in private, to connect a computer of their own.
func SendJoinCode(tx *store.Tx, router, trigger, name string) error {
	t, err := work.Request(tx, router, trigger)
	switch {
	case err != nil:
		return err
	case t.Bot || !work.IsPrivate(tx, t):
		return errors.New("a join code is a secret: tell them to ask in a direct message")
	case work.HasCard(tx, "join/"+t.ID):
		return nil
	}
	name, command, err := OwnJoinCommand(tx, t.Person, name)
	if err != nil {
		return err
	}
	words := fmt.Sprintf("Run this on your computer, which I will call %s. The code works once, within an hour. "+
		"Show it to nobody.", name)
	work.AnswerWithSecret(tx, t, "join/"+t.ID, words, command)
	return nil
}

// OwnJoinCommand returns what a person runs on a computer of their own to connect it, and the name
// that it gets. That starts with theirs, so that it cannot pass for a label or for a colleague's.
func OwnJoinCommand(tx *store.Tx, person, word string) (name, command string, err error) {
	prefix := person
	if source, account, _ := strings.Cut(person, ":"); account != "" && tx.Services.Of(source).Medium == store.Chat {
		prefix = account
	}
	name = strings.Trim(notInName.ReplaceAllString(strings.ToLower(prefix+"-"+word), "-"), "-")
	code, err := ownCode(tx, person, name)
	return name, "superagent-machine join " + code + " && superagent-machine install", err
}

// ownCode leaves a machine that has joined its token until the new code is used.
func ownCode(tx *store.Tx, owner, name string) (string, error) {
	own := slices.DeleteFunc(tx.Machines.All(), func(m store.Machine) bool { return m.Owner != owner || m.Task != "" })
	switch i := slices.IndexFunc(own, func(m store.Machine) bool { return m.Name == name }); {
	case i >= 0 && own[i].Revoked:
		return "", fmt.Errorf("the operator revoked %s, and only they can add it again", name)
	case i >= 0:
		return invite(tx, own[i], rand.Text(), CodeLife)
	case len(slices.DeleteFunc(own, func(m store.Machine) bool { return m.Revoked })) >= maxOwnMachines:
		return "", fmt.Errorf("they have %d machines already; the operator can add more", maxOwnMachines)
	}
	return AddMachine(tx, NewMachine{Name: name, Owner: owner}, CodeLife)
}

// Depart ends all that acts for someone who has left the team: their sessions, linked accounts, schedules and machines.
func Depart(tx *store.Tx, person string) {
	if person == machine.Operator { // whose machines are the team's, whoever's account it was
		return
	}
	tx.Passes.DropAllOf(person)
	tx.Links.DropAllOf(person)
	for _, s := range tx.Schedules.Active() {
		if s.Person == person {
			_ = work.Unschedule(tx, s.ID, person) // it is active, and theirs
		}
	}
	for _, m := range tx.Machines.All() {
		if m.Owner == person && !m.Revoked {
			revoke(tx, m, "The machine's owner has left the team.")
		}
	}
}
