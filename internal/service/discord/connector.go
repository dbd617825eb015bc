// Package discord is the agent's bot in Discord. It hears through the gateway, so it needs no public address.
package discord

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/disgoorg/disgo/discord"
	"github.com/disgoorg/disgo/rest"

	"superagent/internal/config"
	"superagent/internal/store"
	"superagent/webhooks"
)

// Source is that of Discord's threads.
const Source = "discord"

// Connect makes Discord's connector.
func Connect(in *webhooks.Intake) (webhooks.Connector, error) {
	connector := webhooks.Connector{Service: store.Service{Source: Source, Medium: store.Chat, Title: "Discord"}}
	if in.Config.Discord.Token == "" {
		return connector, nil
	}
	c := newClient(in)
	l := &listener{client: c}
	connector.Sender, connector.Read = c, c.events
	connector.Loops, connector.Ready = []func(context.Context){l.listen}, l.ready
	connector.Checks = []webhooks.Check{
		{Subject: "Discord's bot", Run: c.checkBot, Advice: "See the page Bot in Discord's Developer Portal."},
		{Subject: "Discord's team", Run: c.checkTeam, Advice: "List the accounts, and let the bot view each channel."},
	}
	return connector, nil
}

func (c *client) checkBot(ctx context.Context) (string, error) {
	var app struct {
		Name  string
		Flags discord.ApplicationFlags
	}
	if err := c.get(ctx, &app, rest.GetCurrentApplication); err != nil {
		return "", err
	}
	const content = discord.ApplicationFlagGatewayMessageContent | discord.ApplicationFlagGatewayMessageContentLimited
	if app.Flags&content == 0 {
		return "", errors.New("the Message Content intent is off")
	}
	return "signed in as " + app.Name, nil
}

func (c *client) checkTeam(ctx context.Context) (string, error) {
	named := slices.ContainsFunc(c.in.Config.People, func(p config.Person) bool { return p.Discord != "" })
	if !named && len(c.cfg.Members) == 0 {
		return "", errors.New("no Discord account is in people or discord.members, so the agent obeys nobody")
	}
	for _, id := range c.listed() {
		if _, err := c.channel(ctx, id); err != nil {
			return "", fmt.Errorf("channel %s: %w", id, err)
		}
	}
	return fmt.Sprintf("the bot sees all %d listed channels", len(c.listed())), nil
}
