package config

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTelegramsSettings(t *testing.T) {
	s, err := Load(write(t, "s.yaml", `
telegram: {token: "1:a", members: [7000000001], team_groups: [-1001234567890]}
people: [{name: ana, telegram: 42}]
policy: {filters: [{source: telegram, mode: ignore}], routers: [-1001234567890]}`), nil)
	require.NoError(t, err)
	assert.Equal(t, Telegram{Token: "1:a", Members: []string{"7000000001"}, TeamGroups: []string{"-1001234567890"}}, s.Telegram)
	assert.Equal(t, "42", s.People[0].Telegram)

	for text, want := range map[string]string{
		"telegram: {members: [42]}":                                         "telegram.token: it is needed",
		"telegram: {token: hunter2}":                                        "telegram.token: it must be",
		"telegram: {token: '1:a', team_groups: [100]}":                      `telegram.team_groups: "100" is not a group's id`,
		"people: [{name: ana, telegram: '@ana'}]":                           "people[0].telegram: \"ana\" is not an account's number",
		"telegram: {token: '1:a', team_groups: [-1], private_groups: [-1]}": "in team_groups too",
	} {
		_, err := Load(write(t, "s.yaml", text), nil)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
