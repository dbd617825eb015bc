package webhooks

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/google/go-github/v62/github"

	"superagent/internal/channel"
	"superagent/internal/githubapp"
	"superagent/internal/store"
)

// result is one word from CI on a commit. The several events of one run share a suite.
type result struct {
	commit, suite, name, conclusion, url string
	reruns                               int
}

func runResult(run *github.CheckRun) result {
	return result{
		commit: run.GetHeadSHA(), suite: id(run.GetCheckSuite().GetID()), name: run.GetName(), conclusion: run.GetConclusion(), url: run.GetHTMLURL(),
	}
}

// statusResult takes each build, known by its address, for a suite.
func statusResult(commit, name, state, url string) result {
	return result{commit: commit, suite: fmt.Sprintf("%x", sha256.Sum256([]byte(name+" "+url))), name: name, conclusion: state, url: url}
}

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
	pulls = slices.DeleteFunc(pulls, func(p *github.PullRequest) bool { return p.GetHead().GetSHA() != c.commit })
	if err != nil || len(pulls) == 0 {
		return err
	}
	// Only the list of check runs tells a re-run from the first. A status, or a suite that never started, is not in it.
	results, err := r.checkRuns(ctx, c.commit)
	if err != nil && !channel.IsFinal(err) {
		return err
	}
	if !slices.ContainsFunc(results, func(listed result) bool { return listed.suite == c.suite && (listed.failed() || listed.reruns > 0) }) {
		results = append(results, c)
	}
	for _, pull := range pulls {
		r.failures(pull, results)
	}
	return nil
}

func (r *reader) failures(pull *github.PullRequest, results []result) {
	for _, c := range results {
		if c.failed() {
			e := r.base(pull.GetNumber(), fmt.Sprintf("/ci/%s/%s/%d", c.commit, c.suite, c.reruns))
			e.Fact, e.Kind, e.Ref, e.At = true, store.FailedCI, c.commit, store.Now()
			e.Text = strings.TrimSpace(fmt.Sprintf("CI failed on %.12s: %q ended in %s. %s", c.commit, c.name, c.conclusion, c.url))
			r.events = append(r.events, e)
		}
	}
}

// checkRuns returns the latest result of each check on a commit.
func (r *reader) checkRuns(ctx context.Context, commit string) (results []result, err error) {
	runs, err := r.client.CheckRuns(ctx, r.repo, commit, "all")
	slices.SortFunc(runs, func(a, b *github.CheckRun) int { return cmp.Compare(a.GetID(), b.GetID()) })
	for _, run := range runs {
		c := runResult(run)
		if i := slices.IndexFunc(results, func(old result) bool { return old.suite == c.suite && old.name == c.name }); i >= 0 {
			c.reruns = results[i].reruns + 1
			results[i] = c
		} else {
			results = append(results, c)
		}
	}
	return results, err
}

func (r *reader) pollCI(ctx context.Context) error {
	pulls, err := r.followedPulls(ctx)
	for _, pull := range pulls {
		head := pull.GetHead().GetSHA()
		results, runsErr := r.checkRuns(ctx, head)
		statuses, statusErr := r.client.Statuses(ctx, r.repo, head)
		for _, s := range statuses {
			results = append(results, statusResult(head, s.GetContext(), s.GetState(), s.GetTargetURL()))
		}
		r.failures(pull, results)
		err = cmp.Or(err, runsErr, statusErr)
	}
	return err
}
