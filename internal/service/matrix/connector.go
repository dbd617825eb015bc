package matrix

import (
	"superagent/internal/store"
	"superagent/webhooks"
)

// Source is that of Matrix's threads.
const Source = "matrix"

// Connect makes Matrix's connector.
func Connect(*webhooks.Intake) (webhooks.Connector, error) {
	return webhooks.Connector{Service: store.Service{Source: Source, Medium: store.Chat, Title: "Matrix"}}, nil
}
