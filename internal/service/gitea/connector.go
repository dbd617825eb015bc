// Package gitea is the Forge behind Gitea and Forgejo.
//
// A repo is always "owner/name", and every error is a *service.Error.
package gitea

import (
	"superagent/internal/config"
	"superagent/internal/service/forgekit"
	"superagent/internal/store"
	"superagent/webhooks"
)

// Source is that of Gitea's threads.
const Source = "gitea"

// Connect makes Gitea's connector.
func Connect(in *webhooks.Intake) (_ webhooks.Connector, err error) {
	about := store.Service{Source: Source, Medium: store.Forge, Title: "Gitea"}
	if in.Config.Gitea.Token == "" {
		return webhooks.Connector{Service: about}, nil
	}
	c := &client{}
	if c.Base, err = forgekit.NewBase(about, config.Forge(in.Config.Gitea), c); err != nil {
		return webhooks.Connector{}, err
	}
	connector := c.Connector(in, c, forgekit.Hook{Genuine: signed, Read: readHook})
	for _, repo := range c.Repos() {
		connector.Checks = append(connector.Checks, c.accessCheck(repo))
	}
	return connector, nil
}
