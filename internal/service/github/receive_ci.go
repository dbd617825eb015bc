package github

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/google/go-github/v62/github"

	"superagent/internal/service"
	"superagent/internal/store"
)

// followedPulls returns the open pull requests that tasks follow, with their heads as they are now.
func (r *reader) followedPulls(ctx context.Context) ([]*github.PullRequest, error) {
	threads, err := store.Get(ctx, r.in.Store, func(tx *store.Tx) []store.Thread {
		return tx.Threads.Followed(Source, r.repo)
	})
	if len(threads) == 0 {
		return nil, err
	}
	pulls, err := All(func(page github.ListOptions) ([]*github.PullRequest, *github.Response, error) {
		return r.api.PullRequests.List(ctx, r.owner, r.name,
			&github.PullRequestListOptions{State: "open", ListOptions: page})
	})
	return slices.DeleteFunc(pulls, func(p *github.PullRequest) bool {
		return !slices.ContainsFunc(threads, func(t store.Thread) bool { return t.Ref == strconv.Itoa(p.GetNumber()) })
	}), Failure("list pull requests", err)
}

// ci matches a failure by commit, since a fork's events name no pull request. One for an outdated commit matches none.
func (r *reader) ci(ctx context.Context, told Check) error {
	if !told.Failed() {
		return nil
	}
	pulls, err := r.followedPulls(ctx)
	pulls = slices.DeleteFunc(pulls, func(p *github.PullRequest) bool { return p.GetHead().GetSHA() != told.Commit })
	if err != nil || len(pulls) == 0 {
		return err
	}
	// Most events do not tell a re-run from the first, and the API does. What it does not list is taken as told.
	ci, err := r.client.CI(ctx, r.repo, told.Commit)
	if err != nil && !service.IsFinal(err) {
		return err
	}
	if !slices.ContainsFunc(ci.Checks, func(listed Check) bool {
		return listed.Suite == told.Suite && (listed.Failed() || listed.Reruns > told.Reruns)
	}) {
		ci.Checks = append(ci.Checks, told)
	}
	for _, pull := range pulls {
		r.failures(pull, ci.Checks)
	}
	return nil
}

func (r *reader) failures(pull *github.PullRequest, checks []Check) {
	for _, c := range checks {
		if c.Failed() {
			e := r.base(pull.GetNumber(), fmt.Sprintf("/ci/%s/%s/%d", c.Commit, c.Suite, c.Reruns))
			e.Fact, e.Kind, e.Ref, e.At = true, store.FailedCI, c.Commit, store.Now()
			e.Text = strings.TrimSpace(fmt.Sprintf("CI failed on %.12s: %q ended in %s. %s",
				c.Commit, c.Name, c.Conclusion, c.URL))
			r.events = append(r.events, e)
		}
	}
}

func (r *reader) pollCI(ctx context.Context) error {
	pulls, err := r.followedPulls(ctx)
	for _, pull := range pulls {
		ci, readErr := r.client.CI(ctx, r.repo, pull.GetHead().GetSHA())
		r.failures(pull, ci.Checks)
		err = cmp.Or(err, readErr)
	}
	return err
}
