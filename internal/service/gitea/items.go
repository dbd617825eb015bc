package gitea

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"mime"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"code.gitea.io/sdk/gitea"

	"superagent/internal/service/forgekit"
	"superagent/internal/store"
)

var (
	shownUpload  = regexp.MustCompile(`(?:!\[[^\]]*\]\(|<img\s[^>]*src=")[^)"\s]*attachments/([\da-f-]{36})`)
	reviewStates = map[gitea.ReviewStateType]string{
		gitea.ReviewStateApproved: "approved", gitea.ReviewStateComment: "commented",
		gitea.ReviewStateRequestChanges: "changes_requested",
	}
)

func (c *client) Changed(ctx context.Context, repo string, since time.Time) (map[int]time.Time, error) {
	api, owner, name := c.api(ctx, repo)
	issues, err := all("list issues", func(page gitea.ListOptions) ([]*gitea.Issue, *gitea.Response, error) {
		return api.ListRepoIssues(owner, name,
			gitea.ListIssueOption{ListOptions: page, State: gitea.StateAll, Since: since})
	})
	if err != nil {
		return nil, err
	}
	changed := map[int]time.Time{}
	for _, issue := range issues {
		changed[int(issue.Index)] = issue.Updated
	}
	// The edit of a comment need not touch its issue.
	comments, err := all("list comments", func(page gitea.ListOptions) ([]*gitea.Comment, *gitea.Response, error) {
		return api.ListRepoIssueComments(owner, name, gitea.ListIssueCommentOptions{ListOptions: page, Since: since})
	})
	for _, comment := range comments {
		number, _ := strconv.Atoi(path.Base(cmp.Or(comment.PRURL, comment.IssueURL)))
		if number != 0 && comment.Updated.After(changed[number]) {
			changed[number] = comment.Updated
		}
	}
	return changed, err
}

// entry is one of a timeline. The library's type lacks these fields, and fails on a label.
type entry struct {
	gitea.Comment
	Type     string
	Assignee *gitea.User
	Removed  bool  `json:"removed_assignee"`
	Review   int64 `json:"review_id"`
}

// timeline asks for no page, and so gets everything. Pages would have gaps where inline comments are left out.
func (c *client) timeline(ctx context.Context, repo string, number int) (entries []entry, err error) {
	body, err := c.Open(ctx, fmt.Sprintf("/api/v1/repos/%s/issues/%d/timeline", repo, number))
	if err != nil {
		return nil, err
	}
	defer body.Close()
	err = json.NewDecoder(body).Decode(&entries)
	return entries, forgekit.Failure("read a timeline", err)
}

func (c *client) Item(ctx context.Context, repo string, number int) (it forgekit.Item, err error) {
	api, owner, name := c.api(ctx, repo)
	issue, _, err := api.GetIssue(owner, name, int64(number))
	if err != nil {
		return it, forgekit.Failure(fmt.Sprintf("read %s#%d", repo, number), err)
	}
	var reviews []*gitea.PullReview
	if issue.PullRequest != nil { // before the timeline, which then has an entry for each that was submitted
		if reviews, err = c.reviews(ctx, repo, number); err != nil {
			return it, err
		}
	}
	timeline, err := c.timeline(ctx, repo, number)
	if err != nil {
		return it, err
	}
	it.Posts = []forgekit.Post{opening(issue)}
	submitted := map[int64]entry{}
	for _, e := range timeline {
		switch {
		case e.Type == "comment":
			it.Posts = append(it.Posts, forgekit.Post{
				Kind: "comment", ID: e.ID, Author: login(e.Poster, e.OriginalAuthor), Text: e.Body,
				At: e.Created, Updated: changedAt(e.Created, e.Updated),
			})
		case e.Type == "review":
			submitted[e.Review] = e
		case e.Type == "reopen" && issue.PullRequest != nil:
			it.Fate, it.FateAt = store.Reopened, e.Created
		case (e.Type == "assignees" || e.Type == "review_request") && e.Assignee != nil && !e.Removed:
			it.Handovers = append(it.Handovers, forgekit.Handover{
				ID: e.ID, By: login(e.Poster, ""), To: e.Assignee.UserName, At: e.Created,
				Review: e.Type != "assignees",
			})
		}
	}
	if issue.PullRequest == nil {
		return it, nil
	}
	if merged := issue.PullRequest.Merged; merged != nil {
		it.Fate, it.FateAt = store.Merged, *merged
	} else if issue.State == gitea.StateClosed && issue.Closed != nil {
		it.Fate, it.FateAt = store.Closed, *issue.Closed
	}
	posts, err := c.reviewPosts(ctx, repo, number, reviews, submitted)
	it.Posts = append(it.Posts, posts...)
	return it, err
}

func opening(issue *gitea.Issue) forgekit.Post {
	kind, title := "issue", "Issue"
	if issue.PullRequest != nil {
		kind, title = "pull_request", "Pull request"
	}
	return forgekit.Post{
		Kind: kind, Author: login(issue.Poster, issue.OriginalAuthor), State: string(issue.State),
		Title: issue.Title, Text: issue.Body, Heading: fmt.Sprintf("%s #%d: %s", title, issue.Index, issue.Title),
		At: issue.Created, Updated: changedAt(issue.Created, issue.Updated),
	}
}

func changedAt(created, updated time.Time) time.Time {
	if updated.After(created) {
		return updated
	}
	return time.Time{}
}

func (c *client) reviews(ctx context.Context, repo string, number int) ([]*gitea.PullReview, error) {
	api, owner, name := c.api(ctx, repo)
	return all("list reviews", func(page gitea.ListOptions) ([]*gitea.PullReview, *gitea.Response, error) {
		return api.ListPullReviews(owner, name, int64(number), gitea.ListPullReviewsOptions{ListOptions: page})
	})
}

// reviewPosts returns the reviews and their comments. It takes the timeline's entry for each review,
// since a review's own time is when its draft was begun.
func (c *client) reviewPosts(
	ctx context.Context, repo string, number int, reviews []*gitea.PullReview, submitted map[int64]entry,
) (posts []forgekit.Post, err error) {
	api, owner, name := c.api(ctx, repo)
	var inline []forgekit.Post
	for _, review := range reviews {
		state, sent := reviewStates[review.State], submitted[review.ID]
		if state == "" { // a draft, or a request
			continue
		}
		at := cmp.Or(sent.Created, review.Submitted)
		if state != "commented" || review.Body != "" {
			posts = append(posts, forgekit.Post{
				Kind: "review", ID: review.ID, Author: login(review.Reviewer, sent.OriginalAuthor), At: at,
				State: state, Text: review.Body, Heading: "Review: " + strings.ReplaceAll(state, "_", " "),
				Updated: changedAt(at, sent.Updated),
			})
		}
		if review.CodeCommentsCount == 0 {
			continue
		}
		comments, _, err := api.ListPullReviewComments(owner, name, int64(number), review.ID)
		if err != nil {
			return nil, forgekit.Failure("list a review's comments", err)
		}
		for _, comment := range comments {
			inline = append(inline, inlinePost(comment, at, sent.OriginalAuthor))
		}
	}
	return append(posts, threaded(inline)...), nil
}

// inlinePost dates a comment from its review, unless it is a later reply, which Gitea files under the same review.
func inlinePost(c *gitea.PullReviewComment, submitted time.Time, original string) forgekit.Post {
	line := int(cmp.Or(c.LineNum, c.OldLineNum))
	return forgekit.Post{
		Kind: "inline", ID: c.ID, Author: login(c.Reviewer, original), Text: c.Body, Path: c.Path, Line: line,
		At: cmp.Or(changedAt(submitted, c.Created), submitted), Updated: changedAt(c.Created, c.Updated),
		Heading: forgekit.OnLine(c.Path, line, c.DiffHunk),
	}
}

// threaded makes one thread of the comments on each line, as Gitea's page of changed files does.
func threaded(inline []forgekit.Post) []forgekit.Post {
	slices.SortFunc(inline, func(a, b forgekit.Post) int { return cmp.Compare(a.ID, b.ID) })
	first := map[string]int64{}
	for i, p := range inline {
		place := fmt.Sprint(p.Path, ":", p.Line)
		inline[i].ReplyTo, first[place] = first[place], cmp.Or(first[place], p.ID)
	}
	return inline
}

// Uploads returns the pictures that a post shows, and those that are only attached to it.
func (c *client) Uploads(ctx context.Context, repo string, number int, p forgekit.Post) (paths []string, err error) {
	for _, shown := range shownUpload.FindAllStringSubmatch(forgekit.Visible(p.Text), -1) {
		paths = append(paths, "/attachments/"+shown[1])
	}
	var attached []*gitea.Attachment
	switch api, owner, name := c.api(ctx, repo); {
	case p.ID == 0:
		attached, _, err = api.ListIssueAttachments(owner, name, int64(number))
	case p.Kind == "comment":
		attached, _, err = api.ListIssueCommentAttachments(owner, name, p.ID)
	}
	for _, file := range attached {
		if strings.HasPrefix(mime.TypeByExtension(path.Ext(file.Name)), "image/") {
			paths = append(paths, "/attachments/"+file.UUID)
		}
	}
	return paths, forgekit.Failure("list attachments", err)
}
