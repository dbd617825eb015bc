package github

import (
	"net/http"

	"superagent/internal/store"
	"superagent/webhooks"
)

// Source is that of GitHub's threads.
const Source = "github"

// Connect makes GitHub's connector. With no webhook secret it refuses every HTTP request.
func Connect(in *webhooks.Intake) (webhooks.Connector, error) {
	g := &receiver{in: in, cfg: in.Config.GitHub}
	c := webhooks.Connector{
		Service: store.Service{Source: Source, Medium: store.Forge, Title: "GitHub"},
		Routes:  map[string]http.Handler{"POST /webhooks/github": g},
	}
	if !g.cfg.Enabled() {
		return c, nil
	}
	var err error
	g.client, err = New(g.cfg)
	c.Read, c.Sender, c.Forge = g.events, g.client, g.client
	c.Loops = append(c.Loops, g.Poll)
	return c, err
}
