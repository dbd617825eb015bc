package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const minToken = 16

var (
	webhookName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,39}$`)
	placeID     = regexp.MustCompile(`^([CG][A-Z0-9]+|!\S+|oc_\w+|-?\d+)$`)
	channelID   = regexp.MustCompile(`^[CG][A-Z0-9]+$`)
)

func (s *Server) checkSources(p *problems) {
	s.Email.check(p)
	for i, feed := range s.Calendars {
		feed.check(p, i, s.People)
	}
	for i, h := range s.Webhooks {
		key := fmt.Sprintf("webhooks[%d].", i)
		p.unless(webhookName.MatchString(h.Name), key+"name", "it needs up to 40 small letters, digits and dashes")
		p.unless(!slices.ContainsFunc(s.Webhooks[:i], func(other Webhook) bool { return other.Name == h.Name }),
			key+"name", "%q is used twice", h.Name)
		p.unless(len(h.Token) >= minToken, key+"token", "it needs at least %d characters", minToken)
		p.unless(h.Channel == "" || channelID.MatchString(h.Channel), key+"channel",
			"use the channel's id, such as C0123456789")
		p.unless(h.Channel == "" || s.Slack.BotToken != "", key+"channel", "it needs slack.bot_token")
	}
}

// checkRepos keeps each repository's name to one forge, since tasks and machines know it by its last two parts alone.
func (s *Server) checkRepos(p *problems) {
	listedIn := map[string]string{}
	for _, forge := range []struct {
		key   string
		repos []string
	}{{"github.repos", s.GitHub.Repos}, {"gitea.repos", s.Gitea.Repos}, {"gitlab.repos", s.GitLab.Repos}} {
		for _, repo := range forge.repos {
			name, whole := strings.ToLower(ShortRepo(repo)), forge.key+"'s "+strings.ToLower(repo)
			p.unless(listedIn[name] == "" || listedIn[name] == whole, forge.key,
				"%s and %s would both be known as %s", repo, listedIn[name], name)
			listedIn[name] = whole
		}
	}
}

// IsPlaceID tells the id of a channel in any chat from its name.
func IsPlaceID(text string) bool { return placeID.MatchString(text) }

// ShortRepo is the owner/name with which a repository's path ends.
func ShortRepo(path string) string {
	parts := strings.Split(path, "/")
	return strings.Join(parts[max(0, len(parts)-2):], "/")
}

// HasCalendars reports whether meetings can be known, from feeds or from invitations.
func (s Server) HasCalendars() bool { return len(s.Calendars) > 0 || s.Email.Enabled() }

// HomeChat is the source of the channels that the settings name, for the Watchdog and for webhooks.
const HomeChat = "slack"
