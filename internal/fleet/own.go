package fleet

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"fmt"
	"slices"
	"strings"

	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/work"
)

const (
	maxOwnMachines = 5
	maxUnusedCodes = 20
)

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
	name, command, err := OwnJoinCommand(tx, t.Person, name, rand.Text())
	if err != nil {
		return err
	}
	words := fmt.Sprintf("Run this on your computer, which I will call %s. The code works once, within an hour. "+
		"Show it to nobody.", name)
	work.AnswerWithSecret(tx, t, "join/"+t.ID, words, command)
	return nil
}

// OwnJoinCommand returns what a person runs on a computer of their own to connect it, and the name
// that it gets. Whoever has the secret seed can see the command again, though the store does not hold it.
func OwnJoinCommand(tx *store.Tx, person, word, seed string) (name, command string, err error) {
	if hasMost(tx, person) {
		return "", "", fmt.Errorf("%d machines of one person have joined already; revoke one, "+
			"or have the operator add more", maxOwnMachines)
	}
	if retireCodes(tx, person) >= maxUnusedCodes {
		return "", "", fmt.Errorf("%d join codes of yours are unused; use one, or wait an hour", maxUnusedCodes)
	}
	m, err := ownRow(tx, person, word)
	if err != nil {
		return "", "", err
	}
	code, err := invite(tx, m, ownSecret(seed, m.Name, tx.Now.Add(CodeLife)), CodeLife)
	return m.Name, joinCommand(code), err
}

// retireCodes frees the names of a person's codes that expired unused, and counts those that are still good.
func retireCodes(tx *store.Tx, person string) (unused int) {
	for _, m := range tx.Machines.All() {
		switch {
		case m.Owner != person || !m.SelfAdded || m.JoinedAt != 0 || m.Revoked:
		case m.CodeExpires > tx.Now:
			unused++
		default:
			m.RevokedBy = person
			revoke(tx, m, "The machine never joined.")
		}
	}
	return unused
}

// JoinCommandAgain returns a machine's command, if it was made from that seed and would still work.
func JoinCommandAgain(tx *store.Tx, m store.Machine, seed string) string {
	secret := ownSecret(seed, m.Name, m.CodeExpires)
	if _, err := Invited(tx, secret); err != nil {
		return ""
	}
	return joinCommand(codeOf(tx, secret))
}

func joinCommand(code string) string {
	return "superagent-machine join " + code + " && superagent-machine install"
}

func ownSecret(seed, name string, expires store.Time) string {
	mac := hmac.New(sha256.New, []byte(seed))
	_, _ = fmt.Fprintf(mac, "%s %d", name, expires)
	return base32.StdEncoding.EncodeToString(mac.Sum(nil)[:20])
}

// ownRow names a person's new machine. The name starts with theirs, so that it cannot pass for a label
// or for a colleague's, and ends in a number if it would otherwise take the place of another.
func ownRow(tx *store.Tx, person, word string) (store.Machine, error) {
	prefix := person
	if source, account, _ := strings.Cut(person, ":"); account != "" && tx.Services.Of(source).Medium == store.Chat {
		prefix = account
	}
	if !isName(slug(word)) {
		return store.Machine{}, errors.New("a machine's name needs a letter or a digit, and must be short")
	}
	wanted := slug(prefix + "-" + word)
	for n, name := 2, wanted; ; n, name = n+1, fmt.Sprint(wanted, "-", n) {
		switch m, found := tx.Machines.Find(name); {
		case !isName(name) || isReserved(name):
			return m, fmt.Errorf("%q cannot name a machine: it is reserved, or over %d letters", name, maxName)
		case found && (m.Owner != person || !m.Revoked):
		case !found || m.RevokedBy == person:
			m = NewMachine{Name: name, Owner: person}.over(m)
			m.SelfAdded = true
			return m, nil
		case name != wanted:
		case m.RevokedBy == machine.Operator:
			return m, fmt.Errorf("the operator revoked %s, and only they can add it again", name)
		default:
			return m, fmt.Errorf("%s was revoked; choose another name, or have the operator add it again", name)
		}
	}
}

// hasJoined holds for a machine that waits for a new token, too.
func hasJoined(m store.Machine) bool { return m.JoinedAt != 0 && !m.Revoked }

func hasMost(tx *store.Tx, owner string) bool {
	return len(slices.DeleteFunc(tx.Machines.All(), func(m store.Machine) bool {
		return m.Owner != owner || m.Task != "" || m.Name == machine.Local || !hasJoined(m)
	})) >= maxOwnMachines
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
