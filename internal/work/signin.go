package work

import (
	"crypto/rand"
	"errors"
	"time"

	"superagent/internal/channel"
	"superagent/internal/policy"
	"superagent/internal/store"
)

// ConsoleMark holds the address at which people reach the console.
const ConsoleMark = "console/url"

// ChannelMark, followed by a Slack channel's id, holds what the console calls it.
const ChannelMark = "slack/channel/"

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
	tx.AddPass(store.Pass{Hash: Hash(secret), Person: person, Expires: tx.Now.Add(LinkLife)})
	return base + "/signin?link=" + secret, nil
}

// SignIn trades a link's secret for a session's.
func SignIn(tx *store.Tx, secret string) (session string, err error) {
	link, found := tx.FindPass(Hash(secret), false)
	if !found {
		return "", ErrDeadLink
	}
	tx.DropPass(link.Hash)
	session = rand.Text()
	tx.AddPass(store.Pass{Hash: Hash(session), Session: true, Person: link.Person, Expires: tx.Now.Add(SessionLife)})
	return session, nil
}

// SendSignInLink answers someone who asked for the console. Wherever they asked,
// the link goes to them alone, on a card, which no model sees.
func SendSignInLink(tx *store.Tx, people policy.People, trigger string) error {
	t, err := Instruction(tx, store.Router, trigger)
	if err != nil {
		return err
	}
	if _, sent := tx.PostByKey(cardKey("signin/" + t.ID)); sent {
		return nil
	}
	to := tx.Thread(t.Thread)
	private := to.IsChat() && to.Audience == store.PersonAudience(t.Person)
	if t.Verdict != store.Explicit || (!private && slackID(people, t.Person) == "") {
		return errors.New("a sign-in link is a secret: tell them to ask in a direct message")
	}
	link, err := SignInLink(tx, t.Person)
	if err != nil {
		return err
	}
	const words = "This link signs you in to the console. It works once, within 15 minutes. Show it to nobody."
	if !private {
		NotifyPerson(tx, people, t.Person, "signin/"+t.ID, words, channel.Card{Verbatim: link})
		acknowledge(tx, t.Thread, "signin/"+t.ID, "I have sent you a link in a direct message.")
		return nil
	}
	postCard(tx, t.Thread, "signin/"+t.ID, words, channel.Card{Verbatim: link})
	asked, _ := tx.MailTo(store.Router, t.ID)
	asked.Debt = store.Settled
	tx.SaveMail(asked)
	return nil
}
