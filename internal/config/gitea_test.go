package config

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGiteaSettingsNameEveryMistake(t *testing.T) {
	var p problems
	Gitea{}.check(&p)
	Gitea{URL: "https://example.com/git/", Token: "secret", Repos: []string{"acme/shop"}}.check(&p)
	require.Empty(t, p)

	for want, settings := range map[string]Gitea{
		"gitea.url: it is needed":      {Token: "secret"},
		"gitea.url: it must start":     {URL: "example.com"},
		"gitea.url: give the site's":   {URL: "https://example.com/api/v1"},
		"with no password":             {URL: "https://ana:secret@example.com"},
		"gitea.token: it is needed":    {WebhookSecret: "secret"},
		"gitea.repos: list":            {Token: "secret"},
		`"a/b/c" is not owner/name`:    {Repos: []string{"a/b/c"}},
		"gitea.poll: write it with a ": {Poll: 30},
	} {
		p = nil
		settings.check(&p)
		require.ErrorContains(t, errors.Join(p...), want)
		assert.NotContains(t, errors.Join(p...).Error(), "secret")
	}
}
