package work

import (
	"strings"

	"superagent/internal/identity"
	"superagent/internal/machine"
	"superagent/internal/service"
	"superagent/internal/store"
)

// NotifyPerson posts fixed words to one person alone, once for each key: in their chat or, for an
// operator who has none, in the API. It reports whether there is a way to reach them.
func NotifyPerson(tx *store.Tx, people identity.People, person, key, text string, card service.Card) bool {
	thread, found := directThread(tx, people, person)
	if !found && person != machine.Operator {
		return false
	}
	postCard(tx, tx.Threads.Ensure(thread).ID, key, text, card)
	return true
}

// directThread is at a person's first account in a chat, or else in the API.
// No message arrives at these addresses, so no agent ever follows them.
func directThread(tx *store.Tx, people identity.People, person string) (_ store.Thread, inChat bool) {
	for _, handle := range people.Handles(person) {
		source, account, _ := strings.Cut(handle, ":")
		if chat := tx.Services.Of(source); chat.Medium == store.Chat && !chat.Off {
			return store.Thread{Source: source, Place: account, Audience: store.PersonAudience(person)}, true
		}
	}
	return store.Thread{Source: store.API, Audience: store.PersonAudience(person)}, false
}

// HasChat reports whether a person can be sent a direct message.
func HasChat(tx *store.Tx, people identity.People, person string) bool {
	_, inChat := directThread(tx, people, person)
	return inChat
}

// Reachable puts the operator in place of someone who is in no chat.
func (s Settings) Reachable(tx *store.Tx, person string) string {
	if !HasChat(tx, s.People, person) {
		return machine.Operator
	}
	return person
}

// Forward says to one person what has no place of its own to be said, once for each id.
func (s Settings) Forward(tx *store.Tx, person string, m service.Message) {
	NotifyPerson(tx, s.People, s.Reachable(tx, person), m.ID, m.Text, service.Card{})
	if len(m.Attachments) > 0 {
		p, _ := tx.Posts.ByKey(cardKey(m.ID))
		p.Attachments = m.Attachments
		tx.Posts.Save(p)
	}
}

// IsPrivate reports whether a trigger's author said it to the agent alone, in a chat.
func IsPrivate(tx *store.Tx, t store.Trigger) bool {
	thread := tx.Threads.Get(t.Thread)
	return thread.IsChat() && thread.Audience == store.PersonAudience(t.Person)
}

// AnswerWithSecret pays what the Router owes a private request with a card, which no model sees.
func AnswerWithSecret(tx *store.Tx, request store.Trigger, key, text, secret string) {
	postCard(tx, request.Thread, key, text, service.Card{Verbatim: secret})
	asked, _ := tx.Mail.ToRouter(request.ID)
	asked.Debt = store.Settled
	tx.Mail.Save(asked)
}

// HasCard reports whether a notice with a card has been posted under a key.
func HasCard(tx *store.Tx, key string) bool {
	_, posted := tx.Posts.ByKey(cardKey(key))
	return posted
}

func cardKey(key string) string { return "card/" + key }

func postCard(tx *store.Tx, thread, key, text string, card service.Card) {
	post(tx, store.Post{
		Key: cardKey(key), Thread: thread, Kind: store.Notice, Text: text, Card: store.JSON[service.Card]{V: card},
	})
}

// CloseCard takes the buttons off the notice that was posted under key, and adds how things ended.
func CloseCard(tx *store.Tx, key, outcome string) {
	p, found := tx.Posts.ByKey(cardKey(key))
	if !found || p.Card.V.Asks == "" {
		return
	}
	p.Reword(p.Text+"\n"+outcome, service.Card{Verbatim: p.Card.V.Verbatim})
	if p.State == store.Sent && tx.Threads.Get(p.Thread).Source != store.API {
		p.State = store.Pending
		tx.Wake(p.Thread, p.ID, "edit")
	}
	tx.Posts.Save(p)
}
