package feishu

import (
	"superagent/internal/store"
	"superagent/webhooks"
)

// Source is that of Feishu's threads.
const Source = "feishu"

// Connect makes Feishu's connector.
func Connect(*webhooks.Intake) (webhooks.Connector, error) {
	return webhooks.Connector{Service: store.Service{Source: Source, Medium: store.Chat, Title: "Feishu"}}, nil
}
