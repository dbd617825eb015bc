package setup

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"superagent/internal/config"
)

func checkSlack(ctx context.Context, cfg config.Server) []Finding {
	if cfg.Slack.BotToken == "" {
		return nil
	}
	api := slack.New(cfg.Slack.BotToken, slack.OptionAppLevelToken(cfg.Slack.AppToken),
		slack.OptionAPIURL(strings.TrimRight(cmp.Or(cfg.Slack.APIURL, slack.APIURL), "/")+"/"))
	auth, err := api.AuthTestContext(ctx)
	if err != nil {
		return []Finding{
			outcome("Slack", "", err, "Copy slack.bot_token (xoxb-…) from the app's OAuth & Permissions page."),
		}
	}
	granted := strings.Split(strings.ReplaceAll(auth.Header.Get("X-OAuth-Scopes"), " ", ""), ",")
	missing := slices.DeleteFunc(slices.Clone(slackScopes), func(scope string) bool {
		return slices.Contains(granted, scope)
	})
	if len(missing) > 0 {
		err = fmt.Errorf("the app lacks %s", strings.Join(missing, ", "))
	}
	findings := []Finding{
		outcome("Slack", "signed in, with every scope",
			err, "Add those scopes under OAuth & Permissions, and reinstall the app."),
	}
	if id := cfg.Watchdog.Channel; id != "" {
		findings = append(findings, outcome("Watchdog channel", "the app is in "+id, checkChannel(ctx, api, id),
			"Check watchdog.channel, and invite the app to that channel."))
	}
	switch {
	case cfg.Slack.AppToken != "":
		_, _, err = api.StartSocketModeContext(ctx)
		return append(findings, outcome("Slack events", "by Socket Mode", err,
			"slack.app_token (xapp-…) needs the scope connections:write, and Socket Mode turned on."))
	case cfg.Slack.SigningSecret == "":
		return append(findings, Finding{
			"Slack events", Failed, "none can come in",
			"Set slack.app_token for Socket Mode, or slack.signing_secret for the Events API.",
		})
	}
	return append(findings, outcome("Slack events", "by the Events API, if Slack can reach /webhooks/slack", nil, ""))
}

// checkChannel reads what posting needs besides a scope. Slack has no way to try a post without making one.
func checkChannel(ctx context.Context, api *slack.Client, id string) error {
	switch found, err := api.GetConversationInfoContext(ctx, &slack.GetConversationInfoInput{ChannelID: id}); {
	case err != nil:
		return fmt.Errorf("the app cannot see %s: %w", id, err)
	case found.IsArchived:
		return fmt.Errorf("%s is archived", id)
	case !found.IsMember:
		return fmt.Errorf("the app is not in %s", id)
	}
	return nil
}
