package gitea

import (
	"superagent/internal/store"
	"superagent/webhooks"
)

// Source is that of Gitea's threads.
const Source = "gitea"

// Connect makes Gitea's connector.
func Connect(*webhooks.Intake) (webhooks.Connector, error) {
	return webhooks.Connector{Service: store.Service{Source: Source, Medium: store.Forge, Title: "Gitea"}}, nil
}
