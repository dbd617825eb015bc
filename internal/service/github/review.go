package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/google/go-github/v62/github"

	"superagent/internal/service"
	"superagent/internal/service/forgekit"
)

// Review posts one review, once for each id. It only comments: approval is for people.
func (c *Client) Review(
	ctx context.Context, id, repo string, number int, body string, comments []service.Comment,
) (url string, err error) {
	if body, err = dialect.Compose(id, body); err != nil {
		return "", err
	}
	request := &github.PullRequestReviewRequest{Body: &body, Event: new("COMMENT")}
	for i, comment := range comments {
		text, err := dialect.Compose(fmt.Sprint(id, " comment ", i+1), comment.Body)
		if err != nil {
			return "", Failure(fmt.Sprintf("%s:%d", comment.Path, comment.Line), err)
		}
		request.Comments = append(request.Comments, &github.DraftReviewComment{
			Path: &comment.Path, Line: &comment.Line, Side: new("RIGHT"), Body: &text,
		})
	}
	self, err := c.Self(ctx)
	if err != nil {
		return "", err
	}
	t := c.thread(repo, number)
	reviews, err := t.reviews(ctx)
	if err != nil {
		return "", Failure("look for the review", err)
	}
	for _, review := range reviews {
		if review.GetUser().GetLogin() == self && strings.HasPrefix(review.GetBody(), forgekit.Marker(id)) {
			return review.GetHTMLURL(), nil
		}
	}
	review, _, err := t.api.PullRequests.CreateReview(ctx, t.owner, t.name, number, request)
	if status(err) == http.StatusUnprocessableEntity {
		err = cmp.Or(t.misplaced(ctx, comments), err)
	}
	return review.GetHTMLURL(), Failure("post a review", err)
}

// misplaced names the comments that lie outside the diff, which GitHub's own error does not.
func (t thread) misplaced(ctx context.Context, comments []service.Comment) error {
	files, err := t.files(ctx)
	if err != nil {
		return err
	}
	return forgekit.Misplaced(filesOf(files), comments)
}
