package github

import (
	"context"
	"time"

	"github.com/google/go-github/v62/github"
)

// thread is one issue or pull request.
type thread struct {
	api         *github.Client
	owner, name string
	number      int
}

func (c *Client) thread(repo string, number int) thread {
	api, owner, name := c.API(repo)
	return thread{api, owner, name, number}
}

func (t thread) comments(ctx context.Context, since time.Time) ([]*github.IssueComment, error) {
	return All(func(page github.ListOptions) ([]*github.IssueComment, *github.Response, error) {
		options := &github.IssueListCommentsOptions{ListOptions: page}
		if !since.IsZero() {
			options.Since = &since
		}
		return t.api.Issues.ListComments(ctx, t.owner, t.name, t.number, options)
	})
}

func (t thread) inline(ctx context.Context, since time.Time) ([]*github.PullRequestComment, error) {
	return All(func(page github.ListOptions) ([]*github.PullRequestComment, *github.Response, error) {
		return t.api.PullRequests.ListComments(ctx, t.owner, t.name, t.number,
			&github.PullRequestListCommentsOptions{Since: since, ListOptions: page})
	})
}

func (t thread) reviews(ctx context.Context) ([]*github.PullRequestReview, error) {
	return All(func(page github.ListOptions) ([]*github.PullRequestReview, *github.Response, error) {
		return t.api.PullRequests.ListReviews(ctx, t.owner, t.name, t.number, &page)
	})
}

// files lists what a pull request changes. GitHub stops at 3,000 files.
func (t thread) files(ctx context.Context) ([]*github.CommitFile, error) {
	return All(func(page github.ListOptions) ([]*github.CommitFile, *github.Response, error) {
		return t.api.PullRequests.ListFiles(ctx, t.owner, t.name, t.number, &page)
	})
}
