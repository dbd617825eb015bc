package github

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/go-github/v62/github"

	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/work"
	"superagent/webhooks"
)

const (
	pollTime = 5 * time.Minute
	// overlap rereads a little, for what GitHub lists late.
	overlap = time.Minute
	// An item gets a few tries, if GitHub asks for no longer a wait than this.
	itemTries = 3
	shortWait = 2 * time.Second
)

// Poll asks for what has happened, at once and then at intervals, until ctx ends.
// GitHub never sends a webhook again, so this is also how downtime is made up.
func (g *receiver) Poll(ctx context.Context) {
	every := 30 * time.Second
	if g.cfg.WebhookSecret != "" {
		every = 5 * time.Minute
	}
	// seen saves rereading an item that has not changed.
	seen := map[string]map[int]time.Time{}
	for {
		wait := cmp.Or(g.cfg.Poll, every)
		for _, repo := range g.cfg.Repos {
			var err error
			if seen[repo], err = g.poll(ctx, repo, seen[repo]); err != nil && ctx.Err() == nil {
				g.in.Log.Warn("could not poll GitHub", "repo", repo, "error", err)
				if failed, ok := errors.AsType[*service.Error](err); ok && !failed.Final {
					wait = max(min(wait, webhooks.LongestHold), failed.RetryAfter)
				}
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
	}
}

// bounds returns when the agent first served a repository, and how far it has read.
func (g *receiver) bounds(ctx context.Context, repo string) (first, last time.Time, err error) {
	err = g.in.Store.Do(ctx, func(tx *store.Tx) {
		if tx.Marks.Get("github/first/"+repo) == "" {
			tx.Marks.Set("github/first/"+repo, tx.Now.UTC().Format(time.RFC3339))
		}
		first, _ = time.Parse(time.RFC3339, tx.Marks.Get("github/first/"+repo))
		last, _ = time.Parse(time.RFC3339, tx.Marks.Get("github/last/"+repo))
	})
	return first, last, err
}

// poll moves its mark only to times that GitHub gave, so a quiet repository is asked
// the same question, and answers 304 at no cost.
func (g *receiver) poll(ctx context.Context, repo string, seen map[int]time.Time) (map[int]time.Time, error) {
	ctx, cancel := context.WithTimeout(ctx, pollTime)
	defer cancel()
	first, last, err := g.bounds(ctx, repo)
	if err != nil {
		return seen, err
	}
	since := slices.MaxFunc([]time.Time{first, last.Add(-overlap)}, time.Time.Compare)
	r, err := g.reader(ctx, repo)
	if err != nil {
		return seen, err
	}
	issues, err := All(func(page github.ListOptions) ([]*github.Issue, *github.Response, error) {
		return r.api.Issues.ListByRepo(ctx, r.owner, r.name, &github.IssueListByRepoOptions{
			State: "all", Sort: "updated", Direction: "asc", Since: since, ListOptions: page,
		})
	})
	if err != nil {
		return seen, Failure("list issues", err)
	}
	now := map[int]time.Time{}
	for _, issue := range issues {
		it := issueOf(issue)
		if !seen[it.number].Equal(it.updated) {
			if err = r.catchUpWhole(ctx, it, since); err != nil {
				break
			}
		}
		// Times have no fractions, so a recent one may hide a further change.
		if time.Since(it.updated) > overlap {
			now[it.number] = it.updated
		}
		last = slices.MaxFunc([]time.Time{last, it.updated}, time.Time.Compare)
	}
	slices.SortStableFunc(r.events, func(a, b work.Event) int { return cmp.Compare(a.At, b.At) })
	ciErr := r.pollCI(ctx)
	// What was read is kept even if time ran out, or a long backlog would start afresh for ever.
	ctx = context.WithoutCancel(ctx)
	if err := r.addImages(ctx); err != nil {
		return seen, err
	}
	if err := g.in.Admit(ctx, r.events); err != nil {
		return seen, err
	}
	if err != nil {
		return now, err
	}
	return now, cmp.Or(g.in.Store.Do(ctx, func(tx *store.Tx) {
		tx.Marks.Set("github/last/"+repo, last.UTC().Format(time.RFC3339))
	}), ciErr)
}

// catchUpWhole adds all of an item's events or none. It tries again, since only a poll that reads
// every item moves the mark, and one that makes hundreds of calls will meet an odd failure.
func (r *reader) catchUpWhole(ctx context.Context, it item, since time.Time) error {
	whole := len(r.events)
	for try := 1; ; try++ {
		err := r.catchUp(ctx, it, since)
		if err == nil {
			return nil
		}
		r.events = r.events[:whole]
		failed, ok := errors.AsType[*service.Error](err)
		if !ok || failed.RetryAfter > shortWait || try == itemTries {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(failed.RetryAfter):
		}
	}
}

// catchUp adds all that happened on an item since a moment.
func (r *reader) catchUp(ctx context.Context, it item, since time.Time) error {
	// What is older is heard only as an edit of something known.
	hear := func(p post) error {
		t, err := r.known(ctx, r.base(p.number, p.key))
		switch {
		case err != nil:
			return err
		case t.ID != "" && t.Verdict != store.Fetched:
			return r.say(ctx, p, store.Edit)
		case p.created.Before(since):
			return nil
		}
		return r.say(ctx, p, store.Message)
	}
	err := passing(hear(it.post), r.timeline(ctx, it, since), r.under(ctx, it, func() error {
		comments, err := All(func(page github.ListOptions) ([]*github.IssueComment, *github.Response, error) {
			return r.api.Issues.ListComments(ctx, r.owner, r.name, it.number,
				&github.IssueListCommentsOptions{Since: &since, ListOptions: page})
		})
		err = Failure("list comments", err)
		for _, c := range comments {
			err = cmp.Or(err, hear(commentOf(it.number, c)))
		}
		return passing(err, r.pollReviews(ctx, it, since))
	}))
	if !it.open && !it.closed.Before(since) {
		r.state(it, it.closed)
	}
	return err
}

func (r *reader) pollReviews(ctx context.Context, it item, since time.Time) error {
	if !it.isPull {
		return nil
	}
	reviews, err := All(func(page github.ListOptions) ([]*github.PullRequestReview, *github.Response, error) {
		return r.api.PullRequests.ListReviews(ctx, r.owner, r.name, it.number, &page)
	})
	err = Failure("list reviews", err)
	for _, review := range reviews {
		if !review.GetSubmittedAt().Before(since) {
			err = cmp.Or(err, r.review(ctx, it.number, review))
		}
	}
	return err
}

// passing returns the first error that a later try may not meet. A refusal must not hold up the rest for ever.
func passing(errs ...error) error { return cmp.Or(slices.DeleteFunc(errs, service.IsFinal)...) }
