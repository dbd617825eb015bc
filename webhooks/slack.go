package webhooks

import (
	"context"
	"encoding/json"
	"net/http"

	"superagent/internal/slackapp"
	"superagent/internal/store"
)

const maxSlackBody = 1 << 20

// Slack takes in Slack's events, by HTTP and by Socket Mode.
type Slack struct {
	in     *Intake
	client *slackapp.Client
	secret string
}

// Slack adds Slack as a source. With an empty secret it refuses every HTTP request.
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
	if err := slackapp.Verify(r.Header, body, s.secret); err != nil {
		http.Error(w, err.Error(), http.StatusUnauthorized)
		return
	}
	if r.Header.Get("Content-Type") == "application/x-www-form-urlencoded" {
		return // a click on some button; the agent shows none
	}
	switch event, err := slackapp.Parse(body); {
	case err != nil:
		http.Error(w, err.Error(), http.StatusBadRequest)
	case event.Challenge != "":
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(struct {
			Challenge string `json:"challenge"`
		}{event.Challenge})
	default:
		s.in.acknowledge(w, r, store.Slack, body)
	}
}

// Listen takes events over Socket Mode until ctx ends.
func (s *Slack) Listen(ctx context.Context) {
	s.client.Listen(ctx, func(ctx context.Context, payload []byte) error {
		return s.in.accept(ctx, store.Slack, payload)
	})
}
