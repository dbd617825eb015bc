package slack

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"

	"superagent/internal/identity"
	"superagent/webhooks"
)

const maxBody = 1 << 20

// receiver takes in Slack's events, by HTTP and by Socket Mode.
type receiver struct {
	in     *webhooks.Intake
	client *Client
	secret string
}

// ServeHTTP serves the Events API.
func (s *receiver) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, ok := webhooks.ReadBody(w, r, maxBody)
	if !ok {
		return
	}
	// Slack tries the address while the app is being made, before anyone can have copied its secret.
	if s.secret == "" {
		if event, _ := Parse(body); event.Challenge != "" {
			answerChallenge(w, event.Challenge)
			return
		}
	}
	if err := Verify(r.Header, body, s.secret); err != nil {
		http.Error(w, err.Error(), http.StatusUnauthorized)
		return
	}
	if r.Header.Get("Content-Type") == "application/x-www-form-urlencoded" {
		form, _ := url.ParseQuery(string(body)) // what cannot be read holds no click
		if err := s.click(r.Context(), []byte(form.Get("payload"))); err != nil {
			s.in.Log.Error("could not store a click", "error", err)
			http.Error(w, "the click could not be stored; try again", http.StatusServiceUnavailable)
		}
		return
	}
	switch event, err := Parse(body); {
	case err != nil:
		http.Error(w, err.Error(), http.StatusBadRequest)
	case event.Challenge != "":
		answerChallenge(w, event.Challenge)
	default:
		s.in.Acknowledge(w, r, Source, body)
	}
}

// answerChallenge repeats what anyone may have sent, so no browser must take it for a page.
func answerChallenge(w http.ResponseWriter, challenge string) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	_ = json.NewEncoder(w).Encode(struct {
		Challenge string `json:"challenge"`
	}{challenge})
}

// Listen takes events over Socket Mode until ctx ends.
func (s *receiver) Listen(ctx context.Context) {
	s.client.Listen(ctx, func(ctx context.Context, payload []byte) error {
		return errors.Join(s.click(ctx, payload), s.in.Accept(ctx, Source, payload))
	})
}

// click passes on a press of one of the agent's buttons, if that is what payload holds.
func (s *receiver) click(ctx context.Context, payload []byte) error {
	click, found := ParseClick(payload)
	if !found {
		return nil
	}
	return s.in.Answer(ctx, identity.Handle(Source, click.User), click.Answer)
}
