package config

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDiscordsSettings(t *testing.T) {
	s, err := Load(write(t, "s.yaml", "discord: {token: Bot abc, members: [1234567890123456789]}"), nil)
	require.NoError(t, err)
	assert.Equal(t, Discord{Token: "abc", Members: []string{"1234567890123456789"}}, s.Discord)

	for text, want := range map[string]string{
		"discord: {members: [1234567890123456789]}":                                                          "discord.token: it is needed",
		"discord: {token: a, team_channels: [general]}":                                                      `discord.team_channels: "general" is not an id`,
		"people: [{name: ana, discord: ana_dev}]":                                                            `people[0].discord: "ana_dev" is not an id`,
		"discord: {token: a, team_channels: [1234567890123456789], private_channels: [1234567890123456789]}": "in team_channels too",
	} {
		_, err := Load(write(t, "s.yaml", text), nil)
		assert.ErrorContains(t, err, want)
	}
}
