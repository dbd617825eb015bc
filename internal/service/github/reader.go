package github

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"

	"superagent/internal/identity"
	"superagent/internal/service"
	"superagent/internal/service/forgekit"
	"superagent/internal/store"
	"superagent/internal/work"
)

const timelineSlack = time.Minute

// reader turns what happened in one repository into events.
type reader struct {
	*receiver
	api               *github.Client
	repo, owner, name string
	self              string
	mention           *regexp.Regexp
	events            []work.Event
	// pictured holds the posts that show images, by their events' keys.
	pictured map[string]post
}

func (g *receiver) reader(ctx context.Context, repo string) (*reader, error) {
	r := &reader{receiver: g, repo: repo, pictured: map[string]post{}}
	r.api, r.owner, r.name = g.client.API(repo)
	var err error
	if r.self, err = g.client.Self(ctx); err != nil {
		return nil, err
	}
	name := strings.TrimPrefix(cmp.Or(g.cfg.Mention, strings.TrimSuffix(r.self, "[bot]")), "@")
	r.mention = regexp.MustCompile(`(?i)(^|[^\w@/])@` + regexp.QuoteMeta(name) + `(?:\[bot\])?($|[^\w/-])`)
	return r, r.noteCloneURL(ctx)
}

// noteCloneURL leaves in the store what a task needs in order to clone the repository.
func (r *reader) noteCloneURL(ctx context.Context) error {
	known, err := store.Get(ctx, r.in.Store, func(tx *store.Tx) string { return tx.Marks.Get(store.CloneMark(r.repo)) })
	if known != "" || err != nil {
		return err
	}
	url, err := r.client.CloneURL(ctx, r.repo)
	if err != nil && !service.IsFinal(err) {
		return err
	}
	return r.in.Store.Do(ctx, func(tx *store.Tx) { tx.Marks.Set(store.CloneMark(r.repo), url) })
}

func (r *reader) isSelf(u *github.User) bool { return strings.EqualFold(u.GetLogin(), r.self) }

// shared reports whether the account is a person's, and the agent goes by another name.
func (r *reader) shared() bool {
	return r.cfg.Mention != "" && !strings.EqualFold(strings.TrimPrefix(r.cfg.Mention, "@"), r.self)
}

// isAgent reports whether what is handed to u is meant for the agent.
func (r *reader) isAgent(u *github.User) bool { return r.isSelf(u) && !r.shared() }

// isOwn spots the agent's own words. On an account that it shares with a person, only its marker tells.
func (r *reader) isOwn(p post) bool {
	return r.isSelf(p.author) && (!r.shared() || forgekit.Marked(p.body))
}

func (r *reader) base(number int, key string) work.Event {
	thread := store.Thread{Source: Source, Place: r.repo, Ref: strconv.Itoa(number)}
	return work.Event{Key: thread.Key() + key, Thread: thread}
}

func (r *reader) known(ctx context.Context, e work.Event) (t store.Trigger, err error) {
	return store.Get(ctx, r.in.Store, func(tx *store.Tx) store.Trigger {
		t, _ := tx.Triggers.ByKey(e.Key)
		return t
	})
}

// author asks the API, since a payload says nothing reliable of what someone may do.
func (r *reader) author(ctx context.Context, u *github.User) (work.Author, error) {
	author := work.Author{
		Handle:  identity.Handle(Source, u.GetLogin()),
		Aliases: []string{u.GetLogin()}, Name: u.GetLogin(), Bot: u.GetType() == "Bot",
	}
	if author.Bot {
		return author, nil
	}
	writes, err := r.client.CanWrite(ctx, r.repo, u.GetLogin())
	if !writes {
		author.Outsider = "someone without write permission"
	}
	if service.IsFinal(err) {
		author.Outsider, err = fmt.Sprintf("someone whose permission GitHub would not give (%v)", err), nil
	}
	return author, err
}

// say adds the event of a post being made, edited or deleted.
func (r *reader) say(ctx context.Context, p post, kind string) (err error) {
	if r.isOwn(p) || p.number == 0 {
		return nil
	}
	r.notePictures(p)
	e := r.base(p.number, p.key)
	e.Kind, e.Ref, e.At = kind, p.ref, store.At(p.created)
	e.Edited = kind != store.Message || !p.updated.Equal(p.created)
	e.Addressed = r.mention.MatchString(forgekit.Spoken(p.body))
	e.Text = r.mention.ReplaceAllString(p.text(), "${1}"+work.Name+"${2}")
	switch kind {
	case store.Edit:
		e.Amends, e.Key, e.At = e.Key, fmt.Sprintf("%s/edit/%d", e.Key, p.updated.Unix()), store.At(p.updated)
	case store.Deletion:
		e.Amends, e.Key, e.At = e.Key, e.Key+"/deletion", store.Now()
	}
	if e.Author, err = r.author(ctx, p.author); err == nil {
		r.events = append(r.events, e)
	}
	return err
}

// editOpening passes over an old issue that was never heard, whose mention is not news.
func (r *reader) editOpening(ctx context.Context, it item) error {
	t, err := r.known(ctx, r.base(it.number, ""))
	if err != nil || t.ID == "" || t.Verdict == store.Fetched {
		return err
	}
	return r.say(ctx, it.post, store.Edit)
}

// under runs read, and if that adds events, adds their issue's opening post as context.
func (r *reader) under(ctx context.Context, it item, read func() error) error {
	before := len(r.events)
	if err := read(); err != nil || len(r.events) == before {
		return err
	}
	r.notePictures(it.post)
	if t, err := r.known(ctx, r.base(it.number, "")); err != nil || t.ID != "" {
		return err
	}
	after := len(r.events)
	if err := r.say(ctx, it.post, store.Message); err != nil || len(r.events) == after {
		return err
	}
	parent := r.events[after]
	parent.Fetched = true
	r.events = slices.Insert(r.events[:after], before, parent)
	return nil
}

// review adds a review and all its inline comments, so that they are heard as one batch.
func (r *reader) review(ctx context.Context, number int, review *github.PullRequestReview) error {
	state := strings.ToLower(review.GetState())
	if state == "pending" || r.isOwn(reviewOf(number, review)) {
		return nil
	}
	// A review's own list leaves out line numbers.
	comments, err := All(func(page github.ListOptions) ([]*github.PullRequestComment, *github.Response, error) {
		return r.api.PullRequests.ListComments(ctx, r.owner, r.name, number,
			&github.PullRequestListCommentsOptions{ListOptions: page})
	})
	if err = Failure("list review comments", err); err != nil && !service.IsFinal(err) {
		return err
	}
	if state != "commented" || review.GetBody() != "" {
		if err := r.say(ctx, reviewOf(number, review), store.Message); err != nil {
			return err
		}
	}
	for _, c := range comments {
		if c.GetPullRequestReviewID() == review.GetID() {
			p := inlineOf(number, c)
			p.created = cmp.Or(review.GetSubmittedAt().Time, p.created)
			if err := r.say(ctx, p, store.Message); err != nil {
				return err
			}
		}
	}
	return nil
}

// inline adds a review comment, with the rest of its review if that has not come first.
func (r *reader) inline(ctx context.Context, number int, c *github.PullRequestComment, kind string) error {
	p := inlineOf(number, c)
	t, err := r.known(ctx, r.base(number, p.key))
	if err == nil && t.ID == "" && kind == store.Message && !r.isOwn(p) {
		var review *github.PullRequestReview
		review, _, err = r.api.PullRequests.GetReview(ctx, r.owner, r.name, number, c.GetPullRequestReviewID())
		if err = Failure("get a review", err); err == nil {
			err = r.review(ctx, number, review)
		}
	}
	if err != nil && !service.IsFinal(err) {
		return err
	}
	return r.say(ctx, p, kind)
}

// timeline adds the times since a moment that an item was handed to the agent, or reopened.
func (r *reader) timeline(ctx context.Context, it item, since time.Time) error {
	entries, err := All(func(page github.ListOptions) ([]*github.IssueEvent, *github.Response, error) {
		return r.api.Issues.ListIssueEvents(ctx, r.owner, r.name, it.number, &page)
	})
	for _, e := range entries {
		if e.GetEvent() == "reopened" && it.open && !e.GetCreatedAt().Before(since) {
			r.state(it, e.GetCreatedAt().Time)
		}
		by, target := cmp.Or(e.Assigner, e.Actor), e.Assignee
		if e.GetEvent() == "review_requested" {
			by, target = cmp.Or(e.ReviewRequester, e.Actor), e.RequestedReviewer
		} else if e.GetEvent() != "assigned" {
			continue
		}
		if r.isAgent(target) && !e.GetCreatedAt().Before(since) {
			if err := r.handOver(ctx, it, e.GetEvent(), by, e.GetCreatedAt().Time); err != nil {
				return err
			}
		}
	}
	return Failure("list an issue's events", err)
}

// handOver is a request from whoever assigned the agent, whatever the item's author may do.
func (r *reader) handOver(ctx context.Context, it item, action string, by *github.User, at time.Time) error {
	return r.under(ctx, it, func() (err error) {
		e := r.base(it.number, fmt.Sprintf("/%s/%d", action, at.Unix()))
		e.Kind, e.Ref, e.At, e.Addressed, e.Text = store.Message, it.ref, store.At(at), true, "Assigned this to you."
		if action == "review_requested" {
			e.Text = "Asked you to review this pull request."
		}
		if e.Author, err = r.author(ctx, by); err == nil && !r.isSelf(by) {
			r.events = append(r.events, e)
		}
		return err
	})
}

// state adds the fact that a pull request was merged, closed or reopened.
func (r *reader) state(it item, at time.Time) {
	kind := store.Closed
	switch {
	case !it.isPull:
		return
	case it.open:
		kind = store.Reopened
	case it.merged:
		kind = store.Merged
	}
	e := r.base(it.number, fmt.Sprintf("/%s/%d", kind, at.Unix()))
	e.Fact, e.Kind, e.At, e.Text = true, kind, store.At(at), "The pull request was "+kind+"."
	r.events = append(r.events, e)
}
