package work

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"superagent/internal/channel"
	"superagent/internal/machine"
	"superagent/internal/policy"
	"superagent/internal/store"
)

// The marks that say how machines reach the gateway.
const (
	AddressMark     = "gateway/address"
	FingerprintMark = "gateway/fingerprint"
)

// CodeLife is how long a join code lasts, unless the operator says otherwise.
const CodeLife = time.Hour

const maxOwnMachines = 5

// The refusals of Join.
var (
	ErrUnknownCode = errors.New("this server does not know that join code; a newer one may have replaced it")
	ErrUsedCode    = errors.New("that join code has already been used; ask for a new one")
	ErrExpiredCode = errors.New("that join code has expired; ask for a new one")
)

var (
	machineName = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,62}$`)
	notInName   = regexp.MustCompile(`[^a-z0-9]+`)
)

// Hash is how the store keeps a join code or a token.
func Hash(secret string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(secret))) }

// NewMachine describes a machine that is about to join.
type NewMachine struct {
	Name, Owner string
	// Shared must come from the operator, whose own machines are always shared.
	Shared bool
}

// AddMachine returns a join code for a new machine, or for one of the same owner that has no token.
func AddMachine(tx *store.Tx, n NewMachine, life time.Duration) (code string, err error) {
	m, found := tx.FindMachine(n.Name)
	switch {
	case !machineName.MatchString(n.Name):
		return "", fmt.Errorf("%q cannot name a machine: use up to 63 lower-case letters, digits, dots, dashes and underscores", n.Name)
	case n.Name == machine.Local || strings.HasPrefix(n.Name, onDemand):
		return "", fmt.Errorf("the name %s is reserved", n.Name)
	case found && m.Owner != n.Owner:
		return "", fmt.Errorf("the name %s is taken by a machine of %s", n.Name, m.Owner)
	case m.TokenHash != "":
		return "", fmt.Errorf("the machine %s has already joined; rotate it for a new code", n.Name)
	}
	m.Name, m.Owner, m.Shared, m.Revoked = n.Name, n.Owner, n.Shared || n.Owner == machine.Operator, false
	return invite(tx, m, rand.Text(), life)
}

// RotateMachine ends a machine's token and returns a new join code. Its calls wait meanwhile.
func RotateMachine(tx *store.Tx, name string, life time.Duration) (code string, err error) {
	m, err := remote(tx, name)
	if err != nil {
		return "", err
	}
	if m.Revoked {
		return "", fmt.Errorf("the machine %s has been revoked; add it again", name)
	}
	m.TokenHash, m.Polling = "", false
	return invite(tx, m, rand.Text(), life)
}

// RevokeMachine ends a machine's token and join code, and gives up on its calls.
func RevokeMachine(tx *store.Tx, name string) error {
	m, err := remote(tx, name)
	if err == nil {
		revoke(tx, m, "The machine has been revoked.")
	}
	return err
}

func remote(tx *store.Tx, name string) (store.Machine, error) {
	m, found := tx.FindMachine(name)
	switch {
	case name == machine.Local:
		return m, errors.New("the machine local is inside the server, and has no token")
	case !found:
		return m, fmt.Errorf("no machine is named %q", name)
	}
	return m, nil
}

func revoke(tx *store.Tx, m store.Machine, why string) {
	m.Revoked, m.Polling, m.TokenHash, m.CodeHash = true, false, "", ""
	tx.PutMachine(m)
	for _, call := range tx.CallsOn(m.Name) {
		if call.State == store.Queued || call.State == store.Asking {
			finish(tx, call, "not run", why, true)
		} else {
			finish(tx, call, "unknown", why+" This may have run, and may be running still.", true)
		}
		tx.Wake(call.Agent, call.ID, "its machine is gone")
	}
}

func invite(tx *store.Tx, m store.Machine, secret string, life time.Duration) (string, error) {
	code := machine.JoinCode{Addr: tx.Mark(AddressMark), Fingerprint: tx.Mark(FingerprintMark), Secret: secret}
	if code.Addr == "" {
		return "", errors.New("no machine can join, since this server has never run the role gateway")
	}
	m.CodeHash, m.CodeExpires = Hash(secret), tx.Now.Add(life)
	tx.PutMachine(m)
	return code.String(), nil
}

// Invited returns the machine that a join code's secret lets in.
func Invited(tx *store.Tx, secret string) (store.Machine, error) {
	m, found := tx.MachineByCode(Hash(secret))
	switch {
	case !found:
		return m, ErrUnknownCode
	case m.CodeExpires == 0:
		return m, ErrUsedCode
	case m.CodeExpires <= tx.Now:
		return m, ErrExpiredCode
	}
	return m, nil
}

// Join trades a join code's secret for a token, which replaces any that the machine had.
func Join(tx *store.Tx, people policy.People, secret string, p machine.Profile) (m store.Machine, token string, err error) {
	if m, err = Invited(tx, secret); err != nil {
		return m, "", err
	}
	token = rand.Text()
	m.CodeExpires, m.TokenHash, m.JoinedAt = 0, Hash(token), tx.Now
	tx.PutMachine(m)
	Hello(tx, people, m.Name, p)
	return m, token, nil
}

// SendJoinCode answers someone who asked, in private, to connect a computer of their own.
func SendJoinCode(tx *store.Tx, trigger, name string) error {
	cited, err := cite(tx, []string{trigger}, "")
	if err != nil {
		return err
	}
	t := cited.requests[0]
	if thread := tx.Thread(t.Thread); t.Bot || !thread.IsChat() || thread.Audience != store.PersonAudience(t.Person) {
		return errors.New("a join code is a secret: tell them to ask in a direct message")
	}
	if _, sent := tx.PostByKey(cardKey("join/" + t.ID)); sent {
		return nil
	}
	name, command, err := OwnJoinCommand(tx, t.Person, name)
	if err != nil {
		return err
	}
	postCard(tx, t.Thread, "join/"+t.ID,
		fmt.Sprintf("Run this on your computer, which I will call %s. The code works once, within an hour. Show it to nobody.", name),
		channel.Card{Verbatim: command})
	asked, _ := tx.MailTo(store.Router, t.ID)
	asked.Debt = store.Settled
	tx.SaveMail(asked)
	return nil
}

// OwnJoinCommand returns what a person runs on a computer of their own to connect it, and the name
// that it gets. That starts with theirs, so that it cannot pass for a label or for a colleague's.
func OwnJoinCommand(tx *store.Tx, person, word string) (name, command string, err error) {
	name = strings.Trim(notInName.ReplaceAllString(strings.ToLower(strings.TrimPrefix(person, store.Slack+":")+"-"+word), "-"), "-")
	code, err := ownCode(tx, person, name)
	return name, "superagent-machine join " + code + " && superagent-machine install", err
}

// ownCode leaves a machine that has joined its token until the new code is used.
func ownCode(tx *store.Tx, owner, name string) (string, error) {
	own := keep(tx.Machines(), func(m store.Machine) bool { return m.Owner == owner && m.Task == "" })
	switch i := slices.IndexFunc(own, func(m store.Machine) bool { return m.Name == name }); {
	case i >= 0 && own[i].Revoked:
		return "", fmt.Errorf("the operator revoked %s, and only they can add it again", name)
	case i >= 0:
		return invite(tx, own[i], rand.Text(), CodeLife)
	case len(keep(own, func(m store.Machine) bool { return !m.Revoked })) >= maxOwnMachines:
		return "", fmt.Errorf("they have %d machines already; the operator can add more", maxOwnMachines)
	}
	return AddMachine(tx, NewMachine{Name: name, Owner: owner}, CodeLife)
}
