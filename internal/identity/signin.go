package identity

import (
	"crypto/rand"
	"errors"
	"time"

	"superagent/internal/store"
)

// ConsoleMark holds the address at which people reach the console.
const ConsoleMark = "console/url"

// How long a sign-in link and a session last.
const (
	LinkLife    = 15 * time.Minute
	SessionLife = 14 * 24 * time.Hour
)

// ErrDeadLink refuses a link that is unknown, used or old.
var ErrDeadLink = errors.New("this link has been used or has expired")

// SignInLink returns an address that signs a person in to the console, once.
func SignInLink(tx *store.Tx, person string) (string, error) {
	base, secret := tx.Mark(ConsoleMark), rand.Text()
	if base == "" {
		return "", errors.New("there is no console, since this server has never run the role console")
	}
	tx.AddPass(store.Pass{Hash: store.Hash(secret), Person: person, Expires: tx.Now.Add(LinkLife)})
	return base + "/signin?link=" + secret, nil
}

// SignIn trades a link's secret for a session's.
func SignIn(tx *store.Tx, secret string) (session string, err error) {
	link, found := tx.FindPass(store.Hash(secret), false)
	if !found {
		return "", ErrDeadLink
	}
	tx.DropPass(link.Hash)
	session = rand.Text()
	tx.AddPass(store.Pass{Hash: store.Hash(session), Session: true, Person: link.Person, Expires: tx.Now.Add(SessionLife)})
	return session, nil
}
