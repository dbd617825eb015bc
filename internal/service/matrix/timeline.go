package matrix

import (
	"context"
	"slices"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"
)

const (
	pageSize = 50
	// maxPages bounds one look into a room's past.
	maxPages = 100
)

// timeline is the end of what happened in a room since the last sync. If it is Limited, there was more before it.
type timeline struct {
	Events  eventList
	Limited bool
	Before  string `json:"prev_batch"`
}

// whole returns all that is new to the agent in a room, oldest first. In one that it has just
// joined, that starts at its invitation: people write before it is in, and what is older was not meant for it.
func (c *client) whole(ctx context.Context, roomID id.RoomID, t timeline, since string) ([]*event.Event, error) {
	events, filter := []*event.Event(t.Events), &mautrix.FilterPart{NotTypes: []event.Type{event.EventReaction}}
	invites := func(e *event.Event) bool { return c.isOwn(e, "invite") }
	if t.Limited && t.Before != "" {
		gap, err := c.back(ctx, roomID, t.Before, since, filter, func(*event.Event) bool { return false })
		if err != nil {
			return nil, err
		}
		events = slices.Concat(gap, t.Events)
	}
	joined := lastIndex(events, func(e *event.Event) bool {
		return c.isOwn(e, "join") && membershipBefore(e) != "join" // or it is only a new name
	})
	if joined < 0 {
		return events, nil
	}
	sinceJoining := events[joined:]
	if membershipBefore(events[joined]) != "invite" {
		return sinceJoining, nil
	}
	if !slices.ContainsFunc(events, invites) && t.Before != "" {
		past, err := c.back(ctx, roomID, t.Before, "", filter, invites)
		if err != nil {
			return nil, err
		}
		events = slices.Concat(past, t.Events)
	}
	if invited := lastIndex(events, invites); invited >= 0 {
		return events[invited:], nil
	}
	return sinceJoining, nil
}

// back pages from one position to an earlier one, or to an event that is far enough. It returns the oldest first.
func (c *client) back(
	ctx context.Context, roomID id.RoomID, from, to string, filter *mautrix.FilterPart, enough func(*event.Event) bool,
) (events []*event.Event, _ error) {
	for n := 1; ; n++ {
		page, err := c.pageBefore(ctx, roomID, from, to, filter)
		if err != nil {
			return nil, err
		}
		events = append(events, page.Chunk...)
		// An empty page is not the end: its events may only be hidden.
		if page.End == "" || page.End == from || slices.ContainsFunc(page.Chunk, enough) {
			break
		}
		if n == maxPages {
			c.in.Log.Warn("a Matrix room has more history than is fetched", "room", roomID, "fetched", len(events))
			break
		}
		from = page.End
	}
	slices.Reverse(events)
	return events, nil
}

func membershipBefore(e *event.Event) (membership string) {
	if before := e.Unsigned.PrevContent; before != nil {
		membership, _ = before.Raw["membership"].(string)
	}
	return membership
}

func lastIndex(events []*event.Event, match func(*event.Event) bool) int {
	for i, e := range slices.Backward(events) {
		if match(e) {
			return i
		}
	}
	return -1
}
