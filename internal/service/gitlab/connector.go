// Package gitlab is the Forge behind GitLab, hosted or self-managed.
//
// A repo is the last two parts of a project's path. A number is a merge request's own, or an issue's plus
// issuesFrom. Every error is a *service.Error.
package gitlab

import (
	"cmp"

	gitlab "gitlab.com/gitlab-org/api/client-go/v3"

	"superagent/internal/config"
	"superagent/internal/service/forgekit"
	"superagent/internal/store"
	"superagent/webhooks"
)

// Source is that of GitLab's threads.
const Source = "gitlab"

// Connect makes GitLab's connector.
func Connect(in *webhooks.Intake) (_ webhooks.Connector, err error) {
	about := store.Service{Source: Source, Medium: store.Forge, Title: "GitLab"}
	settings := config.Forge(in.Config.GitLab)
	if settings.Token == "" {
		return webhooks.Connector{Service: about}, nil
	}
	settings.URL = cmp.Or(settings.URL, "https://gitlab.com")
	c := &client{}
	if c.Base, err = forgekit.NewBase(about, settings, c); err != nil {
		return webhooks.Connector{}, err
	}
	// c.HTTP has the token and keeps to rate limits. A retry of the library's could post twice.
	c.api, err = gitlab.NewClient("", gitlab.WithBaseURL(c.URL), gitlab.WithHTTPClient(c.HTTP),
		gitlab.WithoutRetries(), gitlab.WithCustomLimiter(unlimited{}))
	if err != nil {
		return webhooks.Connector{}, err
	}
	connector := c.Connector(in, c, forgekit.Hook{Genuine: hasSecret, Read: readHook})
	for _, repo := range c.Repos() {
		connector.Checks = append(connector.Checks, c.accessCheck(repo))
	}
	return connector, nil
}
