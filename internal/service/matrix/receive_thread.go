package matrix

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/work"
	"superagent/webhooks"
)

const (
	// maxEarlier is how many replies are fetched of a thread whose start the store lacks.
	maxEarlier = 20
	// maxOpened is how many of a thread's earlier replies have their files read, besides its first message.
	maxOpened = 10
	// maxLookedOver is how many of a thread's triggers are searched for such files.
	maxLookedOver = 200
)

// rootOf returns the first message of a message's thread. A plain reply joins the thread of what it answers.
func (r *receiver) rootOf(ctx context.Context, place room, m message) (id.EventID, error) {
	if root := validID(m.content.RelatesTo.GetThreadParent()); root != "" {
		return root, nil
	}
	parentID := validID(m.content.RelatesTo.GetReplyTo())
	known, err := store.Get(ctx, r.in.Store, func(tx *store.Tx) id.EventID {
		for _, eventID := range []id.EventID{m.ID, parentID} {
			if t, found := tx.Triggers.ByKey(key(place, eventID)); found {
				return id.EventID(tx.Threads.Get(t.Thread).Ref)
			}
		}
		return ""
	})
	if err != nil || known != "" || parentID == "" {
		return cmp.Or(known, m.ID), err
	}
	e, err := r.fetch(ctx, place, parentID)
	if service.IsFinal(err) {
		return m.ID, nil
	}
	if err != nil {
		return "", err
	}
	parent, _ := parse(e)
	if relation := parent.content.RelatesTo; relation != nil && relation.Type != "" { // no thread can start at such
		return cmp.Or(validID(relation.GetThreadParent()), m.ID), nil
	}
	return parentID, nil
}

// earlier fetches what the store lacks of a reply's thread: its start, or files that were shared before anyone asked.
func (r *receiver) earlier(ctx context.Context, place room, root id.EventID, reply message) ([]work.Event, error) {
	var (
		known   bool
		waiting []id.EventID
	)
	err := r.in.Store.Read(ctx, func(tx *store.Tx) error {
		known, waiting = lacking(tx, place, root)
		return nil
	})
	if err != nil {
		return nil, err
	}
	var found []*event.Event
	needed := waiting
	if !known {
		found, err = r.replies(ctx, place, root)
		if err != nil && !service.IsFinal(err) {
			return nil, err
		}
		needed = append([]id.EventID{root}, waiting...)
	}
	for _, eventID := range needed {
		e, err := r.fetch(ctx, place, eventID)
		if err == nil {
			found = append(found, e)
		} else if !service.IsFinal(err) { // better to answer without it than not at all
			return nil, err
		}
	}
	found = slices.DeleteFunc(found, func(e *event.Event) bool {
		return e.ID == reply.ID || (e.ID != root && (e.Sender == r.self || e.Timestamp > reply.Timestamp))
	})
	return r.asContext(ctx, place, root, found, waiting)
}

// lacking says whether the store has a thread's start, and lists its messages whose files are unread, newest first.
func lacking(tx *store.Tx, place room, root id.EventID) (known bool, waiting []id.EventID) {
	first, known := tx.Triggers.ByKey(key(place, root))
	thread, _ := tx.Threads.At(Source, string(place.id), string(root))
	unread := func(t store.Trigger) bool {
		return t.Event == store.Message && !t.Withheld &&
			strings.HasSuffix(tx.Triggers.Current(t).Text, webhooks.Unopened)
	}
	for _, t := range slices.Backward(tx.Triggers.Last(thread.ID, maxLookedOver)) {
		if t.ID != first.ID && len(waiting) < maxOpened && unread(t) {
			waiting = append(waiting, id.EventID(t.Ref))
		}
	}
	if unread(first) {
		waiting = append(waiting, root)
	}
	return known, waiting
}

// asContext takes messages with the newest first, and returns their events with the oldest first.
func (r *receiver) asContext(
	ctx context.Context, place room, root id.EventID, found []*event.Event, waiting []id.EventID,
) (events []work.Event, _ error) {
	opened := 0
	for _, e := range found {
		m, ok := parse(e)
		if !ok {
			continue
		}
		if bundled := e.Unsigned.Relations; bundled != nil && bundled.LatestEdit != nil {
			if edit, ok := parse(bundled.LatestEdit); ok {
				m.apply(edit)
			}
		}
		fetched := r.event(place, root, m)
		fetched.Fetched, fetched.Completes = true, slices.Contains(waiting, e.ID)
		if m.content.URL != "" {
			opened++
		}
		var err error
		if e.Sender == r.self {
			fetched.Text, err = r.ownWords(ctx, e)
		} else {
			err = r.addFile(ctx, &fetched, m, opened <= maxOpened || e.ID == root)
		}
		if err != nil {
			return nil, err
		}
		events = append(events, fetched)
	}
	slices.Reverse(events)
	return events, nil
}

// ownWords takes the text of one of the agent's posts from the store. Its body also has the card, which no model sees.
func (r *receiver) ownWords(ctx context.Context, e *event.Event) (string, error) {
	return store.Get(ctx, r.in.Store, func(tx *store.Tx) string {
		post, _ := tx.Posts.Find(field(e, marker))
		return cmp.Or(post.Text, "[something that the agent posted]")
	})
}
