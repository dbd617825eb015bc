// Package telegram is the agent's bot in Telegram. It polls, so it needs no public address.
package telegram

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-telegram/bot"

	"superagent/internal/config"
	"superagent/internal/store"
	"superagent/webhooks"
)

// Source is that of Telegram's threads.
const Source = "telegram"

// Connect makes Telegram's connector.
func Connect(in *webhooks.Intake) (webhooks.Connector, error) {
	connector := webhooks.Connector{Service: store.Service{Source: Source, Medium: store.Chat, Title: "Telegram"}}
	if in.Config.Telegram.Token == "" {
		return connector, nil
	}
	c, err := newClient(in)
	if err != nil {
		return connector, err
	}
	p := &poller{client: c, name: store.NewID("poller_")}
	connector.Sender, connector.Read = c, c.events
	connector.Loops, connector.Ready = []func(context.Context){p.listen, c.survey}, p.ready
	connector.Checks = []webhooks.Check{
		{Subject: "Telegram's bot", Run: c.checkBot, Advice: "Give the agent a bot of its own, from @BotFather."},
		{Subject: "Telegram's team", Run: c.checkTeam, Advice: "List the accounts, and add the bot to each group."},
	}
	return connector, nil
}

func (c *client) checkBot(ctx context.Context) (string, error) {
	self, err := c.self(ctx)
	if err != nil {
		return "", err
	}
	hook, err := c.api.GetWebhookInfo(ctx)
	if err != nil {
		return "", c.failure(err)
	}
	if hook.URL != "" {
		return "", errors.New("the bot has a webhook, so it cannot be polled")
	}
	if !self.CanReadAllGroupMessages {
		return "signed in as @" + self.Username + ", in privacy mode: in a group it must be an admin to hear all", nil
	}
	return "signed in as @" + self.Username, nil
}

func (c *client) checkTeam(ctx context.Context) (string, error) {
	named := slices.ContainsFunc(c.in.Config.People, func(p config.Person) bool { return p.Telegram != "" })
	if !named && len(c.cfg.Members) == 0 {
		return "", errors.New("no Telegram account is in people or telegram.members, so the agent obeys nobody")
	}
	for _, id := range c.listed() {
		group, err := c.api.GetChat(ctx, &bot.GetChatParams{ChatID: id})
		if err != nil {
			return "", fmt.Errorf("group %s: %w", id, c.failure(err))
		}
		if group.Username != "" {
			return "", fmt.Errorf("group %s is public, so it counts as having guests", id)
		}
		if group.LinkedChatID != 0 {
			return "", fmt.Errorf("group %s holds a channel's comments, so that channel's readers can read it", id)
		}
	}
	return fmt.Sprintf("the bot is in all %d listed groups", len(c.listed())), nil
}
