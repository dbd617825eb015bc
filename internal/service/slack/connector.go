package slack

import (
	"context"
	"errors"
	"net/http"

	"superagent/internal/store"
	"superagent/webhooks"
)

// Source is that of Slack's threads.
const Source = "slack"

// Connect makes Slack's connector. With no signing secret it refuses every HTTP request but the URL challenge.
func Connect(in *webhooks.Intake) (webhooks.Connector, error) {
	cfg := in.Config.Slack
	s := &receiver{in: in, client: New(cfg, in.Log), secret: cfg.SigningSecret}
	c := webhooks.Connector{
		Service: store.Service{Source: Source, Medium: store.Chat, Title: "Slack"},
		Routes:  map[string]http.Handler{"POST /webhooks/slack": s},
		Read:    s.events,
	}
	socket := cfg.AppToken != ""
	if socket {
		c.Loops, c.Ready = append(c.Loops, s.Listen), s.ready
	}
	if cfg.BotToken != "" {
		c.Sender = s.client
		c.Loops = append(c.Loops, func(ctx context.Context) {
			s.Watch(ctx, socket, in.Config.Watchdog.Interval)
		}, s.survey)
	}
	return c, nil
}

func (s *receiver) ready() error {
	if !s.client.Connected() {
		return errors.New("the Slack socket is not connected")
	}
	return nil
}
