package testkit

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"testing"
	"time"

	"code.gitea.io/sdk/gitea"
	"github.com/stretchr/testify/require"
)

// GiteaRepo is a repository from the side of its people. An account is made when it is first named.
type GiteaRepo struct {
	Owner, Name string

	t    testing.TB
	site *Gitea
}

func (r *GiteaRepo) as(login string) *gitea.Client { return r.site.As(r.t, login) }

// Allow gives an account "read", "write" or "admin". The agent's own needs admin.
func (r *GiteaRepo) Allow(login string, mode gitea.AccessMode) {
	r.site.Token(r.t, login)
	_, err := r.as(giteaAdmin).AddCollaborator(r.Owner, r.Name, login, gitea.AddCollaboratorOption{Permission: &mode})
	require.NoError(r.t, err)
}

// AddWebhook has Gitea send the repository's events to a whole address.
func (r *GiteaRepo) AddWebhook(url, secret string) {
	_, _, err := r.as(giteaAdmin).CreateRepoHook(r.Owner, r.Name, gitea.CreateHookOption{
		Type: gitea.HookTypeGitea, Active: true, Events: []string{"issues", "pull_request", "status"},
		Config: map[string]string{"url": url, "secret": secret, "content_type": "json"},
	})
	require.NoError(r.t, err)
}

// Commit adds a file on a new branch.
func (r *GiteaRepo) Commit(branch, file, text string) {
	r.commit(branch, map[string]string{file: text})
}

// commit goes round the library, which cannot put several files in one.
func (r *GiteaRepo) commit(branch string, files map[string]string) {
	var changes []map[string]string
	for path, text := range files {
		changes = append(changes, map[string]string{
			"operation": "create", "path": path, "content": base64.StdEncoding.EncodeToString([]byte(text)),
		})
	}
	body, _ := json.Marshal(map[string]any{"new_branch": branch, "files": changes})
	req, err := http.NewRequestWithContext(r.t.Context(), http.MethodPost,
		fmt.Sprintf("%s/api/v1/repos/%s/%s/contents", r.site.URL, r.Owner, r.Name), bytes.NewReader(body))
	require.NoError(r.t, err)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Authorization", "token "+r.site.Token(r.t, giteaAdmin))
	resp, err := http.DefaultClient.Do(req)
	require.NoError(r.t, err)
	defer resp.Body.Close()
	answer, _ := io.ReadAll(resp.Body)
	require.Equal(r.t, http.StatusCreated, resp.StatusCode, "%s", answer)
}

// OpenIssue returns the new issue's number.
func (r *GiteaRepo) OpenIssue(by, title, body string) int {
	issue, _, err := r.as(by).CreateIssue(r.Owner, r.Name, gitea.CreateIssueOption{Title: title, Body: body})
	require.NoError(r.t, err)
	return int(issue.Index)
}

// Comment adds to the conversation of an issue or pull request, and returns the comment's id.
func (r *GiteaRepo) Comment(number int, by, text string) int64 {
	comment, _, err := r.as(by).CreateIssueComment(r.Owner, r.Name, int64(number),
		gitea.CreateIssueCommentOption{Body: text})
	require.NoError(r.t, err)
	return comment.ID
}

// Review posts a review with one comment, on a line of a file.
func (r *GiteaRepo) Review(number int, by, file string, line int, text string) {
	_, _, err := r.as(by).CreatePullReview(r.Owner, r.Name, int64(number), gitea.CreatePullReviewOptions{
		State:    gitea.ReviewStateComment,
		Comments: []gitea.CreatePullReviewComment{{Path: file, NewLineNum: int64(line), Body: text}},
	})
	require.NoError(r.t, err)
}

// SetStatus reports a check on a commit as "pending", "success" or "failure".
func (r *GiteaRepo) SetStatus(commit, check string, state gitea.StatusState, description string) {
	_, _, err := r.as(giteaAdmin).CreateStatus(r.Owner, r.Name, commit,
		gitea.CreateStatusOption{Context: check, State: state, Description: description})
	require.NoError(r.t, err)
}

// Merge merges a pull request, once Gitea has found that it can be.
func (r *GiteaRepo) Merge(number int, by string) {
	api := r.as(by)
	require.Eventually(r.t, func() bool {
		merged, _, _ := api.MergePullRequest(r.Owner, r.Name, int64(number),
			gitea.MergePullRequestOption{Style: gitea.MergeStyleMerge})
		return merged
	}, time.Minute, 100*time.Millisecond, "Gitea would not merge #%d", number)
}

// Pulls returns the pull requests, open or not, the newest first.
func (r *GiteaRepo) Pulls() []*gitea.PullRequest {
	pulls, _, err := r.as(giteaAdmin).ListRepoPullRequests(r.Owner, r.Name,
		gitea.ListPullRequestsOptions{State: gitea.StateAll})
	require.NoError(r.t, err)
	return pulls
}

// Comments returns what an account wrote on an issue or pull request: its comments, and then its reviews and theirs.
func (r *GiteaRepo) Comments(number int, by string) (texts []string) {
	add := func(author *gitea.User, text string) {
		if author != nil && author.UserName == by && text != "" {
			texts = append(texts, text)
		}
	}
	api, index := r.as(giteaAdmin), int64(number)
	comments, _, err := api.ListIssueComments(r.Owner, r.Name, index, gitea.ListIssueCommentOptions{})
	require.NoError(r.t, err)
	for _, c := range comments {
		add(c.Poster, c.Body)
	}
	reviews, resp, err := api.ListPullReviews(r.Owner, r.Name, index, gitea.ListPullReviewsOptions{})
	if resp == nil || resp.StatusCode != http.StatusNotFound { // an issue
		require.NoError(r.t, err)
	}
	for _, review := range reviews {
		add(review.Reviewer, review.Body)
		inline, _, err := api.ListPullReviewComments(r.Owner, r.Name, index, review.ID)
		require.NoError(r.t, err)
		for _, c := range inline {
			add(c.Reviewer, c.Body)
		}
	}
	return texts
}

// File returns a file as it is on a branch or at a commit.
func (r *GiteaRepo) File(ref, path string) string {
	content, _, err := r.as(giteaAdmin).GetFile(r.Owner, r.Name, ref, path)
	require.NoError(r.t, err)
	return string(content)
}
