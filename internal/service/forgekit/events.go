package forgekit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"superagent/internal/identity"
	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/work"
)

// watched is how many of a thread's latest triggers are looked at for deletions.
const watched = 200

// ErrConfidential is why a Site refuses an item that not all the team may read. What was heard of it is erased.
var ErrConfidential = errors.New("it is confidential, so the agent does not read it")

// reader compares an issue or pull request with what the store has heard of it.
type reader struct {
	listener
	thread  store.Thread
	number  int
	self    string
	mention *regexp.Regexp
	// since is when news begins. What is older is heard only as an edit of something known.
	since time.Time
}

// name is what people write after @.
func (b *Base) name(self string) string {
	return strings.TrimPrefix(cmp.Or(b.settings.Mention, self), "@")
}

func (l listener) threadOf(repo string, number int) store.Thread {
	return store.Thread{Source: l.Source(), Place: repo, Ref: strconv.Itoa(number)}
}

// events returns all that is new on an item, so that a review and its comments are heard as one batch.
func (l listener) events(ctx context.Context, repo string, at Nudge, since time.Time) ([]work.Event, error) {
	self, err := l.Self(ctx)
	if err != nil {
		return nil, err
	}
	r := reader{
		listener: l, thread: l.threadOf(repo, at.Number), number: at.Number, self: self, since: since,
		// A login may have dots in it, and so may the end of a sentence.
		mention: regexp.MustCompile(`(?i)(^|[^\w@/])@` + regexp.QuoteMeta(l.name(self)) + `(\.*(?:$|[^\w/.-]))`),
	}
	// These are read first: a comment that is heard while the item is being read must not seem deleted.
	heard, err := store.Get(ctx, l.in.Store, func(tx *store.Tx) []store.Trigger {
		thread, _ := tx.Threads.At(r.thread.Source, repo, r.thread.Ref)
		return tx.Triggers.Last(thread.ID, watched)
	})
	if err != nil {
		return nil, err
	}
	it, err := l.site.Item(ctx, repo, at.Number)
	if errors.Is(err, ErrConfidential) || at.Gone && Missing(err) {
		return r.deletions(heard, nil), nil
	} else if err != nil {
		return nil, err
	}
	events, err := r.news(ctx, it)
	if err != nil {
		return nil, err
	}
	events = append(events, r.deletions(heard, it.Posts)...)
	if it.Fate != "" && !it.FateAt.Before(since) {
		events = append(events, work.Event{
			Key: fmt.Sprintf("%s/%s/%d", r.thread.Key(), it.Fate, it.FateAt.Unix()), Thread: r.thread,
			Fact: true, Kind: it.Fate, At: store.At(it.FateAt), Text: "The pull request was " + it.Fate + ".",
		})
	}
	return events, r.addPictures(ctx, events, it.Posts)
}

// news returns what people said and asked, by time, after the opening post if that is needed as context.
func (r reader) news(ctx context.Context, it Item) (events []work.Event, err error) {
	known := map[string]store.Trigger{}
	err = r.in.Store.Read(ctx, func(tx *store.Tx) error {
		for _, p := range it.Posts {
			if t, found := tx.Triggers.ByKey(r.key(p)); found {
				known[t.Key] = tx.Triggers.Current(t)
			}
		}
		return nil
	})
	add := func(e work.Event, by string) {
		if err == nil {
			e.Author, err = r.author(ctx, by)
			events = append(events, e)
		}
	}
	for _, p := range it.Posts {
		switch e, t := r.message(p), known[r.key(p)]; {
		case r.isOwn(p):
		case t.ID == "" || t.Verdict == store.Fetched:
			if !p.At.Before(r.since) {
				add(e, p.Author)
			}
		case r.edited(p, t):
			e.Amends, e.Kind, e.Edited, e.At = e.Key, store.Edit, true, store.At(later(p.At, p.Updated))
			e.Key += fmt.Sprintf("/edit/%d/%x", p.Updated.Unix(), crc32.ChecksumIEEE([]byte(e.Text)))
			add(e, p.Author)
		}
	}
	for _, h := range it.Handovers {
		if strings.EqualFold(h.To, r.self) && h.By != r.self && !r.shared() && !h.At.Before(r.since) {
			add(r.request(h), h.By)
		}
	}
	opening := r.message(it.Posts[0])
	if len(events) > 0 && events[0].Key != opening.Key && known[opening.Key].ID == "" && !r.isOwn(it.Posts[0]) {
		opening.Fetched = true
		add(opening, it.Posts[0].Author)
		last := len(events) - 1
		events = slices.Concat(events[last:], events[:last])
	}
	slices.SortStableFunc(events, func(a, b work.Event) int { return cmp.Compare(a.At, b.At) })
	return events, err
}

// key is the same for a comment whether or not it has come to begin a thread.
func (r reader) key(p Post) string {
	switch {
	case p.ID == 0:
		return r.thread.Key()
	case p.Kind == "review":
		return fmt.Sprint(r.thread.Key(), "/review/", p.ID)
	}
	return fmt.Sprint(r.thread.Key(), "/comment/", p.ID)
}

func (r reader) words(text string) string {
	return r.mention.ReplaceAllString(strings.TrimSpace(text), "${1}"+work.Name+"${2}")
}

func (r reader) message(p Post) work.Event {
	return work.Event{
		Key: r.key(p), Thread: r.thread, Kind: store.Message, Ref: p.Ref(), At: store.At(p.At),
		Text: r.words(p.Heading + "\n\n" + Visible(p.Text)), Edited: !p.Updated.IsZero(),
		Addressed: r.mention.MatchString(Spoken(p.Text)),
	}
}

// edited reports whether a post says something other than t, its latest version in the store.
func (r reader) edited(p Post, t store.Trigger) bool {
	if t.Deleted || t.Withheld || store.At(later(p.At, p.Updated)) < t.At {
		return false
	}
	if p.Path != "" { // a push moves the line, and with it the heading
		return !strings.HasSuffix(t.Text, r.words("x\n\n" + Visible(p.Text))[1:])
	}
	return r.message(p).Text != t.Text
}

// request is from whoever handed the item to the agent, whatever the item's author may do.
func (r reader) request(h Handover) work.Event {
	e := work.Event{
		Key: fmt.Sprint(r.thread.Key(), "/handover/", h.ID), Thread: r.thread, Kind: store.Message, Ref: "issue",
		At: store.At(h.At), Addressed: true, Text: "Assigned this to you.",
	}
	if h.Review {
		e.Text = "Asked you to review this pull request."
	}
	return e
}

// deletions returns an event for each post that was heard and is no longer there.
func (r reader) deletions(heard []store.Trigger, posts []Post) (events []work.Event) {
	there := map[string]bool{}
	for _, p := range posts {
		there[r.key(p)] = true
	}
	for _, t := range heard {
		rest, ours := strings.CutPrefix(t.Key, r.thread.Key())
		isPost := rest == "" || strings.HasPrefix(rest, "/comment/") || strings.HasPrefix(rest, "/review/")
		if !ours || !isPost || there[t.Key] || t.Amends != "" || t.Deleted {
			continue
		}
		author := work.Author{Handle: t.Person, Name: t.Name, Bot: t.Bot}
		if !t.Trusted {
			author.Outsider = noPermission
		}
		events = append(events, work.Event{
			Key: t.Key + "/deletion", Amends: t.Key, Thread: r.thread, Kind: store.Deletion, Ref: t.Ref,
			At: store.Now(), Author: author, Edited: true,
		})
	}
	return events
}

// shared reports whether the account is a person's, and the agent goes by another name.
func (r reader) shared() bool { return !strings.EqualFold(r.name(r.self), r.self) }

// isOwn spots the agent's own words. On an account that it shares with a person, only its marker tells.
func (r reader) isOwn(p Post) bool { return p.Author == r.self && (!r.shared() || Marked(p.Text)) }

const noPermission = "someone without write permission"

func (r reader) author(ctx context.Context, login string) (work.Author, error) {
	account, err := r.account(ctx, r.thread.Place, login)
	author := work.Author{
		Handle: identity.Handle(r.Source(), login), Aliases: []string{login}, Name: login, Bot: account.Bot,
	}
	if !account.Writes && !account.Bot {
		author.Outsider = noPermission
	}
	if service.IsFinal(err) {
		author.Outsider, err = fmt.Sprintf("someone whose permission %s would not give (%v)", r.service.Title, err), nil
	}
	return author, err
}

// failures returns the failed checks on the heads of the open pull requests that tasks follow.
func (l listener) failures(ctx context.Context, repo string) (events []work.Event, err error) {
	threads, err := store.Get(ctx, l.in.Store, func(tx *store.Tx) []store.Thread {
		return tx.Threads.Followed(l.Source(), repo)
	})
	for _, followed := range threads {
		number, _ := strconv.Atoi(followed.Ref)
		pull, checks, failed := l.site.Checks(ctx, repo, number)
		if pull.Head != "" || !service.IsFinal(failed) { // or else it is an issue
			err = cmp.Or(err, l.passing(repo, failed))
		}
		thread := l.threadOf(repo, number)
		for _, c := range checks {
			if c.Failed && pull.Open {
				events = append(events, work.Event{
					Key: thread.Key() + "/ci/" + pull.Head + "/" + c.Attempt, Thread: thread,
					Fact: true, Kind: store.FailedCI, Ref: pull.Head, At: store.Now(),
					Text: strings.TrimSpace(fmt.Sprintf("CI failed on %.12s: %q ended in %s. %s",
						pull.Head, c.Name, c.Conclusion, c.URL)),
				})
			}
		}
	}
	return events, err
}
