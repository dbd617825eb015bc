package matrix

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"unicode"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"
)

// Anyone can write an event that mautrix cannot read, and its calls then fail a whole answer. So these make their own.

// maxIDSize is the protocol's limit.
const maxIDSize = 255

// eventList leaves out an event that cannot be read.
type eventList []*event.Event

func (list *eventList) UnmarshalJSON(data []byte) error {
	var all []json.RawMessage
	err := json.Unmarshal(data, &all)
	for _, raw := range all {
		if e := new(event.Event); json.Unmarshal(raw, e) == nil {
			*list = append(*list, e)
		}
	}
	return err
}

// page is part of a room's history, or of a thread.
type page struct {
	Chunk eventList
	End   string
}

// fields is an object whose values are read one by one, so that an odd one hides no other.
type fields map[string]json.RawMessage

// valueOf is zero if a field is missing, or of another type.
func valueOf[T any](f fields, name string) (value T) {
	_ = json.Unmarshal(f[name], &value)
	return value
}

// validID returns an id that someone wrote in a message, or nothing if no event can have it.
func validID(written id.EventID) id.EventID {
	if s := string(written); len(s) > maxIDSize || !strings.HasPrefix(s, "$") ||
		strings.ContainsFunc(s, unicode.IsControl) {
		return ""
	}
	return written
}

func (c *client) get(ctx context.Context, path mautrix.ClientURLPath, query map[string]string, answer any) error {
	_, err := c.api.MakeRequest(ctx, http.MethodGet, c.api.BuildURLWithQuery(path, query), nil, answer)
	return err
}

func (c *client) eventByID(ctx context.Context, roomID id.RoomID, eventID id.EventID) (*event.Event, error) {
	if validID(eventID) == "" {
		return nil, refusal("it refers to what is not an event's id")
	}
	var raw json.RawMessage
	if err := c.get(ctx, mautrix.ClientURLPath{"v3", "rooms", roomID, "event", eventID}, nil, &raw); err != nil {
		return nil, failure("fetch a message", err)
	}
	e := new(event.Event)
	if err := json.Unmarshal(raw, e); err != nil {
		return nil, refusal("%s cannot be read: %w", eventID, err)
	}
	return e, nil
}

// fetch is for an event that another refers to.
func (r *receiver) fetch(ctx context.Context, place room, eventID id.EventID) (*event.Event, error) {
	ctx, cancel := context.WithTimeout(ctx, r.fetchTime)
	defer cancel()
	e, err := r.eventByID(ctx, place.id, eventID)
	return e, r.withinPatience(err)
}

// replies returns the last of a thread, newest first.
func (r *receiver) replies(ctx context.Context, place room, root id.EventID) ([]*event.Event, error) {
	ctx, cancel := context.WithTimeout(ctx, r.fetchTime)
	defer cancel()
	var last page
	err := r.get(ctx, mautrix.ClientURLPath{"v1", "rooms", place.id, "relations", root, event.RelThread},
		map[string]string{"dir": "b", "limit": strconv.Itoa(maxEarlier)}, &last)
	return last.Chunk, r.withinPatience(failure("fetch a thread", err))
}

// pageBefore reads a room's history backwards. An empty from is its end, and an empty to its start.
func (c *client) pageBefore(
	ctx context.Context, roomID id.RoomID, from, to string, filter *mautrix.FilterPart,
) (p page, _ error) {
	encoded, _ := json.Marshal(filter) // it holds only strings
	query := map[string]string{"dir": "b", "limit": strconv.Itoa(pageSize), "filter": string(encoded)}
	if from != "" {
		query["from"] = from
	}
	if to != "" {
		query["to"] = to
	}
	err := c.get(ctx, mautrix.ClientURLPath{"v3", "rooms", roomID, "messages"}, query, &p)
	return p, failure("read a room's history", err)
}
