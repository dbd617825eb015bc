package matrix

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"superagent/internal/store"
	"superagent/internal/work"
)

// A request that is older than longestGap is more likely to surprise than to help.
const longestGap = 24 * time.Hour

// message is an m.room.message, and what it says.
type message struct {
	*event.Event
	content event.MessageEventContent
}

// parse fails for any other event, and for a message that was deleted or is malformed.
func parse(e *event.Event) (m message, ok bool) {
	m.Event = e
	return m, e.Type == event.EventMessage && e.StateKey == nil &&
		json.Unmarshal(e.Content.VeryRaw, &m.content) == nil && m.content.MsgType != ""
}

// apply gives a message the words of an edit, if that is a valid one. Servers pass on an edit whoever sent it.
func (m *message) apply(edit message) bool {
	if edit.Sender != m.Sender || edit.content.NewContent == nil || m.content.RelatesTo.GetReplaceID() != "" {
		return false
	}
	relation := m.content.RelatesTo
	m.content = *edit.content.NewContent
	m.content.RelatesTo = relation
	return true
}

func key(place room, e id.EventID) string { return Source + "/" + string(place.id) + "/" + string(e) }

// read puts one of a room's events in common terms, after any earlier messages that it needs as context.
func (r *receiver) read(ctx context.Context, place room, e *event.Event) ([]work.Event, error) {
	if e.Type == event.EventRedaction {
		return r.deletion(ctx, place, e)
	}
	m, ok := parse(e)
	if !ok || e.Sender == r.self {
		return nil, nil
	}
	repeat, err := store.Get(ctx, r.in.Store, func(tx *store.Tx) bool {
		t, found := tx.Triggers.ByKey(key(place, e.ID))
		return found && t.Verdict != store.Fetched
	})
	if err != nil || repeat {
		return nil, err
	}
	edited := m.content.RelatesTo.GetReplaceID()
	if edited != "" {
		original, err := r.fetch(ctx, place, edited)
		if err != nil {
			return nil, err
		}
		edit := m
		m, ok = parse(original)
		if !ok || !m.apply(edit) {
			return nil, nil
		}
	}
	root, err := r.rootOf(ctx, place, m)
	if err != nil {
		return nil, err
	}
	heard := r.event(place, root, m)
	if edited != "" {
		heard.Kind, heard.Amends, heard.Key, heard.Edited = store.Edit, heard.Key, key(place, e.ID), true
		heard.At = max(heard.At, timeOf(e))
	}
	if store.Now().Sub(heard.At) > longestGap {
		heard.Refusal = "it was over a day old when it came in"
	}
	wanted, err := r.in.Wanted(ctx, heard)
	if err == nil {
		err = r.addFile(ctx, &heard, m, wanted)
	}
	if err != nil || !wanted || root == m.ID {
		return []work.Event{heard}, err
	}
	earlier, err := r.earlier(ctx, place, root, m)
	return append(earlier, heard), err
}

// event leaves a thread the audience of a closed room, for which the core puts what takeRoom has noted.
func (r *receiver) event(place room, root id.EventID, m message) work.Event {
	text, named := words(m.content, r.self)
	e := work.Event{
		Key: key(place, m.ID), Kind: store.Message, Ref: string(m.ID), At: timeOf(m.Event), Text: text,
		Thread: store.Thread{
			Source: Source, Place: string(place.id), Ref: string(root),
			Audience: store.RoomAudience(Source, string(place.id)),
		},
		Author: work.Author{
			Handle: handle(m.Sender), Aliases: []string{string(m.Sender)},
			Name: cmp.Or(place.others[m.Sender], string(m.Sender)),
			Bot:  m.content.MsgType == event.MsgNotice || m.Sender == r.self,
		},
		Addressed: place.partner != "" || named || m.content.Mentions.Has(r.self),
	}
	if !r.isMember(m.Sender) && m.Sender != r.self {
		e.Author.Outsider = "someone who is not listed as one of the team"
	}
	return e
}

func timeOf(e *event.Event) store.Time { return min(store.Time(e.Timestamp), store.Now()) }

// deletion erases a message whoever removed it, once the homeserver shows that it is gone.
func (r *receiver) deletion(ctx context.Context, place room, redaction *event.Event) ([]work.Event, error) {
	target := cmp.Or(redaction.Redacts, id.EventID(field(redaction, "redacts"))) // it moved in room version 11
	if target == "" {
		return nil, nil
	}
	gone, err := r.fetch(ctx, place, target)
	if err != nil || gone.Type != event.EventMessage || gone.Sender == r.self || gone.Unsigned.RedactedBecause == nil {
		return nil, err
	}
	m := message{Event: gone}
	root, err := r.rootOf(ctx, place, m)
	e := r.event(place, root, m)
	e.Kind, e.Amends, e.Key, e.At = store.Deletion, e.Key, e.Key+"/deletion", store.Now()
	return []work.Event{e}, err
}
