package webhooks

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"

	"superagent/internal/policy"
	"superagent/internal/slackapp"
	"superagent/internal/store"
	"superagent/internal/work"
)

const maxSlackBody = 1 << 20

// Slack takes in Slack's events, by HTTP and by Socket Mode.
type Slack struct {
	in     *Intake
	client *slackapp.Client
	secret string
}

// Slack adds Slack as a source. With an empty secret it refuses every HTTP request but the URL challenge.
func (in *Intake) Slack(client *slackapp.Client, signingSecret string) *Slack {
	s := &Slack{in: in, client: client, secret: signingSecret}
	in.sources[store.Slack] = s.events
	return s
}

// ServeHTTP serves the Events API.
func (s *Slack) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, ok := readBody(w, r, maxSlackBody)
	if !ok {
		return
	}
	// Slack tries the address while the app is being made, before anyone can have copied its secret.
	if s.secret == "" {
		if event, _ := slackapp.Parse(body); event.Challenge != "" {
			answerChallenge(w, event.Challenge)
			return
		}
	}
	if err := slackapp.Verify(r.Header, body, s.secret); err != nil {
		http.Error(w, err.Error(), http.StatusUnauthorized)
		return
	}
	if r.Header.Get("Content-Type") == "application/x-www-form-urlencoded" {
		form, _ := url.ParseQuery(string(body)) // what cannot be read holds no click
		if err := s.click(r.Context(), []byte(form.Get("payload"))); err != nil {
			s.in.log.Error("could not store a click", "error", err)
			http.Error(w, "the click could not be stored; try again", http.StatusServiceUnavailable)
		}
		return
	}
	switch event, err := slackapp.Parse(body); {
	case err != nil:
		http.Error(w, err.Error(), http.StatusBadRequest)
	case event.Challenge != "":
		answerChallenge(w, event.Challenge)
	default:
		s.in.acknowledge(w, r, store.Slack, body)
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
func (s *Slack) Listen(ctx context.Context) {
	s.client.Listen(ctx, func(ctx context.Context, payload []byte) error {
		return errors.Join(s.click(ctx, payload), s.in.accept(ctx, store.Slack, payload))
	})
}

// click passes on a press of one of the agent's buttons, if that is what payload holds.
func (s *Slack) click(ctx context.Context, payload []byte) error {
	click, found := slackapp.ParseClick(payload)
	if !found {
		return nil
	}
	person := s.in.rules.People.Identify(policy.Handle(store.Slack, click.User))
	return s.in.store.Do(ctx, func(tx *store.Tx) {
		if err := work.Answer(tx, person, click.Asks, click.Yes, click.Scope); err != nil {
			s.in.log.Info("a click changed nothing", "by", person, "on", click.Asks, "why", err)
		}
	})
}
