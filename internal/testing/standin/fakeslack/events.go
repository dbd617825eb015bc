package fakeslack

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// ackTime is how long Slack waits for an acknowledgement, and retries how often it sends an event again.
	ackTime = 3 * time.Second
	retries = 3
)

// toApp has connections of its own, since any httptest server that closes drops those of the default client.
var toApp = &http.Client{Transport: new(http.Transport)}

// Mention is the markup that addresses the app.
const Mention = "<@" + BotUser + ">"

// SendTo sets the app's request URL. An open socket takes its place.
func (s *Server) SendTo(webhook string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.webhook = webhook
}

// Say adds a message and tells the app. It fails unless the app acknowledges.
func (s *Server) Say(m Message) (Message, error) {
	m = s.Add(m)
	return m, s.Announce(m)
}

// Announce sends the events of a message: two if it mentions the app in a channel.
func (s *Server) Announce(m Message) error {
	e := event{Message: m}
	err := s.send(e)
	e.Type = "app_mention"
	if strings.Contains(m.Text, Mention) && !isDM(m.Channel) {
		err = errors.Join(err, s.send(e))
	}
	return err
}

// Change edits a message.
func (s *Server) Change(m Message, text string) error {
	s.mu.Lock()
	stored, ts := s.find(m.Channel, m.TS), s.nextTS()
	before := *stored
	stored.Text, stored.Edited = text, &Edit{ts}
	after := *stored
	s.mu.Unlock()
	err := s.send(event{
		Message: Message{Type: "message", Channel: m.Channel, TS: ts},
		Subtype: "message_changed", After: &after, Before: &before,
	})
	after.Type = "app_mention"
	if strings.Contains(text, Mention) && !isDM(m.Channel) {
		err = errors.Join(err, s.send(event{Message: after}))
	}
	return err
}

// Delete removes a message.
func (s *Server) Delete(m Message) error {
	s.mu.Lock()
	s.messages = slices.DeleteFunc(s.messages, func(stored *Message) bool { return stored.TS == m.TS })
	ts := s.nextTS()
	s.mu.Unlock()
	return s.send(event{
		Message: Message{Type: "message", Channel: m.Channel, TS: ts},
		Subtype: "message_deleted", DeletedTS: m.TS, Before: &m,
	})
}

// echo tells the app of its own post, as Slack does.
func (s *Server) echo(m Message) { _ = s.send(event{Message: m}) }

type event struct {
	Message
	Subtype     string   `json:"subtype,omitempty"`
	ChannelType string   `json:"channel_type,omitempty"`
	DeletedTS   string   `json:"deleted_ts,omitempty"`
	After       *Message `json:"message,omitempty"`
	Before      *Message `json:"previous_message,omitempty"`
}

func isDM(channel string) bool { return strings.HasPrefix(channel, "D") }

func (s *Server) send(e event) error {
	s.mu.Lock()
	private, shared := s.isPrivate(e.Channel), s.shared[e.Channel]
	s.mu.Unlock()
	switch {
	case e.Type != "message":
	case isDM(e.Channel):
		e.ChannelType = "im"
	case private:
		e.ChannelType = "group"
	default:
		e.ChannelType = "channel"
	}
	e.Message, e.After, e.Before = *s.asPushed(&e.Message), s.asPushed(e.After), s.asPushed(e.Before)
	body, err := json.Marshal(object{
		"type": "event_callback", "team_id": Team, "event_id": "Ev" + rand.Text(), "event": e,
		"is_ext_shared_channel": shared,
	})
	if err != nil {
		return err
	}
	return whileLate(func() error { return s.Deliver(body) })
}

// whileLate tries again, at once, what was not acknowledged in time.
func whileLate(send func() error) error {
	err := send()
	for retry := 0; retry < retries && errors.Is(err, context.DeadlineExceeded); retry++ {
		err = send()
	}
	return err
}

// Deliver sends a payload once, as it is, and waits for the acknowledgement.
func (s *Server) Deliver(body []byte) error {
	return s.deliver("events_api", body, "application/json", body)
}

func (s *Server) deliver(kind string, payload []byte, contentType string, body []byte) error {
	s.mu.Lock()
	socket, webhook := s.nextSocket(), s.webhook
	s.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), ackTime)
	defer cancel()
	if socket != nil {
		return socket.deliver(ctx, kind, payload)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, webhook, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header = Sign(body, SigningSecret, time.Now())
	req.Header.Set("Content-Type", contentType)
	resp, err := toApp.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("the app answered %s", resp.Status)
	}
	return nil
}

// Sign returns the headers with which Slack would send body.
func Sign(body []byte, secret string, at time.Time) http.Header {
	stamp := strconv.FormatInt(at.Unix(), 10)
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(append([]byte("v0:"+stamp+":"), body...))
	return http.Header{"X-Slack-Request-Timestamp": {stamp}, "X-Slack-Signature": {fmt.Sprintf("v0=%x", mac.Sum(nil))}}
}
