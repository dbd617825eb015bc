// Package feishu connects to Feishu and Lark, over the long connection.
//
// Of their library it imports only core. The library's own socket client, ws, imports every service that Feishu
// has, which is 750,000 lines, so socket.go and frame.go speak that protocol here.
package feishu

import (
	"context"
	"errors"
	"fmt"

	lru "github.com/hashicorp/golang-lru/v2"

	"superagent/internal/store"
	"superagent/webhooks"
)

// Source is that of Feishu's threads.
const Source = "feishu"

// Connect makes Feishu's connector.
func Connect(in *webhooks.Intake) (webhooks.Connector, error) {
	connector := webhooks.Connector{Service: store.Service{Source: Source, Medium: store.Chat, Title: "Feishu"}}
	if in.Config.Feishu.AppID == "" {
		return connector, nil
	}
	c := newClient(in.Config.Feishu)
	names, _ := lru.New[string, string](maxNames) // it refuses only a size of zero
	r := &receiver{in: in, client: c, names: names}
	r.socket = &socket{client: c, log: in.Log, handle: r.receive}
	connector.Sender, connector.Read, connector.Ready = c, r.events, r.ready
	connector.Loops = []func(context.Context){r.socket.listen, r.watch, r.survey}
	connector.Checks = []webhooks.Check{
		{
			Subject: "Feishu's app", Run: c.checkApp,
			Advice: "Check feishu.app_id and app_secret, and for Lark api_url. " +
				"Publish the app with a bot and the scope tenant:tenant:readonly.",
		},
		{
			Subject: "Feishu's groups", Run: c.checkGroups,
			Advice: "Publish the app with the scopes im:chat:readonly, im:message and im:message.group_msg.",
		},
	}
	return connector, nil
}

func (r *receiver) ready() error {
	if r.socket.connection.Load() == 0 {
		return errors.New("the long connection to Feishu is not open")
	}
	return nil
}

// checkApp opens no connection, which would take events away from the server.
func (c *client) checkApp(ctx context.Context) (string, error) {
	me, err := c.self(ctx)
	if err != nil {
		return "", err
	}
	_, err = c.endpoint(ctx)
	return fmt.Sprintf("%s, in %s", me.name, me.tenantName), err
}

func (c *client) checkGroups(ctx context.Context) (string, error) {
	groups, err := c.groups(ctx)
	if len(groups) == 0 {
		return "the bot is in no group yet", err
	}
	_, err = c.history(ctx, "chat", groups[0].ID, store.Now())
	return fmt.Sprintf("the bot is in %d, and can read history", len(groups)), err
}
