package webhooks

import (
	"context"
	"net/http"

	"superagent/internal/channel"
	"superagent/internal/config"
)

// Connector ties one source to the server. It may leave out any part.
type Connector struct {
	// Routes are served, by their patterns, and Loops run until their context ends, wherever events are taken in.
	Routes map[string]http.Handler
	Loops  []func(context.Context)
	// Sender takes what the agent says in the source's threads.
	Sender channel.Sender
}

// connectors are keyed by source. Each file adds its own.
var connectors = map[string]func(Wiring) (Connector, error){}

// Wiring is what a connector is made from.
type Wiring struct {
	*Intake
	Settings config.Server
	// Chat posts to Slack.
	Chat channel.Sender
}

// Connect makes every connector. It uses no network.
func Connect(w Wiring) (map[string]Connector, error) {
	made := map[string]Connector{}
	for source, connect := range connectors {
		c, err := connect(w)
		if err != nil {
			return nil, err
		}
		made[source] = c
	}
	return made, nil
}
