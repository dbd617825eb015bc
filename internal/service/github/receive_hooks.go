package github

import (
	"context"
	"encoding/json"
	"strconv"

	"github.com/google/go-github/v62/github"

	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/work"
)

// events reads a delivery. What go-github does not know holds nothing for us.
func (g *receiver) events(ctx context.Context, payload []byte) ([]work.Event, error) {
	var (
		d    delivery
		from struct {
			Repository struct {
				Name string `json:"full_name"`
			} `json:"repository"`
		}
	)
	_, _ = json.Unmarshal(payload, &d), json.Unmarshal(d.Body, &from)
	hook, _ := github.ParseWebHook(d.Event, d.Body)
	repo, served := g.cfg.Serves(from.Repository.Name)
	if !served {
		return nil, nil
	}
	r, err := g.reader(ctx, repo)
	if err != nil {
		return nil, err
	}
	err = r.hook(ctx, hook)
	if service.IsFinal(err) {
		g.in.Log.Warn("GitHub refused a question about an event", "event", d.Event, "repo", repo, "error", err)
		err = nil
	}
	if err == nil {
		err = r.addImages(ctx)
	}
	return r.events, err
}

func (r *reader) hook(ctx context.Context, hook any) error {
	switch h := hook.(type) {
	case *github.IssuesEvent:
		return r.action(ctx, h.GetAction(), issueOf(h.GetIssue()), h.GetSender(), h.GetAssignee())
	case *github.PullRequestEvent:
		if h.GetAction() == "review_requested" {
			h.Assignee = h.GetRequestedReviewer()
		}
		return r.action(ctx, h.GetAction(), pullOf(h.GetPullRequest()), h.GetSender(), h.GetAssignee())
	case *github.IssueCommentEvent:
		return r.under(ctx, issueOf(h.GetIssue()), func() error {
			return r.say(ctx, commentOf(h.GetIssue().GetNumber(), h.GetComment()), kindOf(h.GetAction()))
		})
	case *github.PullRequestReviewEvent:
		if h.GetAction() != "submitted" {
			return nil
		}
		pull := pullOf(h.GetPullRequest())
		return r.under(ctx, pull, func() error { return r.review(ctx, pull.number, h.GetReview()) })
	case *github.PullRequestReviewCommentEvent:
		pull := pullOf(h.GetPullRequest())
		return r.under(ctx, pull, func() error {
			return r.inline(ctx, pull.number, h.GetComment(), kindOf(h.GetAction()))
		})
	case *github.CheckRunEvent:
		return r.ci(ctx, RunCheck(h.GetCheckRun()))
	case *github.CheckSuiteEvent:
		return r.ci(ctx, SuiteCheck(h.GetCheckSuite()))
	case *github.WorkflowRunEvent:
		return r.ci(ctx, WorkflowCheck(h.GetWorkflowRun()))
	case *github.StatusEvent:
		status := &github.RepoStatus{Context: h.Context, State: h.State, TargetURL: h.TargetURL}
		return r.ci(ctx, StatusCheck(h.GetSHA(), status))
	}
	return nil
}

func id(n int64) string { return strconv.FormatInt(n, 10) }

func kindOf(action string) string {
	switch action {
	case "edited":
		return store.Edit
	case "deleted":
		return store.Deletion
	}
	return store.Message
}

// action reads what happened to an issue or pull request itself. It may concern a target.
func (r *reader) action(ctx context.Context, action string, it item, by, target *github.User) error {
	switch action {
	case "opened", "deleted":
		return r.say(ctx, it.post, kindOf(action))
	case "edited":
		return r.editOpening(ctx, it)
	case "closed":
		r.state(it, it.closed)
	case "reopened":
		return r.fromTimeline(ctx, it, func() error { r.state(it, it.updated); return nil })
	case "assigned", "review_requested":
		if r.isAgent(target) {
			return r.fromTimeline(ctx, it, func() error { return r.handOver(ctx, it, action, by, it.updated) })
		}
	}
	return nil
}

// fromTimeline prefers the timeline's record of a change to a payload's, which has
// no time of its own to make a key from. Polling sees the timeline too.
func (r *reader) fromTimeline(ctx context.Context, it item, otherwise func() error) error {
	before := len(r.events)
	err := r.timeline(ctx, it, it.updated.Add(-timelineSlack))
	if len(r.events) > before || (err != nil && !service.IsFinal(err)) {
		return err
	}
	return otherwise()
}
