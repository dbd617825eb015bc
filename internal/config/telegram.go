package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Telegram holds the bot's token, and says who and what is the team's, since anyone can write to a bot.
type Telegram struct {
	Token  string `mapstructure:"token"`
	APIURL string `mapstructure:"api_url"`
	// Members are the accounts of the team, besides those in People.
	Members []string `mapstructure:"members"`
	// TeamGroups are read by the whole team and nobody else, and PrivateGroups by some of it.
	// Any other group has guests.
	TeamGroups    []string `mapstructure:"team_groups"`
	PrivateGroups []string `mapstructure:"private_groups"`
}

var (
	telegramToken   = regexp.MustCompile(`^\d+:[\w.-]+$`)
	telegramAccount = regexp.MustCompile(`^[1-9]\d*$`)
	telegramGroup   = regexp.MustCompile(`^-[1-9]\d*$`)
)

func (t *Telegram) check(p *problems, people []Person) {
	t.Token = strings.TrimSpace(t.Token)
	p.url("telegram.api_url", t.APIURL)
	p.unless(t.Token == "" || telegramToken.MatchString(t.Token), "telegram.token",
		"it must be as @BotFather gives it: a number, a colon and a secret")
	p.unless(t.Token != "" || len(t.Members)+len(t.TeamGroups)+len(t.PrivateGroups) == 0, "telegram.token",
		"it is needed to answer in Telegram")
	const notAccount = "%q is not an account's number. A username will not do, since it can change hands"
	const notGroup = "%q is not a group's id, such as -1001234567890"
	for _, id := range t.Members {
		p.unless(telegramAccount.MatchString(id), "telegram.members", notAccount, id)
	}
	for i, person := range people {
		p.unless(person.Telegram == "" || telegramAccount.MatchString(person.Telegram),
			fmt.Sprintf("people[%d].telegram", i), notAccount, person.Telegram)
	}
	for _, id := range t.TeamGroups {
		p.unless(telegramGroup.MatchString(id), "telegram.team_groups", notGroup, id)
	}
	for _, id := range t.PrivateGroups {
		p.unless(telegramGroup.MatchString(id), "telegram.private_groups", notGroup, id)
		p.unless(!slices.Contains(t.TeamGroups, id), "telegram.private_groups", "%s is in team_groups too", id)
	}
}

// Secrets are the values that no task may see.
func (t Telegram) Secrets() []string { return []string{t.Token} }
