// Package slack is the Chat behind Slack: events in, and the Web API out.
package slack

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/slack-go/slack"
)

// Verify checks that Slack signed a request in the last five minutes.
func Verify(header http.Header, body []byte, secret string) error {
	if secret == "" {
		return errors.New("slack.signing_secret is not set")
	}
	verifier, err := slack.NewSecretsVerifier(header, secret)
	if err != nil {
		return errors.New("the signature is missing or stale")
	}
	if _, err := verifier.Write(body); err != nil || verifier.Ensure() != nil {
		return errors.New("the signature is wrong")
	}
	return nil
}

// Event is a payload. It has neither field if it is of no interest.
type Event struct {
	Challenge string
	Message   *Message
}

// Change is what happened to a message.
type Change int

// The changes.
const (
	Posted Change = iota
	Edited
	Deleted
)

// Message is something that a person or a bot wrote.
type Message struct {
	Change  Change
	Channel string
	// ThreadTS is the TS of the thread's first message, which may be this one.
	TS, ThreadTS, EditTS string
	User, UserTeam       string
	BotID, BotName       string
	// ChannelType is channel, group, mpim or im. A mention's own event does not give it.
	ChannelType string
	// Shared is set if another workspace is in its channel.
	Shared bool
	// Mentions are the people whom its author names, and not those in what it quotes.
	Mentions []string
	Files    []File
	// shown is markup for all that a client shows, and summary for a notification. Client.Read makes text of them.
	shown, summary string
}

// rawMessage is narrower than slack-go's types, which fail on what they do not know.
type rawMessage struct {
	Subtype     string `json:"subtype"`
	Channel     string `json:"channel"`
	ChannelType string `json:"channel_type"`
	TS          string `json:"ts"`
	ThreadTS    string `json:"thread_ts"`
	DeletedTS   string `json:"deleted_ts"`
	User        string `json:"user"`
	UserTeam    string `json:"user_team"`
	BotID       string `json:"bot_id"`
	Username    string `json:"username"`
	Text        string `json:"text"`
	Files       []File `json:"files"`
	Edited      struct {
		TS string `json:"ts"`
	} `json:"edited"`
	LatestReply string `json:"latest_reply"`
	BotProfile  struct {
		Name string `json:"name"`
	} `json:"bot_profile"`
	Metadata struct {
		Payload struct {
			ID parts `json:"id"`
		} `json:"event_payload"`
	} `json:"metadata"`
	Blocks      parts       `json:"blocks"`
	Attachments attachments `json:"attachments"`
	Message     *rawMessage `json:"message"`
	Previous    *rawMessage `json:"previous_message"`
}

// Parse reads the body of an Events API request, or a Socket Mode payload.
func Parse(body []byte) (Event, error) {
	var envelope struct {
		Type      string `json:"type"`
		Challenge string `json:"challenge"`
		Shared    bool   `json:"is_ext_shared_channel"`
		Event     struct {
			Type string `json:"type"`
		} `json:"event"`
	}
	if err := json.Unmarshal(body, &envelope); err != nil {
		return Event{}, fmt.Errorf("the body is not a Slack event: %w", err)
	}
	if envelope.Type == "url_verification" {
		return Event{Challenge: envelope.Challenge}, nil
	}
	if envelope.Event.Type != "message" && envelope.Event.Type != "app_mention" {
		return Event{}, nil
	}
	var callback struct {
		Event rawMessage `json:"event"`
	}
	if err := json.Unmarshal(body, &callback); err != nil {
		return Event{}, fmt.Errorf("the body is not a Slack message: %w", err)
	}
	m := callback.Event.message()
	if m != nil {
		m.Shared = envelope.Shared
	}
	return Event{Message: m}, nil
}

// message returns nil for what nobody wrote, such as someone joining.
func (r rawMessage) message() *Message {
	var m Message
	previous := cmp.Or(r.Previous, &rawMessage{})
	switch r.Subtype {
	case "", "bot_message", "file_share", "thread_broadcast", "me_message":
		m = r.content(r.TS)
		if m.EditTS != "" {
			m.Change = Edited
		}
	case "message_deleted":
		m = previous.content(r.DeletedTS)
		m.Change = Deleted
	case "message_changed":
		switch {
		case r.Message == nil:
			return nil
		case r.Message.Subtype == "tombstone": // a deleted parent whose replies remain
			m = previous.content(r.Message.TS)
			m.Change = Deleted
		default:
			m = r.Message.content(cmp.Or(r.Message.TS, previous.TS))
			m.Change = Edited
			if m.shown == previous.shown() || (m.EditTS == "" && r.Previous == nil) {
				return nil // a web page's preview, or a new reply count
			}
			if m.EditTS == previous.Edited.TS {
				m.EditTS = r.TS // nobody edited it: Slack has added the message that it links to
			}
		}
	}
	if m.TS == "" || r.Channel == "" {
		return nil
	}
	m.Channel, m.ChannelType = r.Channel, r.ChannelType
	return &m
}

func (r rawMessage) content(ts string) Message {
	return Message{
		TS: ts, ThreadTS: cmp.Or(r.ThreadTS, ts), EditTS: r.Edited.TS,
		User: r.User, UserTeam: r.UserTeam, BotID: r.BotID, BotName: cmp.Or(r.Username, r.BotProfile.Name),
		Mentions: mentions(r.body()), Files: r.files(), shown: r.shown(), summary: r.Text,
	}
}
