package gitlab

import (
	"superagent/internal/store"
	"superagent/webhooks"
)

// Source is that of GitLab's threads.
const Source = "gitlab"

// Connect makes GitLab's connector.
func Connect(*webhooks.Intake) (webhooks.Connector, error) {
	return webhooks.Connector{Service: store.Service{Source: Source, Medium: store.Forge, Title: "GitLab"}}, nil
}
