package config

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMatrixSettingsNameEveryMistake(t *testing.T) {
	var p problems
	new(Matrix).check(&p, nil)
	good := Matrix{URL: "https://matrix.example.org", User: "@agent:example.org", Token: "secret"}
	good.check(&p, []Person{{Name: "ana", Matrix: "@ana:example.org"}})
	good.Members, good.TeamRooms = []string{"@ben:example.org:8448", "example.org"}, []string{"!abc:example.org", "!abc"}
	good.check(&p, nil)
	require.Empty(t, p)

	bad := Matrix{User: "agent", Members: []string{"@ben", "*"}, TeamRooms: []string{"#general:example.org"}}
	bad.check(&p, []Person{{Name: "ana", Matrix: "@ana"}})
	for _, words := range []string{
		"matrix.url:", "matrix.user:", "matrix.token:", `matrix.members: "@ben"`, `matrix.members: "*"`,
		"matrix.team_rooms:", "ana's matrix",
	} {
		assert.ErrorContains(t, errors.Join(p...), words)
	}

	p, good.Members = nil, nil
	good.check(&p, []Person{{Name: "ana"}})
	assert.ErrorContains(t, errors.Join(p...), "nobody could talk to the agent")
}
