package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Discord holds the bot's token, and says who and what is the team's, since anyone may be in a server.
type Discord struct {
	Token  string `mapstructure:"token"`
	APIURL string `mapstructure:"api_url"`
	// Members are the accounts of the team, besides those in People.
	Members []string `mapstructure:"members"`
	// TeamChannels are read by the whole team and nobody else, and PrivateChannels by some of it.
	// Any other channel has guests.
	TeamChannels    []string `mapstructure:"team_channels"`
	PrivateChannels []string `mapstructure:"private_channels"`
}

var discordID = regexp.MustCompile(`^\d{17,20}$`)

func (d *Discord) check(p *problems, people []Person) {
	d.Token = strings.TrimPrefix(strings.TrimSpace(d.Token), "Bot ")
	p.url("discord.api_url", d.APIURL)
	p.unless(d.Token != "" || len(d.Members)+len(d.TeamChannels)+len(d.PrivateChannels) == 0, "discord.token",
		"it is needed to answer in Discord")
	ids := func(key string, values ...string) {
		for _, id := range values {
			p.unless(discordID.MatchString(id), key,
				"%q is not an id of 17 to 20 digits, as Developer Mode shows", id)
		}
	}
	ids("discord.members", d.Members...)
	ids("discord.team_channels", d.TeamChannels...)
	ids("discord.private_channels", d.PrivateChannels...)
	for _, id := range d.PrivateChannels {
		p.unless(!slices.Contains(d.TeamChannels, id), "discord.private_channels", "%s is in team_channels too", id)
	}
	for i, person := range people {
		if person.Discord != "" {
			ids(fmt.Sprintf("people[%d].discord", i), person.Discord)
		}
	}
}

// Secrets are the values that no task may see.
func (d Discord) Secrets() []string { return []string{d.Token} }
