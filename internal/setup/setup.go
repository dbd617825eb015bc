// Package setup holds what a new instance starts from, and checks one that is set up.
package setup

import (
	"cmp"
	_ "embed" // for the settings file
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"
)

// Settings is a commented settings file that changes no default.
//
//go:embed superagent.yaml
var Settings string

var slackScopes = []string{
	"app_mentions:read", "channels:history", "channels:read",
	"groups:history", "groups:read", "im:history", "mpim:history",
	"chat:write", "im:write", "reactions:write", "users:read", "files:read", "files:write",
}

// object is JSON that is only ever written.
type object = map[string]any

// SlackManifest describes the Slack app. With no public address it uses Socket Mode.
func SlackManifest(publicURL string) string {
	events := object{
		"bot_events": []string{"app_mention", "message.channels", "message.groups", "message.im", "message.mpim"},
	}
	interactivity := object{"is_enabled": true}
	if publicURL != "" {
		events["request_url"], interactivity["request_url"] = hook(publicURL, "slack"), hook(publicURL, "slack")
	}
	return indent(object{
		"display_information": object{"name": "superagent"},
		"features": object{
			"bot_user": object{"display_name": "superagent"},
			"app_home": object{"messages_tab_enabled": true, "messages_tab_read_only_enabled": false},
		},
		"oauth_config": object{"scopes": object{"bot": slackScopes}},
		"settings": object{
			"event_subscriptions": events, "interactivity": interactivity, "socket_mode_enabled": publicURL == "",
		},
	})
}

var (
	gitHubPermissions = map[string]string{
		"contents": "write", "pull_requests": "write",
		"issues": "write", "metadata": "read", "checks": "read", "statuses": "read", "actions": "read",
	}
	gitHubEvents = []string{
		"issues", "issue_comment", "pull_request", "pull_request_review",
		"pull_request_review_comment", "check_run", "check_suite", "workflow_run", "status",
	}
)

// homepage is needed by GitHub's form, and used for nothing.
func homepage(publicURL string) string { return cmp.Or(publicURL, "http://localhost:8080") }

// GitHubManifest describes the GitHub App. With no public address it has no webhook, and the server polls.
func GitHubManifest(publicURL string) string {
	manifest := object{
		"name": "superagent", "url": homepage(publicURL), "public": false, "default_permissions": gitHubPermissions,
	}
	if publicURL != "" {
		manifest["hook_attributes"], manifest["default_events"] = object{"url": hook(publicURL, "github")}, gitHubEvents
	}
	return indent(manifest)
}

// GitHubLink opens GitHub's form for a new App, filled in as the manifest says. The App is private, so only
// its owner can install it: an organisation, or with none whoever follows the link.
func GitHubLink(publicURL, organisation string) string {
	form := url.Values{
		"name": {"superagent"}, "url": {homepage(publicURL)},
		"public": {"false"}, "webhook_active": {strconv.FormatBool(publicURL != "")},
	}
	for permission, level := range gitHubPermissions {
		form.Set(permission, level)
	}
	if publicURL != "" {
		form["webhook_url"], form["events[]"] = []string{hook(publicURL, "github")}, gitHubEvents
	}
	owner := ""
	if organisation != "" {
		owner = "/organizations/" + organisation
	}
	return "https://github.com" + owner + "/settings/apps/new?" + form.Encode()
}

// NextSteps says how to make the apps, once the settings file and the Slack manifest are written.
func NextSteps(publicURL, settingsFile, slackManifest string) string {
	var slackEvents, gitHubHook string
	if publicURL != "" {
		slackEvents = "\n        Start the server first, since Slack tries " + hook(publicURL, "slack") + "." +
			"\n        Events are refused until slack.signing_secret is set."
		gitHubHook = "\n        Give it a webhook secret, and set github.webhook_secret to the same."
	}
	return fmt.Sprintf(`Slack:  at https://api.slack.com/apps, create an app from %s and install it.%s

GitHub: make a token, or an App. Only the account that owns an App can install it.
        For an organisation's repositories, put its name in place of YOUR-ORG:
        %s
        For your own repositories:
        %s
        Choose a name that is free on GitHub. People ask for work or a review by writing it after @.%s

Put their credentials in %s, and check them with: superagent doctor
`, slackManifest, slackEvents, GitHubLink(publicURL, "YOUR-ORG"), GitHubLink(publicURL, ""), gitHubHook, settingsFile)
}

func hook(publicURL, source string) string {
	return strings.TrimRight(publicURL, "/") + "/webhooks/" + source
}

func indent(manifest object) string {
	text, _ := json.MarshalIndent(manifest, "", "  ") // strings and booleans always encode
	return string(text) + "\n"
}
