package gitea

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"code.gitea.io/sdk/gitea"

	"superagent/internal/service/forgekit"
	"superagent/webhooks"
)

const (
	// pageSize is the most that Gitea gives, unless its operator has changed that.
	pageSize = 50
	maxItems = 3000
	// actionsLogin ends the name under which a workflow writes.
	actionsLogin = "-actions"
)

var loginPattern = regexp.MustCompile(`^\w[\w.-]*$`)

// client is safe for concurrent use.
type client struct{ *forgekit.Base }

// api returns the library's client, which holds its context, and the two parts of a repository's name.
func (c *client) api(ctx context.Context, repo string) (api *gitea.Client, owner, name string) {
	// With no version to check, which Forgejo's would mislead, this makes no request and cannot fail.
	api, _ = gitea.NewClient(c.URL, gitea.SetHTTPClient(c.HTTP), gitea.SetContext(ctx), gitea.SetGiteaVersion(""))
	owner, name, _ = strings.Cut(repo, "/")
	return api, owner, name
}

// all gathers a list. Not every list links to its next page, and a short page need not be the last.
func all[T any](what string, list func(gitea.ListOptions) ([]T, *gitea.Response, error)) (items []T, _ error) {
	for page := 1; len(items) < maxItems; page++ {
		more, resp, err := list(gitea.ListOptions{Page: page, PageSize: pageSize})
		if err != nil {
			return nil, forgekit.Failure(what, err)
		}
		items = append(items, more...)
		total, err := strconv.Atoi(resp.Header.Get("X-Total-Count"))
		if len(more) == 0 || err == nil && len(items) >= total {
			break
		}
	}
	return items, nil
}

// login has a mark, which no account's can have, for a workflow and for the author of an imported post.
// Gitea puts such a post in the name of whoever imported it.
func login(u *gitea.User, original string) string {
	switch {
	case original != "":
		return original + " (imported)"
	case u == nil:
		return "Ghost"
	case u.ID < 0 && strings.HasSuffix(u.UserName, actionsLogin):
		return u.UserName + "[bot]"
	}
	return u.UserName
}

func (c *client) WhoAmI(ctx context.Context) (string, error) {
	api, _, _ := c.api(ctx, "")
	user, _, err := api.GetMyUserInfo()
	return login(user, ""), forgekit.Failure("identify the token's account", err)
}

// LookUp needs the agent's account to administer the repository: Gitea tells nobody else what others may do.
func (c *client) LookUp(ctx context.Context, repo, account string) (forgekit.Account, error) {
	if !loginPattern.MatchString(account) {
		return forgekit.Account{Bot: strings.HasSuffix(account, "[bot]")}, nil
	}
	api, owner, name := c.api(ctx, repo)
	found, _, err := api.CollaboratorPermission(owner, name, account)
	if forgekit.Missing(err) {
		return forgekit.Account{}, nil
	}
	if err != nil || found == nil {
		return forgekit.Account{}, forgekit.Failure("read the permission of "+account, err)
	}
	if writes(string(found.Permission)) {
		return forgekit.Account{Writes: true}, nil
	}
	member, err := c.inWritingTeam(ctx, repo, account)
	return forgekit.Account{Writes: member}, forgekit.Failure("read the teams of "+repo, err)
}

func writes(mode string) bool { return slices.Contains([]string{"write", "admin", "owner"}, mode) }

// inWritingTeam covers a team that may write code and not everything else, which a permission does not show.
func (c *client) inWritingTeam(ctx context.Context, repo, account string) (bool, error) {
	// A person's repository has no teams, and an organisation shows a team only to its members and owners.
	hidden := func(err error) bool {
		return slices.Contains([]int{http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed},
			forgekit.Status(err))
	}
	api, owner, name := c.api(ctx, repo)
	teams, _, err := api.GetRepoTeams(owner, name)
	if hidden(err) {
		return false, nil
	}
	for _, team := range teams {
		if writes(team.UnitsMap["repo.code"]) {
			if _, _, err := api.GetTeamMember(team.ID, account); !hidden(err) {
				return err == nil, err
			}
		}
	}
	return false, err
}

func (c *client) accessCheck(repo string) webhooks.Check {
	return webhooks.Check{
		Subject: "Gitea's " + repo, Advice: "Make the token's account an administrator of the repository.",
		Run: func(ctx context.Context) (string, error) {
			api, owner, name := c.api(ctx, repo)
			found, _, err := api.GetRepo(owner, name)
			if err == nil && (found.Permissions == nil || !found.Permissions.Admin) {
				err = errors.New("the account may not ask who can write, so everyone would be an outsider")
			}
			return "may push, and ask who else may", forgekit.Failure("read "+repo, err)
		},
	}
}
