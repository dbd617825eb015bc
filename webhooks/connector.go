package webhooks

import (
	"context"
	"net/http"
	"time"

	"superagent/internal/channel"
	"superagent/internal/config"
	"superagent/internal/store"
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

// every runs step at once and then at an interval, until ctx ends.
func (w Wiring) every(ctx context.Context, interval time.Duration, what string, step func() error) {
	for tick := time.Tick(interval); ; {
		if err := step(); err != nil && ctx.Err() == nil {
			w.log.Warn("could not "+what, "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
	}
}

// forward sends a post to one person, for a source that has nowhere to say it.
func (w Wiring) forward(ctx context.Context, person string, m channel.Message) (string, error) {
	return "", storeFailure(w.store.Do(ctx, func(tx *store.Tx) { w.rules.Forward(tx, person, m) }))
}

// storeFailure is a Sender's error for a failure of the store.
func storeFailure(err error) error {
	if err == nil {
		return nil
	}
	return &channel.Error{Err: err}
}
