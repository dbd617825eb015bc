package fleet

import (
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"superagent/internal/identity"
	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/work"
)

// The marks that say how machines reach the gateway.
const (
	AddressMark     = "gateway/address"
	FingerprintMark = "gateway/fingerprint"
)

// CodeLife is how long a join code lasts, unless the operator says otherwise.
const CodeLife = time.Hour

// The refusals of Join.
var (
	ErrUnknownCode = errors.New("this server does not know that join code; a newer one may have replaced it")
	ErrUsedCode    = errors.New("that join code has already been used; ask for a new one")
	ErrExpiredCode = errors.New("that join code has expired; ask for a new one")
	// Codes do not count towards the cap, so those that are left over stop working when it is reached.
	errOverCap = fmt.Errorf("%w once you have revoked one of your %d machines", ErrExpiredCode, maxOwnMachines)
)

// NewMachine describes a machine that is about to join.
type NewMachine struct {
	Name, Owner string
	// Shared must come from the operator, whose own machines are always shared.
	Shared bool
}

// AddMachine returns a join code for a new machine, or for one of the same owner that has no token.
func AddMachine(tx *store.Tx, n NewMachine, life time.Duration) (code string, err error) {
	m, found := tx.Machines.Find(n.Name)
	switch {
	case !isName(n.Name):
		return "", fmt.Errorf("%q cannot name a machine: use up to %d lower-case letters, digits, dots, dashes "+
			"and underscores", n.Name, maxName)
	case isReserved(n.Name):
		return "", fmt.Errorf("the name %s is reserved", n.Name)
	case found && m.Owner != n.Owner:
		return "", fmt.Errorf("the name %s is taken by a machine of %s", n.Name, m.Owner)
	case m.TokenHash != "":
		return "", fmt.Errorf("the machine %s has already joined; name this one otherwise, "+
			"or rotate that one for a new code", n.Name)
	}
	return invite(tx, n.over(m), rand.Text(), life)
}

// over puts n in the row that has its name, if there is one.
func (n NewMachine) over(m store.Machine) store.Machine {
	if m.Revoked {
		m.Revoked, m.RevokedBy, m.JoinedAt = false, "", 0
	}
	m.Name, m.Owner, m.Shared, m.SelfAdded = n.Name, n.Owner, n.Shared || n.Owner == machine.Operator, false
	return m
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

// RevokeMachine ends a machine's token and join code, and gives up on its calls. by is its owner or the operator.
func RevokeMachine(tx *store.Tx, name, by string) error {
	m, err := remote(tx, name)
	if err != nil {
		return err
	}
	who := "its owner"
	if by == machine.Operator {
		who = "the operator"
	}
	// An owner can undo their own revocation, so it must not take the place of another.
	if !m.Revoked || by == machine.Operator {
		m.RevokedBy = by
		revoke(tx, m, "The machine has been revoked by "+who+".")
	}
	return nil
}

func remote(tx *store.Tx, name string) (store.Machine, error) {
	m, found := tx.Machines.Find(name)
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
	tx.Machines.Put(m)
	work.AbandonCallsOn(tx, m, why)
}

func invite(tx *store.Tx, m store.Machine, secret string, life time.Duration) (string, error) {
	if tx.Marks.Get(AddressMark) == "" {
		return "", errors.New("no machine can join, since this server has never run the role gateway")
	}
	m.CodeHash, m.CodeExpires = store.Hash(secret), tx.Now.Add(life)
	tx.Machines.Put(m)
	return codeOf(tx, secret), nil
}

func codeOf(tx *store.Tx, secret string) string {
	return machine.JoinCode{
		Addr: tx.Marks.Get(AddressMark), Fingerprint: tx.Marks.Get(FingerprintMark), Secret: secret,
	}.String()
}

// Invited returns the machine that a join code's secret lets in.
func Invited(tx *store.Tx, secret string) (store.Machine, error) {
	m, found := tx.Machines.ByCode(store.Hash(secret))
	switch {
	case !found:
		return m, ErrUnknownCode
	case m.CodeExpires == 0:
		return m, ErrUsedCode
	case m.CodeExpires <= tx.Now:
		return m, ErrExpiredCode
	case m.SelfAdded && m.JoinedAt == 0 && hasMost(tx, m.Owner):
		return m, errOverCap
	}
	return m, nil
}

// Join trades a join code's secret for a token, which replaces any that the machine had.
func Join(
	tx *store.Tx, people identity.People, secret string, p machine.Profile,
) (m store.Machine, token string, err error) {
	if m, err = Invited(tx, secret); err != nil {
		return m, "", err
	}
	token = rand.Text()
	m.CodeExpires, m.TokenHash, m.JoinedAt = 0, store.Hash(token), tx.Now
	tx.Machines.Put(m)
	work.Hello(tx, people, m.Name, p)
	return m, token, nil
}
