package webhooks

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"superagent/internal/config"
	"superagent/internal/githubapp"
	"superagent/internal/store"
)

// maxGitHubBody is the most that GitHub sends.
const maxGitHubBody = 25 << 20

// GitHub takes in GitHub's events, by webhook and by polling. Both give the same
// keys, so an event that comes both ways is one trigger.
type GitHub struct {
	in     *Intake
	client *githubapp.Client
	cfg    config.GitHub
}

// GitHub adds GitHub as a source. With no webhook secret it refuses every HTTP request.
func (in *Intake) GitHub(client *githubapp.Client, cfg config.GitHub) *GitHub {
	g := &GitHub{in: in, client: client, cfg: cfg}
	if client != nil {
		in.sources[store.GitHub] = g.events
	}
	return g
}

// delivery is a webhook with the name of its event, as it is held.
type delivery struct {
	Event string          `json:"event"`
	Body  json.RawMessage `json:"body"`
}

// ServeHTTP serves the webhook.
func (g *GitHub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, ok := readBody(w, r, maxGitHubBody)
	if !ok {
		return
	}
	if err := githubapp.Verify(r.Header, body, g.cfg.WebhookSecret); err != nil {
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
	payload, _ := json.Marshal(delivery{Event: r.Header.Get("X-GitHub-Event"), Body: githubapp.Strip(body)})
	g.in.acknowledge(w, r, store.GitHub, payload)
}
