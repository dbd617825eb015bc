package matrix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"superagent/internal/identity"
	"superagent/internal/store"
)

// room is what a room's state says at present.
type room struct {
	id      id.RoomID
	name    string
	creator id.UserID
	// others have joined or are invited, besides the agent. Each has the name that they chose.
	others    map[id.UserID]string
	joinRule  string
	encrypted bool
	// local is set if only accounts of its creator's server can join, and worldReadable if reading needs no joining.
	local, worldReadable bool
	// partner is the one other person there, if it is a direct chat.
	partner id.UserID
	// awaits is the person for whom the agent made it, until anyone has been invited.
	awaits id.UserID
}

// field reads a string from an event's content, which its sender may have given any shape.
func field(e *event.Event, name string) string {
	value, _ := e.Content.Raw[name].(string)
	return value
}

func (c *client) room(ctx context.Context, roomID id.RoomID) (room, error) {
	r := room{id: roomID, others: map[id.UserID]string{}}
	var state []fields // no event may be left out as unreadable: it could be an outsider's joining
	err := c.get(ctx, mautrix.ClientURLPath{"v3", "rooms", roomID, "state"}, nil, &state)
	if err != nil {
		return r, failure("look at a room", err)
	}
	used := false
	for _, e := range state {
		kind, stateKey := valueOf[string](e, "type"), valueOf[string](e, "state_key")
		if kind != event.StateMember.Type && stateKey != "" {
			continue
		}
		content := valueOf[fields](e, "content")
		text := func(name string) string { return valueOf[string](content, name) }
		switch kind {
		case event.StateMember.Type:
			user, membership := id.UserID(stateKey), text("membership")
			used = used || user != c.self
			if user != c.self && (membership == "join" || membership == "invite") {
				r.others[user] = text("displayname")
			}
		case event.StateCreate.Type:
			r.creator, r.local = valueOf[id.UserID](e, "sender"), valueOf[any](content, "m.federate") == false
			r.awaits = id.UserID(text(madeFor))
		case event.StateJoinRules.Type:
			r.joinRule = text("join_rule")
		case event.StateHistoryVisibility.Type:
			r.worldReadable = text("history_visibility") == "world_readable"
		case event.StateEncryption.Type:
			r.encrypted = true
		case event.StateCanonicalAlias.Type:
			r.name = cmp.Or(text("alias"), r.name)
		case event.StateRoomName.Type:
			r.name = cmp.Or(r.name, text("name"))
		}
	}
	if used || r.creator != c.self {
		r.awaits = ""
	}
	r.partner, err = c.partnerIn(ctx, r)
	return r, err
}

// byInvitation reports whether nobody can come in without one.
func (r room) byInvitation() bool {
	return !r.worldReadable && (r.joinRule == "invite" || r.joinRule == "knock")
}

func handle(user id.UserID) string { return identity.Handle(Source, string(user)) }

// isMember reports whether the settings make an account one of the team.
func (c *client) isMember(user id.UserID) bool {
	return c.in.Names(handle(user)) ||
		slices.Contains(c.cfg.Members, string(user)) || slices.Contains(c.cfg.Members, user.Homeserver())
}

// exposure says how someone outside the team can read a room, if they can.
func (c *client) exposure(r room) string {
	for user := range r.others {
		if !c.isMember(user) {
			return string(user) + " is in it or invited, and is not one of the team"
		}
	}
	switch {
	case r.worldReadable:
		return "anyone can read its history"
	case r.byInvitation(), r.local && slices.Contains(c.cfg.Members, r.creator.Homeserver()):
		return ""
	case strings.HasSuffix(r.joinRule, "restricted") && slices.Contains(c.cfg.TeamRooms, string(r.id)):
		return "" // it lets in those of a space, for whom the settings vouch
	}
	return "anyone may be able to join it"
}

func (c *client) audienceOf(r room) string {
	switch {
	case c.exposure(r) != "":
		return store.GuestAudience(Source, string(r.id))
	case r.partner != "":
		return store.PersonAudience(c.in.Team.People.Identify(handle(r.partner)))
	case slices.Contains(c.cfg.TeamRooms, string(r.id)):
		return store.Team
	}
	return store.RoomAudience(Source, string(r.id))
}

func (c *client) checkTeamRooms(ctx context.Context) (string, error) {
	var problems error
	for _, roomID := range c.cfg.TeamRooms {
		r, err := c.room(ctx, id.RoomID(roomID))
		switch why := c.exposure(r); {
		case err != nil:
		case why != "":
			err = errors.New("it counts as a room with guests, since " + why)
		case r.encrypted:
			err = errors.New("it is encrypted, so the agent cannot read it")
		}
		if err != nil {
			problems = errors.Join(problems, fmt.Errorf("%s: %w", roomID, err))
		}
	}
	return "the agent is in each, and only the team can read them", problems
}

// PlaceNamed takes the id or an address of a room that the agent is in. A bare name is an address on its own server.
func (c *client) PlaceNamed(ctx context.Context, name string) (string, error) {
	roomID := id.RoomID(name)
	if !strings.HasPrefix(name, "!") {
		alias := "#" + strings.TrimPrefix(name, "#")
		if !strings.Contains(alias, ":") {
			alias += ":" + c.self.Homeserver()
		}
		found, err := c.api.ResolveAlias(ctx, id.RoomAlias(alias))
		if err != nil {
			return "", failure("find "+alias, err)
		}
		roomID = found.RoomID
	}
	joined, err := c.api.JoinedRooms(ctx)
	if err != nil {
		return "", failure("list rooms", err)
	}
	if !slices.Contains(joined.JoinedRooms, roomID) {
		return "", refusal("the agent is not in %s", name)
	}
	return string(roomID), nil
}
