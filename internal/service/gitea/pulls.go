package gitea

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"code.gitea.io/sdk/gitea"

	"superagent/internal/service"
	"superagent/internal/service/forgekit"
)

// draftPrefix on its title is what makes a pull request a draft.
const draftPrefix = "WIP: "

func (c *client) pullFrom(p *gitea.PullRequest) service.Pull {
	pull := service.Pull{
		Number: int(p.Index), URL: p.HTMLURL, Author: login(p.Poster, ""),
		Open: p.State == gitea.StateOpen, Merged: p.HasMerged,
	}
	if p.Head == nil {
		return pull
	}
	pull.Head, pull.Branch = p.Head.Sha, p.Head.Name
	// One that was pushed straight to refs/for/ has no branch, and anyone who can read may make it.
	if from := p.Head.Repository; from != nil && pull.Branch != "" {
		pull.HeadRepo, pull.HeadURL = from.FullName, c.GitURL(from.FullName)
		pull.FromDefault = pull.Branch == from.DefaultBranch
	}
	return pull
}

// GetPull returns a pull request as it is now.
func (c *client) GetPull(ctx context.Context, repo string, number int) (service.Pull, error) {
	api, owner, name := c.api(ctx, repo)
	pull, _, err := api.GetPullRequest(owner, name, int64(number))
	if err != nil {
		return service.Pull{}, forgekit.Failure(fmt.Sprintf("read pull request %s#%d", repo, number), err)
	}
	return c.pullFrom(pull), nil
}

// OpenPull opens a pull request against the default branch, or updates the branch's open one.
func (c *client) OpenPull(ctx context.Context, p service.NewPull) (service.Pull, error) {
	pull, err := c.openPull(ctx, p)
	if forgekit.Status(err) == http.StatusConflict { // another attempt has just opened it
		pull, err = c.openPull(ctx, p)
	}
	if err != nil {
		return service.Pull{}, forgekit.Failure("open a pull request", err)
	}
	return c.pullFrom(pull), nil
}

func (c *client) openPull(ctx context.Context, p service.NewPull) (*gitea.PullRequest, error) {
	if p.Branch == "" || strings.TrimSpace(p.Title) == "" {
		return nil, forgekit.Refuse("it needs a branch and a title")
	}
	body, err := dialect.Compose(p.ID, p.Body)
	if err != nil {
		return nil, err
	}
	api, owner, name := c.api(ctx, p.Repo)
	open, err := all("list pull requests", func(page gitea.ListOptions) ([]*gitea.PullRequest, *gitea.Response, error) {
		return api.ListRepoPullRequests(owner, name,
			gitea.ListPullRequestsOptions{ListOptions: page, State: gitea.StateOpen})
	})
	if err != nil {
		return nil, err
	}
	for _, pull := range open {
		if from := c.pullFrom(pull); from.Branch == p.Branch && strings.EqualFold(from.HeadRepo, p.Repo) {
			pull, _, err = api.EditPullRequest(owner, name, pull.Index,
				gitea.EditPullRequestOption{Title: titled(p.Title, pull.Draft), Body: &body})
			return pull, err
		}
	}
	done, err := c.made(ctx, p.Repo, gitea.IssueTypePull, p.ID)
	if err != nil {
		return nil, err
	}
	if done != nil {
		pull, _, err := api.GetPullRequest(owner, name, done.Index)
		return pull, err
	}
	repo, _, err := api.GetRepo(owner, name)
	if err != nil {
		return nil, err
	}
	pull, _, err := api.CreatePullRequest(owner, name, gitea.CreatePullRequestOption{
		Title: titled(p.Title, p.Draft), Body: body, Head: p.Branch, Base: repo.DefaultBranch,
	})
	return pull, err
}

func titled(title string, draft bool) string {
	if draft {
		return draftPrefix + strings.TrimPrefix(title, draftPrefix)
	}
	return title
}

// made returns the issue or pull request that the agent made for an id, or nil.
func (c *client) made(ctx context.Context, repo string, kind gitea.IssueType, id string) (*gitea.Issue, error) {
	self, err := c.Self(ctx)
	if err != nil {
		return nil, err
	}
	api, owner, name := c.api(ctx, repo)
	issues, err := all("look for it", func(page gitea.ListOptions) ([]*gitea.Issue, *gitea.Response, error) {
		return api.ListRepoIssues(owner, name,
			gitea.ListIssueOption{ListOptions: page, State: gitea.StateAll, Type: kind, CreatedBy: self})
	})
	for _, issue := range issues {
		if login(issue.Poster, "") == self && forgekit.MarkerOf(issue.Body) == forgekit.Marker(id) {
			return issue, nil
		}
	}
	return nil, err
}

// FileIssue opens an issue, once for each id.
func (c *client) FileIssue(ctx context.Context, id, repo, title, body string) (number int, url string, err error) {
	if strings.TrimSpace(title) == "" {
		return 0, "", forgekit.Refuse("an issue needs a title")
	}
	if body, err = dialect.Compose(id, body); err != nil {
		return 0, "", err
	}
	issue, err := c.made(ctx, repo, gitea.IssueTypeIssue, id)
	if issue == nil && err == nil {
		api, owner, name := c.api(ctx, repo)
		issue, _, err = api.CreateIssue(owner, name, gitea.CreateIssueOption{Title: title, Body: body})
	}
	if err != nil {
		return 0, "", forgekit.Failure("file an issue", err)
	}
	return int(issue.Index), issue.HTMLURL, nil
}
