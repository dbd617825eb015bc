package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"

	"superagent/internal/service"
)

// clockSlack allows for a clock that is ahead of GitHub's.
const clockSlack = 10 * time.Minute

var refPattern = regexp.MustCompile(`^(comment|inline)/(\d{1,18})(?:/(\d{1,18}))?$`)

// ref names a post: "issue", "comment/ID", "inline/ID" or "inline/ID/ROOT".
type ref struct {
	// kind is empty for text that names no post.
	kind string
	// root is the top comment of an inline comment's thread.
	id, root int64
}

func parseRef(text string) ref {
	if text == "issue" {
		return ref{kind: text}
	}
	match := refPattern.FindStringSubmatch(text)
	if match == nil {
		return ref{}
	}
	id, _ := strconv.ParseInt(match[2], 10, 64)
	root, _ := strconv.ParseInt(match[3], 10, 64)
	return ref{match[1], id, cmp.Or(root, id)}
}

func commentRef(c *github.IssueComment) string { return fmt.Sprint("comment/", c.GetID()) }

func inlineRef(c *github.PullRequestComment) string {
	return fmt.Sprintf("inline/%d/%d", c.GetID(), cmp.Or(c.GetInReplyTo(), c.GetID()))
}

func (c *Client) threadAt(to service.Address) (thread, error) {
	number, err := strconv.Atoi(to.Thread)
	if err != nil || number < 1 {
		return thread{}, refuse("%q is not the number of an issue or pull request", to.Thread)
	}
	return c.thread(to.Place, number), nil
}

// React marks a post as seen.
func (c *Client) React(ctx context.Context, to service.Address, post string) error {
	t, err := c.threadAt(to)
	if err != nil {
		return err
	}
	switch r := parseRef(post); r.kind {
	case "issue":
		_, _, err = t.api.Reactions.CreateIssueReaction(ctx, t.owner, t.name, t.number, "eyes")
	case "comment":
		_, _, err = t.api.Reactions.CreateIssueCommentReaction(ctx, t.owner, t.name, r.id, "eyes")
	case "inline":
		_, _, err = t.api.Reactions.CreatePullRequestCommentReaction(ctx, t.owner, t.name, r.id, "eyes")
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
	first := ""
	for i, text := range bodies(m) {
		mark, posted := marker(m.ID), ""
		if i > 0 {
			mark = marker(fmt.Sprint(m.ID, " part ", i+1))
		} else if posted, err = t.edit(ctx, parseRef(m.Replaces), mark+"\n"+text); err != nil {
			return "", Failure("edit a comment", err)
		}
		posted = cmp.Or(posted, earlier[mark])
		if posted == "" {
			if posted, err = t.post(ctx, parseRef(m.Within), mark+"\n"+text); err != nil {
				return "", Failure("post a comment", err)
			}
		}
		first = cmp.Or(first, posted)
	}
	return first, nil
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
		if mark, _, ok := strings.Cut(body, "-->"); ok && author.GetLogin() == self {
			found[mark+"-->"] = post
		}
	}
	comments, err := t.comments(ctx, since)
	for _, comment := range comments {
		note(comment.User, comment.GetBody(), commentRef(comment))
	}
	if err != nil || parseRef(m.Within).kind != "inline" {
		return found, err
	}
	inline, err := t.inline(ctx, since)
	for _, comment := range inline {
		note(comment.User, comment.GetBody(), inlineRef(comment))
	}
	return found, err
}

// edit returns no ref when there is no such comment, or no longer.
func (t thread) edit(ctx context.Context, r ref, body string) (posted string, err error) {
	switch r.kind {
	case "comment":
		var comment *github.IssueComment
		comment, _, err = t.api.Issues.EditComment(ctx, t.owner, t.name, r.id, &github.IssueComment{Body: &body})
		posted = commentRef(comment)
	case "inline":
		var comment *github.PullRequestComment
		comment, _, err = t.api.PullRequests.EditComment(ctx, t.owner, t.name, r.id,
			&github.PullRequestComment{Body: &body})
		posted = inlineRef(comment)
	}
	if status(err) == http.StatusNotFound {
		return "", nil
	}
	return posted, err
}

func (t thread) post(ctx context.Context, within ref, body string) (string, error) {
	if within.kind == "inline" {
		reply, _, err := t.api.PullRequests.CreateCommentInReplyTo(ctx, t.owner, t.name, t.number, body, within.root)
		// When the review thread is gone, the answer belongs in the conversation.
		if code := status(err); code != http.StatusNotFound && code != http.StatusUnprocessableEntity {
			return inlineRef(reply), err
		}
	}
	comment, _, err := t.api.Issues.CreateComment(ctx, t.owner, t.name, t.number, &github.IssueComment{Body: &body})
	return commentRef(comment), err
}
