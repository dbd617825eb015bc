package work

import (
	"fmt"
	"strings"

	"superagent/internal/channel"
	"superagent/internal/machine"
	"superagent/internal/policy"
	"superagent/internal/store"
)

// NotifyPerson posts fixed words to one person alone, once for each key: in Slack or, for an
// operator who is not there, in the API. It reports whether there is a way to reach them.
func NotifyPerson(tx *store.Tx, people policy.People, person, key, text string, card channel.Card) bool {
	// No message arrives at these addresses, so no agent ever follows them.
	thread := store.Thread{Source: store.Slack, Place: slackID(people, person), Audience: store.PersonAudience(person)}
	if thread.Place == "" {
		if thread.Source = store.API; person != machine.Operator {
			return false
		}
	}
	postCard(tx, tx.EnsureThread(thread).ID, key, text, card)
	return true
}

func slackID(people policy.People, person string) string {
	for _, handle := range people.Handles(person) {
		if id, found := strings.CutPrefix(handle, store.Slack+":"); found {
			return id
		}
	}
	return ""
}

func cardKey(key string) string { return "card/" + key }

func postCard(tx *store.Tx, thread, key, text string, card channel.Card) {
	post(tx, store.Post{Key: cardKey(key), Thread: thread, Kind: store.Notice, Text: text, Card: store.JSON[channel.Card]{V: card}})
}

// CloseCard takes the buttons off the notice that was posted under key, and adds how things ended.
func CloseCard(tx *store.Tx, key, outcome string) {
	p, found := tx.PostByKey(cardKey(key))
	if !found || p.Card.V.Asks == "" {
		return
	}
	p.Text, p.Card.V = p.Text+"\n"+outcome, channel.Card{Verbatim: p.Card.V.Verbatim}
	if p.State == store.Sent && tx.Thread(p.Thread).Source != store.API {
		p.State = store.Pending
		tx.Wake(p.Thread, p.ID, "edit")
	}
	tx.SavePost(p)
}

// Answer takes a person's press of a card's button. Each kind of question checks
// for itself who may answer it, and changes nothing if it refuses.
func Answer(tx *store.Tx, person, asks string, yes bool, scope machine.Scope) error {
	switch {
	case !strings.HasPrefix(asks, store.ApprovalPrefix):
		return fmt.Errorf("nothing with the id %q asks a question", asks)
	case yes:
		return Allow(tx, asks, person, scope)
	}
	return Decide(tx, asks, person, false)
}
