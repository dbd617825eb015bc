package config

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASecretForAnAPINeedsItsHostsAndItsHeader(t *testing.T) {
	check := func(s Secret) error {
		var p problems
		s.Name, s.Value = "API", "a value"
		(&Machine{Secrets: []Secret{s}}).checkSecrets(&p, "")
		return errors.Join(p...)
	}
	hosts := []string{"api.example.com", "localhost:8080"}
	for _, header := range []string{"X-Api-Key", "Authorization: Bearer"} {
		assert.NoError(t, check(Secret{Hosts: hosts, Header: header}))
	}
	for _, header := range []string{"", "Host", "Content-Length: 1", "Authorization: Bearer abc", "X Key"} {
		assert.ErrorContains(t, check(Secret{Hosts: hosts, Header: header}), "secrets[0].header", header)
	}
	for _, hosts := range [][]string{nil, {"*.example.com"}, {"https://api.example.com"}} {
		assert.ErrorContains(t, check(Secret{Hosts: hosts, Header: "Key"}), "secrets[0].hosts", hosts)
	}
	assert.ErrorContains(t, check(Secret{Hosts: hosts, Header: "Key", Programs: []string{"gh"}}), "choose one")
}
