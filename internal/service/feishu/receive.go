package feishu

import (
	"context"
	"encoding/json"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"superagent/internal/fleet"
	"superagent/internal/identity"
	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/work"
	"superagent/webhooks"
)

// late is how long an event can wait its turn and still be looked into within the three seconds that Feishu allows.
const late = time.Second

// receiver takes in Feishu's events.
type receiver struct {
	in     *webhooks.Intake
	client *client
	socket *socket
	// names holds what people call themselves, by open id.
	names *lru.Cache[string, string]
}

type account struct {
	OpenID string `json:"open_id"`
}

// envelope has the fields of every event that is read.
type envelope struct {
	Header struct {
		Type string `json:"event_type"`
	}
	Event struct {
		Sender struct {
			sender
			Account account `json:"sender_id"`
		}
		// Message has other names for a few things than the API has.
		Message struct {
			message
			MessageType string `json:"message_type"`
			ChatType    string `json:"chat_type"`
			Content     string
			Mentions    []struct {
				Key, Name string
				ID        account
			}
		}
		// A recall has these, and a change to a group the first.
		Chat      string `json:"chat_id"`
		MessageID string `json:"message_id"`
		// A click has these.
		Operator account
		Action   struct{ Value struct{ Answer string } }
		// Object is someone who has left.
		Object account
	}
}

func parse(payload []byte) (e envelope) {
	_ = json.Unmarshal(payload, &e) // what cannot be read is no event that matters
	return e
}

// message returns a new message in the API's terms.
func (e envelope) message() message {
	said := e.Event.Message
	m := said.message
	m.Kind, m.Body.Content = said.MessageType, said.Content
	m.Sender = e.Event.Sender.sender
	m.Sender.ID = e.Event.Sender.Account.OpenID
	for _, who := range said.Mentions {
		m.Mentions = append(m.Mentions, mention{who.Key, who.ID.OpenID, who.Name})
	}
	return m
}

// receive returns once an event is safe in the store.
func (r *receiver) receive(ctx context.Context, payload []byte, came time.Time) ([]byte, error) {
	switch e := parse(payload); {
	case e.Header.Type == "card.action.trigger":
		return []byte("{}"), r.click(ctx, e) // the card changes when its post is edited
	case e.Header.Type == "contact.user.deleted_v3":
		person := r.in.Team.People.Identify(identity.Handle(Source, e.Event.Object.OpenID))
		r.in.Log.Info("someone has left the team, and loses their sessions, schedules and machines", "person", person)
		return nil, r.in.Store.Do(ctx, func(tx *store.Tx) { fleet.Depart(tx, person) })
	case time.Since(came) > late:
		held := store.Held{Source: Source, Payload: string(payload)}
		return nil, r.in.Store.Do(ctx, func(tx *store.Tx) { tx.Held.Add(held) })
	}
	return nil, r.in.Accept(ctx, Source, payload)
}

func (r *receiver) click(ctx context.Context, e envelope) error {
	answer, ours := service.ParseAnswer(e.Event.Action.Value.Answer)
	if !ours {
		return nil
	}
	return r.in.Answer(ctx, identity.Handle(Source, e.Event.Operator.OpenID), answer)
}

// events returns a payload's message, after any earlier ones that it needs as context.
func (r *receiver) events(ctx context.Context, payload []byte) ([]work.Event, error) {
	switch e := parse(payload); e.Header.Type {
	case "im.message.receive_v1":
		m := e.message()
		if heard, err := r.heard(ctx, m); err != nil || heard {
			return nil, err
		}
		if e.Event.Message.ChatType == direct {
			return r.eventsOf(ctx, chat{ID: m.Chat, Mode: direct}, m)
		}
		group, err := r.describe(ctx, m.Chat)
		if err != nil {
			return nil, err
		}
		return r.eventsOf(ctx, group, m)
	case "im.message.recalled_v1":
		return r.deletion(ctx, message{Chat: e.Event.Chat, ID: e.Event.MessageID, Deleted: true})
	case "im.chat.updated_v1":
		_, err := r.describe(ctx, e.Event.Chat)
		return nil, err
	}
	return nil, nil
}
