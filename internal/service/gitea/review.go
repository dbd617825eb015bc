package gitea

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"code.gitea.io/sdk/gitea"

	"superagent/internal/service"
	"superagent/internal/service/forgekit"
)

var errDraft = errors.New("someone has an unfinished review on this account, which Gitea would publish too")

// Review posts one review, once for each id. It only comments: approval is for people.
func (c *client) Review(
	ctx context.Context, id, repo string, number int, body string, comments []service.Comment,
) (url string, err error) {
	var request gitea.CreatePullReviewOptions
	if request.Body, err = dialect.Compose(id, body); err != nil {
		return "", err
	}
	for i, comment := range comments {
		text, err := dialect.Compose(fmt.Sprint(id, " comment ", i+1), comment.Body)
		if err != nil {
			return "", forgekit.Failure(fmt.Sprintf("%s:%d", comment.Path, comment.Line), err)
		}
		request.Comments = append(request.Comments,
			gitea.CreatePullReviewComment{Path: comment.Path, NewLineNum: int64(comment.Line), Body: text})
	}
	own, err := c.ownReviews(ctx, repo, number)
	if err != nil {
		return "", err
	}
	for _, review := range own {
		if review.State != gitea.ReviewStatePending && forgekit.MarkerOf(review.Body) == forgekit.Marker(id) {
			return review.HTMLURL, nil
		}
	}
	if len(comments) > 0 { // Gitea takes a comment on any line, and then shows it nowhere among the changes
		diff, err := c.diff(ctx, repo, number)
		if err != nil {
			return "", err
		}
		if err := forgekit.Misplaced(filesOf(diff), comments); err != nil {
			return "", err
		}
	}
	review, err := c.submit(ctx, repo, number, request)
	if err != nil {
		return "", forgekit.Failure("post a review", err)
	}
	return review.HTMLURL, nil
}

func (c *client) ownReviews(ctx context.Context, repo string, number int) ([]*gitea.PullReview, error) {
	self, err := c.Self(ctx)
	if err != nil {
		return nil, err
	}
	reviews, err := c.reviews(ctx, repo, number)
	return slices.DeleteFunc(reviews, func(r *gitea.PullReview) bool { return login(r.Reviewer, "") != self }), err
}

// submit posts a review. Gitea sends the account's draft along with it, so one that a broken attempt
// left behind is dropped first, and one that a person has begun on a shared account is never touched.
func (c *client) submit(
	ctx context.Context, repo string, number int, request gitea.CreatePullReviewOptions,
) (*gitea.PullReview, error) {
	own, err := c.ownReviews(ctx, repo, number)
	if err != nil {
		return nil, err
	}
	api, owner, name := c.api(ctx, repo)
	for _, draft := range own {
		if draft.State != gitea.ReviewStatePending {
			continue
		}
		comments, _, err := api.ListPullReviewComments(owner, name, int64(number), draft.ID)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(comments, func(c *gitea.PullReviewComment) bool { return !forgekit.Marked(c.Body) }) {
			return nil, forgekit.Refuse("%w", errDraft)
		}
		if _, err := api.DeletePullReview(owner, name, int64(number), draft.ID); err != nil {
			return nil, err
		}
	}
	request.State = gitea.ReviewStateComment
	review, _, err := api.CreatePullReview(owner, name, int64(number), request)
	return review, err
}
