package config

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGitLabTakesSubgroupsAndNeedsNoAddress(t *testing.T) {
	var p problems
	GitLab{}.check(&p)
	GitLab{Token: "secret", Repos: []string{"acme/shop", "acme/web/kiosk.js"}}.check(&p)
	require.Empty(t, p)

	for _, path := range []string{"shop", "acme/../shop", "acme/shop/", "https://gitlab.com/acme/shop"} {
		p = nil
		GitLab{Token: "secret", Repos: []string{path}}.check(&p)
		assert.ErrorContains(t, errors.Join(p...), "gitlab.repos:", path)
	}
}
