package discord

import (
	"superagent/internal/store"
	"superagent/webhooks"
)

// Source is that of Discord's threads.
const Source = "discord"

// Connect makes Discord's connector.
func Connect(*webhooks.Intake) (webhooks.Connector, error) {
	return webhooks.Connector{Service: store.Service{Source: Source, Medium: store.Chat, Title: "Discord"}}, nil
}
