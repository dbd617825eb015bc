package config

import (
	"regexp"
	"slices"
	"strings"
)

// Matrix holds the settings of that service.
type Matrix struct {
	// URL is the homeserver's, User is the agent's account there, and Token is that account's.
	URL   string `mapstructure:"url"`
	User  string `mapstructure:"user"`
	Token string `mapstructure:"token"`
	// Members are the team, besides those in people: accounts, and servers all of whose accounts are.
	Members []string `mapstructure:"members"`
	// TeamRooms are the ids of the rooms that the whole team may read.
	TeamRooms []string `mapstructure:"team_rooms"`
}

const matrixServerName = `([A-Za-z0-9][A-Za-z0-9.-]*|\[[0-9A-Fa-f:.]+\])(:\d{1,5})?`

var (
	matrixAccount = regexp.MustCompile(`^@[^\s:]+:` + matrixServerName + `$`)
	matrixServer  = regexp.MustCompile(`^` + matrixServerName + `$`)
)

func (m *Matrix) check(p *problems, people []Person) {
	for _, person := range people {
		p.unless(person.Matrix == "" || matrixAccount.MatchString(person.Matrix), "people",
			"%s's matrix, %q, is not a whole id such as @ana:example.org", person.Name, person.Matrix)
	}
	if m.URL+m.User+m.Token == "" && len(m.Members)+len(m.TeamRooms) == 0 {
		return
	}
	p.url("matrix.url", m.URL)
	p.unless(m.URL != "", "matrix.url", "the homeserver's address is needed, such as https://matrix.example.org")
	p.unless(matrixAccount.MatchString(m.User), "matrix.user",
		"%q is not a whole id such as @agent:example.org", m.User)
	p.unless(m.Token != "", "matrix.token", "the access token of matrix.user is needed")
	for _, member := range m.Members {
		p.unless(matrixAccount.MatchString(member) || matrixServer.MatchString(member), "matrix.members",
			"%q is neither an account such as @ana:example.org nor a server such as example.org", member)
	}
	p.unless(len(m.Members) > 0 || slices.ContainsFunc(people, func(person Person) bool { return person.Matrix != "" }),
		"matrix.members", "nobody could talk to the agent: list the team here, or give people their matrix ids")
	for _, room := range m.TeamRooms {
		p.unless(strings.HasPrefix(room, "!"), "matrix.team_rooms",
			"%q is not a room's id, which starts with ! and needs quotes in YAML", room)
	}
}

// Secrets are the values that no task may see.
func (m Matrix) Secrets() []string { return []string{m.Token} }
