package github

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/google/go-github/v62/github"

	"superagent/internal/service"
	"superagent/internal/service/forgekit"
)

func pullFrom(p *github.PullRequest) service.Pull {
	head := p.GetHead()
	return service.Pull{
		Number: p.GetNumber(), URL: p.GetHTMLURL(), Author: p.GetUser().GetLogin(),
		Head: head.GetSHA(), Branch: head.GetRef(), HeadRepo: head.GetRepo().GetFullName(),
		HeadURL: head.GetRepo().GetCloneURL(),
		Open:    p.GetState() == "open", Merged: p.GetMerged() || !p.GetMergedAt().IsZero(), // lists give only the time
		FromDefault: head.GetRef() == head.GetRepo().GetDefaultBranch(),
	}
}

// GetPull returns a pull request as it is now.
func (c *Client) GetPull(ctx context.Context, repo string, number int) (service.Pull, error) {
	api, owner, name := c.API(repo)
	pull, _, err := api.PullRequests.Get(ctx, owner, name, number)
	return pullFrom(pull), Failure(fmt.Sprintf("read pull request %s#%d", repo, number), err)
}

// OpenPull opens a pull request against the default branch, or updates the branch's open one.
func (c *Client) OpenPull(ctx context.Context, p service.NewPull) (service.Pull, error) {
	pull, err := c.openPull(ctx, p)
	return pullFrom(pull), Failure("open a pull request", err)
}

func (c *Client) openPull(ctx context.Context, p service.NewPull) (*github.PullRequest, error) {
	if p.Branch == "" {
		return nil, refuse("no branch was named")
	}
	body, err := dialect.Compose(p.ID, p.Body)
	if err != nil {
		return nil, err
	}
	if pull, err := c.updatePull(ctx, p, body); pull != nil || err != nil {
		return pull, err
	}
	api, owner, name := c.API(p.Repo)
	repo, _, err := api.Repositories.Get(ctx, owner, name)
	if err != nil {
		return nil, err
	}
	pull, _, err := api.PullRequests.Create(ctx, owner, name, &github.NewPullRequest{
		Title: &p.Title, Body: &body, Head: &p.Branch, Base: repo.DefaultBranch, Draft: &p.Draft,
	})
	if status(err) == http.StatusUnprocessableEntity && strings.Contains(err.Error(), "already exists") {
		pull, err = c.updatePull(ctx, p, body)
		if pull == nil && err == nil {
			err = fmt.Errorf("one exists for %s, but GitHub does not list it yet", p.Branch)
		}
	}
	return pull, err
}

// updatePull returns the pull request that p already made or has now updated, or else nil.
func (c *Client) updatePull(ctx context.Context, p service.NewPull, body string) (*github.PullRequest, error) {
	api, owner, name := c.API(p.Repo)
	pulls, err := All(func(page github.ListOptions) ([]*github.PullRequest, *github.Response, error) {
		return api.PullRequests.List(ctx, owner, name,
			&github.PullRequestListOptions{State: "all", Head: owner + ":" + p.Branch, ListOptions: page})
	})
	if err != nil {
		return nil, err
	}
	var done *github.PullRequest
	for _, pull := range pulls {
		if pull.GetState() == "open" {
			pull, _, err = api.PullRequests.Edit(ctx, owner, name, pull.GetNumber(),
				&github.PullRequest{Title: &p.Title, Body: &body})
			return pull, err
		}
		if strings.HasPrefix(pull.GetBody(), forgekit.Marker(p.ID)) {
			done = pull
		}
	}
	return done, nil
}

// FileIssue opens an issue, once for each id.
func (c *Client) FileIssue(ctx context.Context, id, repo, title, body string) (number int, url string, err error) {
	if body, err = dialect.Compose(id, body); err != nil {
		return 0, "", err
	}
	self, err := c.Self(ctx)
	if err != nil {
		return 0, "", err
	}
	api, owner, name := c.API(repo)
	issues, err := All(func(page github.ListOptions) ([]*github.Issue, *github.Response, error) {
		return api.Issues.ListByRepo(ctx, owner, name,
			&github.IssueListByRepoOptions{State: "all", Creator: self, ListOptions: page})
	})
	if err != nil {
		return 0, "", Failure("look for the issue", err)
	}
	for _, issue := range issues {
		if strings.HasPrefix(issue.GetBody(), forgekit.Marker(id)) {
			return issue.GetNumber(), issue.GetHTMLURL(), nil
		}
	}
	issue, _, err := api.Issues.Create(ctx, owner, name, &github.IssueRequest{Title: &title, Body: &body})
	return issue.GetNumber(), issue.GetHTMLURL(), Failure("file an issue", err)
}
