package gitea

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"code.gitea.io/sdk/gitea"

	"superagent/internal/service"
	"superagent/internal/service/forgekit"
)

// dialect is the plain one: only a team's mention needs defusing.
var dialect forgekit.Dialect

// React marks a post as seen.
func (c *client) React(ctx context.Context, to service.Address, post string) error {
	number, err := forgekit.Number(to)
	if err != nil {
		return err
	}
	api, owner, name := c.api(ctx, to.Place)
	switch r := forgekit.ParseRef(post); r.Kind {
	case "":
		err = forgekit.Refuse("%q names no post", post)
	case "issue":
		_, _, err = api.PostIssueReaction(owner, name, int64(number), "eyes")
	default:
		_, _, err = api.PostIssueCommentReaction(owner, name, r.ID, "eyes")
	}
	return forgekit.Failure("react", err)
}

// Send posts m, as several comments if it is too long for one, and returns the first one's ref.
func (c *client) Send(ctx context.Context, m service.Message) (string, error) {
	number, err := forgekit.Number(m.To)
	if err != nil {
		return "", err
	}
	var earlier map[string]string
	if m.Doubtful {
		if earlier, err = c.Posted(ctx, m.To.Place, number); err != nil {
			return "", err
		}
	}
	api, owner, name := c.api(ctx, m.To.Place)
	edit := func(old forgekit.Ref, body string) (string, error) {
		_, _, err := api.EditIssueComment(owner, name, old.ID, gitea.EditIssueCommentOption{Body: body})
		if forgekit.Missing(err) {
			return "", nil
		}
		return m.Replaces, forgekit.Failure("edit a comment", err)
	}
	return dialect.Send(m, earlier, edit, func(within forgekit.Ref, body string) (string, error) {
		if within.Kind == "inline" {
			// When the review thread is gone, the answer belongs in the conversation.
			if posted, err := c.reply(ctx, m.To.Place, number, within.Root, body); posted != "" || err != nil {
				return posted, forgekit.Failure("answer an inline comment", err)
			}
		}
		comment, _, err := api.CreateIssueComment(owner, name, int64(number),
			gitea.CreateIssueCommentOption{Body: body})
		if err != nil {
			return "", forgekit.Failure("post a comment", err)
		}
		return fmt.Sprint("comment/", comment.ID), nil
	})
}

// reply answers in the thread that root begins. It returns no ref if there is none.
func (c *client) reply(ctx context.Context, repo string, number int, root int64, body string) (string, error) {
	api, owner, name := c.api(ctx, repo)
	posted, _, err := api.CreatePullReviewCommentReply(owner, name, int64(number), root,
		gitea.CreatePullReviewCommentReplyOptions{Body: body})
	if err == nil {
		return fmt.Sprintf("inline/%d/%d", posted.ID, root), nil
	}
	if code := forgekit.Status(err); code != http.StatusNotFound && code != http.StatusMethodNotAllowed {
		return "", err
	}
	// Where the API has no replies, a review with one comment on the same line joins the thread.
	first, err := c.inlineComment(ctx, repo, number, root)
	if first == nil {
		return "", err
	}
	review, err := c.submit(ctx, repo, number, gitea.CreatePullReviewOptions{
		Comments: []gitea.CreatePullReviewComment{
			{Path: first.Path, Body: body, NewLineNum: int64(first.LineNum), OldLineNum: int64(first.OldLineNum)},
		},
	})
	if errors.Is(err, errDraft) || forgekit.Status(err) == http.StatusUnprocessableEntity {
		return "", nil
	} else if err != nil {
		return "", err
	}
	comments, _, err := api.ListPullReviewComments(owner, name, int64(number), review.ID)
	if err != nil || len(comments) == 0 {
		// It is posted, so the next attempt must look for it.
		return "", &service.Error{Err: fmt.Errorf("review %d does not list the answer yet", review.ID)}
	}
	return fmt.Sprintf("inline/%d/%d", comments[0].ID, root), nil
}

// inlineComment returns nil if there is no such comment. The API finds one only by its review.
func (c *client) inlineComment(
	ctx context.Context, repo string, number int, id int64,
) (*gitea.PullReviewComment, error) {
	api, owner, name := c.api(ctx, repo)
	reviews, err := c.reviews(ctx, repo, number)
	for _, review := range slices.Backward(reviews) {
		comments, _, err := api.ListPullReviewComments(owner, name, int64(number), review.ID)
		if err != nil {
			return nil, err
		}
		for _, comment := range comments {
			if comment.ID == id {
				return comment, nil
			}
		}
	}
	return nil, err
}
