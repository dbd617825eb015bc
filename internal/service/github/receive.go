package github

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"superagent/internal/config"
	"superagent/webhooks"
)

// maxDelivery is the most that GitHub sends.
const maxDelivery = 25 << 20

// receiver takes in GitHub's events, by webhook and by polling. Both give the same
// keys, so an event that comes both ways is one trigger.
type receiver struct {
	in     *webhooks.Intake
	client *Client
	cfg    config.GitHub
}

// delivery is a webhook with the name of its event, as it is held.
type delivery struct {
	Event string          `json:"event"`
	Body  json.RawMessage `json:"body"`
}

// ServeHTTP serves the webhook.
func (g *receiver) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, ok := webhooks.ReadBody(w, r, maxDelivery)
	if !ok {
		return
	}
	if err := Verify(r.Header, body, g.cfg.WebhookSecret); err != nil {
		http.Error(w, err.Error(), http.StatusUnauthorized)
		return
	}
	if strings.HasPrefix(r.Header.Get("Content-Type"), "application/x-www-form-urlencoded") {
		form, _ := url.ParseQuery(string(body))
		body = []byte(cmp.Or(form.Get("payload"), string(body)))
	}
	if !json.Valid(body) {
		http.Error(w, "the body is not JSON", http.StatusBadRequest)
		return
	}
	payload, _ := json.Marshal(delivery{Event: r.Header.Get("X-GitHub-Event"), Body: Strip(body)})
	g.in.Acknowledge(w, r, Source, payload)
}
