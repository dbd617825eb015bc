package workers

import (
	"net/http"

	"superagent/internal/channel"
	"superagent/webhooks"
)

// connectors are the sources that wire themselves in, by name.
type connectors map[string]webhooks.Connector

func (s *Server) connect() (connectors, error) {
	return webhooks.Connect(webhooks.Wiring{Intake: webhooks.NewIntake(s.store, s.rules(), s.log), Settings: s.cfg, Chat: s.slack})
}

func (all connectors) senders() map[string]channel.Sender {
	senders := map[string]channel.Sender{}
	for source, c := range all {
		if c.Sender != nil {
			senders[source] = c.Sender
		}
	}
	return senders
}

func (all connectors) listen(s *Server, mux *http.ServeMux) {
	for _, c := range all {
		for pattern, handler := range c.Routes {
			mux.Handle(pattern, handler)
		}
		for _, loop := range c.Loops {
			s.run(loop)
		}
	}
}
