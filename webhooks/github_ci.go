package webhooks

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/google/go-github/v62/github"

	"superagent/internal/githubapp"
	"superagent/internal/store"
)

// result is one word from CI on a commit. The several events of one run share a suite.
type result struct{ commit, suite, name, conclusion, url string }

func (c result) failed() bool {
	return slices.Contains([]string{"failure", "error", "timed_out", "startup_failure"}, c.conclusion)
}

// followedPulls returns the open pull requests that tasks follow, with their heads as they are now.
func (r *reader) followedPulls(ctx context.Context) ([]*github.PullRequest, error) {
	threads, err := store.Get(ctx, r.in.store, func(tx *store.Tx) []store.Thread { return tx.FollowedThreads(store.GitHub, r.repo) })
	if len(threads) == 0 {
		return nil, err
	}
	pulls, err := githubapp.All(func(page github.ListOptions) ([]*github.PullRequest, *github.Response, error) {
		return r.api.PullRequests.List(ctx, r.owner, r.name, &github.PullRequestListOptions{State: "open", ListOptions: page})
	})
	return slices.DeleteFunc(pulls, func(p *github.PullRequest) bool {
		return !slices.ContainsFunc(threads, func(t store.Thread) bool { return t.Ref == strconv.Itoa(p.GetNumber()) })
	}), githubapp.Failure("list pull requests", err)
}

// ci matches a failure by commit, since a fork's events name no pull request. One for an outdated commit matches none.
func (r *reader) ci(ctx context.Context, c result) error {
	if !c.failed() {
		return nil
	}
	pulls, err := r.followedPulls(ctx)
	for _, pull := range pulls {
		r.failure(pull, c)
	}
	return err
}

func (r *reader) failure(pull *github.PullRequest, c result) {
	if c.failed() && pull.GetHead().GetSHA() == c.commit {
		e := r.base(pull.GetNumber(), "/ci/"+c.commit+"/"+c.suite)
		e.Fact, e.Kind, e.Ref, e.At = true, store.FailedCI, c.commit, store.Now()
		e.Text = strings.TrimSpace(fmt.Sprintf("CI failed on %.12s: %q ended in %s. %s", c.commit, c.name, c.conclusion, c.url))
		r.events = append(r.events, e)
	}
}

func (r *reader) pollCI(ctx context.Context) error {
	pulls, err := r.followedPulls(ctx)
	for _, pull := range pulls {
		head := pull.GetHead().GetSHA()
		runs, err := githubapp.All(func(page github.ListOptions) ([]*github.CheckRun, *github.Response, error) {
			list, resp, err := r.api.Checks.ListCheckRunsForRef(ctx, r.owner, r.name, head, &github.ListCheckRunsOptions{ListOptions: page})
			if err != nil {
				return nil, resp, err
			}
			return list.CheckRuns, resp, nil
		})
		if err != nil {
			return githubapp.Failure("list check runs", err)
		}
		for _, run := range runs {
			r.failure(pull, result{head, id(run.GetCheckSuite().GetID()), run.GetName(), run.GetConclusion(), run.GetHTMLURL()})
		}
		combined, _, err := r.api.Repositories.GetCombinedStatus(ctx, r.owner, r.name, head, &github.ListOptions{PerPage: 100})
		if err != nil {
			return githubapp.Failure("list statuses", err)
		}
		for _, s := range combined.Statuses {
			r.failure(pull, result{head, s.GetContext(), s.GetContext(), s.GetState(), s.GetTargetURL()})
		}
	}
	return err
}
