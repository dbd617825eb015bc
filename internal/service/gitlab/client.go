package gitlab

import (
	"context"
	"errors"
	"strings"
	"time"

	gitlab "gitlab.com/gitlab-org/api/client-go/v3"

	"superagent/internal/service/forgekit"
	"superagent/webhooks"
)

const (
	pageSize = 100
	// diffPageSize is the most that GitLab gives of a merge request's files. Some versions fail when asked for more.
	diffPageSize = 30
	maxItems     = 3000
)

// client is safe for concurrent use.
type client struct {
	*forgekit.Base
	api *gitlab.Client
}

// unlimited replaces the library's limiter, which it swaps without a lock while other requests run.
type unlimited struct{}

func (unlimited) Wait(context.Context) error { return nil }

// option is the library's name for something that is added to a request: here its context.
type option = gitlab.RequestOptionFunc

// all gathers a list, up to maxItems.
func all[T any](
	ctx context.Context, what string, list func(gitlab.ListOptions, option) ([]T, *gitlab.Response, error),
) (items []T, _ error) {
	for page := int64(1); page != 0 && len(items) < maxItems && page <= maxItems/diffPageSize; {
		more, resp, err := list(gitlab.ListOptions{Page: page, PerPage: pageSize}, gitlab.WithContext(ctx))
		if err != nil {
			return nil, forgekit.Failure(what, err)
		}
		items, page = append(items, more...), resp.NextPage
	}
	return items, nil
}

// value reads a field that GitLab may leave out.
func value[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}

// changedAt is zero for a post that is as it was made. GitLab may touch one in the moment after it saves it.
func changedAt(created, updated *time.Time) time.Time {
	if value(updated).Sub(value(created)) < time.Second {
		return time.Time{}
	}
	return *updated
}

func (c *client) WhoAmI(ctx context.Context) (string, error) {
	user, _, err := c.api.Users.CurrentUser(gitlab.WithContext(ctx))
	return value(user).Username, forgekit.Failure("identify the token's account", err)
}

// LookUp counts a developer or more as a writer, whether the role is the project's own or a group's.
func (c *client) LookUp(ctx context.Context, repo, login string) (forgekit.Account, error) {
	what, with := "read the role of "+login, gitlab.WithContext(ctx)
	if login == "" { // it would list everyone
		return forgekit.Account{}, nil
	}
	users, _, err := c.api.Users.ListUsers(&gitlab.ListUsersOptions{Username: &login}, with)
	if len(users) == 0 || !strings.EqualFold(users[0].Username, login) {
		return forgekit.Account{}, forgekit.Failure(what, err)
	}
	user, _, err := c.api.Users.GetUser(users[0].ID, nil, with) // a list does not say who is a bot
	if err != nil {
		return forgekit.Account{}, forgekit.Failure(what, err)
	}
	member, _, err := c.api.ProjectMembers.GetInheritedProjectMember(c.Path(repo), user.ID, with)
	if forgekit.Missing(err) {
		err = nil
	}
	writes := value(member).AccessLevel >= gitlab.DeveloperPermissions && member.State == "active"
	return forgekit.Account{Writes: writes, Bot: user.Bot}, forgekit.Failure(what, err)
}

func (c *client) accessCheck(repo string) webhooks.Check {
	return webhooks.Check{
		Subject: "GitLab's " + c.Path(repo), Advice: "Give the token's account the role Developer there.",
		Run: func(ctx context.Context) (string, error) {
			self, err := c.Self(ctx)
			if err != nil {
				return "", err
			}
			account, err := c.LookUp(ctx, repo, self)
			if err == nil && !account.Writes {
				err = errors.New("there is no such project, or the account may not push to it")
			}
			return "may push; tasks know it as " + repo, err
		},
	}
}
