package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"superagent/internal/config"
	"superagent/internal/githubapp"
)

func checkSlack(ctx context.Context, cfg config.Server) []Finding {
	if cfg.Slack.BotToken == "" {
		return nil
	}
	api := slack.New(cfg.Slack.BotToken, slack.OptionAppLevelToken(cfg.Slack.AppToken),
		slack.OptionAPIURL(strings.TrimRight(cmp.Or(cfg.Slack.APIURL, slack.APIURL), "/")+"/"))
	auth, err := api.AuthTestContext(ctx)
	if err != nil {
		return []Finding{outcome("Slack", "", err, "Copy slack.bot_token (xoxb-…) from the app's OAuth & Permissions page.")}
	}
	granted := strings.Split(strings.ReplaceAll(auth.Header.Get("X-OAuth-Scopes"), " ", ""), ",")
	if missing := slices.DeleteFunc(slices.Clone(slackScopes), func(scope string) bool { return slices.Contains(granted, scope) }); len(missing) > 0 {
		err = fmt.Errorf("the app lacks %s", strings.Join(missing, ", "))
	}
	findings := []Finding{outcome("Slack", "signed in, with every scope", err, "Add those scopes under OAuth & Permissions, and reinstall the app.")}
	if id := cfg.Watchdog.Channel; id != "" {
		findings = append(findings, outcome("Watchdog channel", "the app is in "+id, checkChannel(ctx, api, id),
			"Check watchdog.channel, and invite the app to that channel."))
	}
	switch {
	case cfg.Slack.AppToken != "":
		_, _, err = api.StartSocketModeContext(ctx)
		return append(findings, outcome("Slack events", "by Socket Mode", err, "slack.app_token (xapp-…) needs the scope connections:write, and Socket Mode turned on."))
	case cfg.Slack.SigningSecret == "":
		return append(findings, Finding{"Slack events", Failed, "none can come in", "Set slack.app_token for Socket Mode, or slack.signing_secret for the Events API."})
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

func checkGitHub(ctx context.Context, cfg config.Server) []Finding {
	if !cfg.GitHub.Enabled() {
		return nil
	}
	var self string
	client, err := githubapp.New(cfg.GitHub)
	if err == nil {
		self, err = client.Self(ctx)
	}
	findings := []Finding{outcome("GitHub", "signed in as "+self, err, "Check github.token, or app_id and private_key, and github.api_url.")}
	for _, repo := range cfg.GitHub.Repos {
		if err == nil {
			findings = append(findings, outcome(repo, "it can work there", checkRepo(ctx, client, cfg.GitHub, repo, self),
				"Give the token or App this repository, with the permissions in docs/github.md."))
		}
	}
	return findings
}

// checkRepo reads what each permission guards. GitHub has no way to try a write without making one.
func checkRepo(ctx context.Context, client *githubapp.Client, cfg config.GitHub, repo, self string) error {
	api, owner, name := client.API(repo)
	found, _, err := api.Repositories.Get(ctx, owner, name)
	if err != nil {
		return githubapp.Failure("read it", err)
	}
	if cfg.AppID == 0 {
		if writes, err := client.CanWrite(ctx, repo, self); !writes {
			return cmp.Or(err, fmt.Errorf("%s has no write permission", self))
		}
	}
	_, _, issues := api.Issues.ListByRepo(ctx, owner, name, nil)
	_, _, pulls := api.PullRequests.List(ctx, owner, name, nil)
	_, _, checks := api.Checks.ListCheckRunsForRef(ctx, owner, name, found.GetDefaultBranch(), nil)
	_, _, statuses := api.Repositories.GetCombinedStatus(ctx, owner, name, found.GetDefaultBranch(), nil)
	return errors.Join(githubapp.Failure("read issues", issues), githubapp.Failure("read pull requests", pulls),
		githubapp.Failure("read checks", checks), githubapp.Failure("read statuses", statuses))
}
