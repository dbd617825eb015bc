package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/google/go-github/v62/github"

	"superagent/internal/service"
	"superagent/internal/service/forgekit"
)

// clockSlack allows for a clock that is ahead of GitHub's.
const clockSlack = 10 * time.Minute

// dialect is the plain one: only a team's mention needs defusing.
var dialect = forgekit.Dialect{Limit: "GitHub's limit"}

// Visible removes from a comment what a person would not see.
func Visible(text string) string { return forgekit.Visible(text) }

func commentRef(c *github.IssueComment) string { return fmt.Sprint("comment/", c.GetID()) }

func inlineRef(c *github.PullRequestComment) string {
	return fmt.Sprintf("inline/%d/%d", c.GetID(), cmp.Or(c.GetInReplyTo(), c.GetID()))
}

func (c *Client) threadAt(to service.Address) (thread, error) {
	number, err := forgekit.Number(to)
	return c.thread(to.Place, number), err
}

// React marks a post as seen.
func (c *Client) React(ctx context.Context, to service.Address, post string) error {
	t, err := c.threadAt(to)
	if err != nil {
		return err
	}
	switch r := forgekit.ParseRef(post); r.Kind {
	case "issue":
		_, _, err = t.api.Reactions.CreateIssueReaction(ctx, t.owner, t.name, t.number, "eyes")
	case "comment":
		_, _, err = t.api.Reactions.CreateIssueCommentReaction(ctx, t.owner, t.name, r.ID, "eyes")
	case "inline":
		_, _, err = t.api.Reactions.CreatePullRequestCommentReaction(ctx, t.owner, t.name, r.ID, "eyes")
	default:
		err = refuse("%q names no post", post)
	}
	return Failure("react", err)
}

// Send posts m, as several comments if it is too long for one, and returns the first one's ref.
func (c *Client) Send(ctx context.Context, m service.Message) (string, error) {
	t, err := c.threadAt(m.To)
	if err != nil {
		return "", err
	}
	var earlier map[string]string
	if m.Doubtful {
		if earlier, err = c.lookBack(ctx, t, m); err != nil {
			return "", Failure("look for an earlier attempt", err)
		}
	}
	return dialect.Send(m, earlier,
		func(r forgekit.Ref, body string) (string, error) {
			posted, err := t.edit(ctx, r, body)
			return posted, Failure("edit a comment", err)
		},
		func(within forgekit.Ref, body string) (string, error) {
			posted, err := t.post(ctx, within, body)
			return posted, Failure("post a comment", err)
		})
}

// lookBack returns the refs of the agent's recent comments, by marker.
func (c *Client) lookBack(ctx context.Context, t thread, m service.Message) (map[string]string, error) {
	self, err := c.Self(ctx)
	if err != nil {
		return nil, err
	}
	var since time.Time
	if !m.Created.IsZero() {
		since = m.Created.Add(-clockSlack).UTC()
	}
	found := map[string]string{}
	note := func(author *github.User, body, post string) {
		if author.GetLogin() == self {
			found[forgekit.MarkerOf(body)] = post
		}
	}
	comments, err := t.comments(ctx, since)
	for _, comment := range comments {
		note(comment.User, comment.GetBody(), commentRef(comment))
	}
	if err != nil || forgekit.ParseRef(m.Within).Kind != "inline" {
		return found, err
	}
	inline, err := t.inline(ctx, since)
	for _, comment := range inline {
		note(comment.User, comment.GetBody(), inlineRef(comment))
	}
	return found, err
}

// edit returns no ref when there is no such comment, or no longer.
func (t thread) edit(ctx context.Context, r forgekit.Ref, body string) (posted string, err error) {
	switch r.Kind {
	case "comment":
		var comment *github.IssueComment
		comment, _, err = t.api.Issues.EditComment(ctx, t.owner, t.name, r.ID, &github.IssueComment{Body: &body})
		posted = commentRef(comment)
	case "inline":
		var comment *github.PullRequestComment
		comment, _, err = t.api.PullRequests.EditComment(ctx, t.owner, t.name, r.ID,
			&github.PullRequestComment{Body: &body})
		posted = inlineRef(comment)
	}
	if status(err) == http.StatusNotFound {
		return "", nil
	}
	return posted, err
}

func (t thread) post(ctx context.Context, within forgekit.Ref, body string) (string, error) {
	if within.Kind == "inline" {
		reply, _, err := t.api.PullRequests.CreateCommentInReplyTo(ctx, t.owner, t.name, t.number, body, within.Root)
		// When the review thread is gone, the answer belongs in the conversation.
		if code := status(err); code != http.StatusNotFound && code != http.StatusUnprocessableEntity {
			return inlineRef(reply), err
		}
	}
	comment, _, err := t.api.Issues.CreateComment(ctx, t.owner, t.name, t.number, &github.IssueComment{Body: &body})
	return commentRef(comment), err
}
