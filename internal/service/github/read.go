package github

import (
	"context"
	"fmt"
	"strings"
	"time"

	"superagent/internal/service/forgekit"
)

// ReadIssue returns an issue or pull request and all that was said on it, as one JSON object a line.
func (c *Client) ReadIssue(ctx context.Context, repo string, number int) (string, error) {
	what := fmt.Sprintf("read %s#%d", repo, number)
	self, err := c.Self(ctx)
	if err != nil {
		return "", err
	}
	entries, err := c.thread(repo, number).entries(ctx)
	if err != nil {
		return "", Failure(what, err)
	}
	writes := func(login string) (bool, error) { return c.CanWrite(ctx, repo, login) }
	return forgekit.Conversation(entries, self, writes)
}

// entries returns the opening post, and then the rest.
func (t thread) entries(ctx context.Context) ([]forgekit.Post, error) {
	issue, _, err := t.api.Issues.Get(ctx, t.owner, t.name, t.number)
	if err != nil {
		return nil, err
	}
	entries := []forgekit.Post{
		{
			Kind: "issue", Author: issue.GetUser().GetLogin(),
			At: issue.GetCreatedAt().Time, State: issue.GetState(), Title: issue.GetTitle(), Text: issue.GetBody(),
		},
	}
	comments, err := t.comments(ctx, time.Time{})
	if err != nil {
		return nil, err
	}
	for _, c := range comments {
		entries = append(entries, forgekit.Post{
			Kind: "comment", ID: c.GetID(), Author: c.GetUser().GetLogin(),
			At: c.GetCreatedAt().Time, Text: c.GetBody(),
		})
	}
	if !issue.IsPullRequest() {
		return entries, nil
	}
	entries[0].Kind = "pull_request"
	reviews, err := t.reviews(ctx)
	if err != nil {
		return nil, err
	}
	for _, r := range reviews {
		entries = append(entries, forgekit.Post{
			Kind: "review", ID: r.GetID(), Author: r.GetUser().GetLogin(),
			At: r.GetSubmittedAt().Time, State: strings.ToLower(r.GetState()), Text: r.GetBody(),
		})
	}
	inline, err := t.inline(ctx, time.Time{})
	for _, c := range inline {
		entries = append(entries, forgekit.Post{
			Kind: "inline", ID: c.GetID(), Author: c.GetUser().GetLogin(), At: c.GetCreatedAt().Time,
			Path: c.GetPath(), Line: c.GetLine(), ReplyTo: c.GetInReplyTo(), Text: c.GetBody(),
		})
	}
	return entries, err
}
