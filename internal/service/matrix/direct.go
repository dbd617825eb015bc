package matrix

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"superagent/internal/service"
	"superagent/internal/store"
)

// A direct chat is a room like any other. Each account keeps its own list of which rooms are those.

// madeFor is the field of a room's first event that says for whom the agent made it.
const madeFor = "superagent.direct"

func (c *client) directChats(ctx context.Context) (event.DirectChatsEventContent, error) {
	chats := event.DirectChatsEventContent{}
	err := c.api.GetAccountData(ctx, event.AccountDataDirectChats.Type, &chats)
	if errors.Is(err, mautrix.MNotFound) {
		return chats, nil
	}
	return chats, failure("list direct chats", err)
}

func (c *client) listAsDirect(ctx context.Context, user id.UserID, roomID id.RoomID) error {
	c.listing.Lock()
	defer c.listing.Unlock()
	chats, err := c.directChats(ctx)
	if err != nil || slices.Contains(chats[user], roomID) {
		return err
	}
	chats[user] = append(chats[user], roomID)
	return failure("note a direct chat", c.api.SetAccountData(ctx, event.AccountDataDirectChats.Type, chats))
}

// partnerIn returns whose direct chat a room is. It is nobody's once someone else can read it.
func (c *client) partnerIn(ctx context.Context, r room) (id.UserID, error) {
	if len(r.others) != 1 || !r.byInvitation() {
		return "", nil
	}
	chats, err := c.directChats(ctx)
	for user := range r.others {
		if slices.Contains(chats[user], r.id) {
			return user, nil
		}
	}
	return "", err
}

// sharedMark holds when a sync found a room to be no direct chat, or one no longer.
func sharedMark(roomID id.RoomID) string { return Source + "/shared/" + string(roomID) }

func noteSharing(tx *store.Tx, r room) {
	switch mark := sharedMark(r.id); {
	case r.partner != "" || r.awaits != "":
		tx.Marks.Set(mark, "")
	case tx.Marks.Get(mark) == "":
		tx.Marks.Set(mark, strconv.FormatInt(int64(tx.Now), 10))
	}
}

// divertedTo returns the person for whom a post was written, if its room was their direct chat and no longer is.
// It asks the homeserver, since the sync may be far behind.
func (c *client) divertedTo(ctx context.Context, roomID id.RoomID, written time.Time) (id.UserID, error) {
	chats, err := c.directChats(ctx)
	var owners []id.UserID
	for user, rooms := range chats {
		if slices.Contains(rooms, roomID) {
			owners = append(owners, user)
		}
	}
	if err != nil || len(owners) == 0 {
		return "", err
	}
	r, err := c.room(ctx, roomID)
	if err != nil || r.partner != "" {
		return "", err
	}
	mark, err := store.Get(ctx, c.in.Store, func(tx *store.Tx) string { return tx.Marks.Get(sharedMark(roomID)) })
	if err != nil {
		return "", &service.Error{Err: err, Settled: true}
	}
	if shared, _ := strconv.ParseInt(mark, 10, 64); mark != "" && written.UnixMilli() >= shared {
		return "", nil
	}
	if len(owners) > 1 {
		return "", refusal("%s is no longer a direct chat, and has been more than one person's", roomID)
	}
	return owners[0], nil
}

// directChat returns the newest room that is still a person's alone. If there is none, it may open one.
func (c *client) directChat(ctx context.Context, user id.UserID, mayOpen bool) (id.RoomID, error) {
	if !c.isMember(user) {
		return "", refusal("%s is not one of the team, so gets no direct message", user)
	}
	chats, err := c.directChats(ctx)
	if err != nil {
		return "", err
	}
	for _, roomID := range slices.Backward(chats[user]) {
		r, err := c.room(ctx, roomID)
		if err != nil && !service.IsFinal(err) {
			return "", err
		}
		// If the agent's own room is encrypted, its server encrypts every one, and another would be no better.
		if r.partner == user && (!r.encrypted || r.creator == c.self) {
			return roomID, nil
		}
	}
	if !mayOpen {
		return "", refusal("%s no longer has a direct chat with the agent alone", user)
	}
	// An attempt can end after any of these steps, and the next takes up the same room.
	roomID, err := c.emptyRoom(ctx, user)
	if err != nil {
		return "", err
	}
	if err := c.listAsDirect(ctx, user, roomID); err != nil {
		return "", err
	}
	_, err = c.api.SendStateEvent(ctx, roomID, event.StateMember, string(user),
		event.MemberEventContent{Membership: event.MembershipInvite, IsDirect: true})
	return roomID, failure("invite to a direct chat", err)
}

// emptyRoom returns a room that awaits a person: one that an earlier attempt made, or else a new one.
func (c *client) emptyRoom(ctx context.Context, user id.UserID) (id.RoomID, error) {
	joined, err := c.api.JoinedRooms(ctx)
	if err != nil {
		return "", failure("list rooms", err)
	}
	chats, err := c.directChats(ctx)
	if err != nil {
		return "", err
	}
	// There is no time to look at every room, so those that are known to be others' are left out.
	others := map[id.RoomID]bool{}
	for owner, rooms := range chats {
		for _, roomID := range rooms {
			others[roomID] = owner != user
		}
	}
	candidates, err := store.Get(ctx, c.in.Store, func(tx *store.Tx) []id.RoomID {
		return slices.DeleteFunc(slices.Clone(joined.JoinedRooms), func(roomID id.RoomID) bool {
			return others[roomID] || tx.Marks.Get(sharedMark(roomID)) != ""
		})
	})
	if err != nil {
		return "", &service.Error{Err: err, Settled: true}
	}
	for _, roomID := range candidates {
		r, err := c.room(ctx, roomID)
		if err != nil && !service.IsFinal(err) {
			return "", err
		}
		if r.awaits == user && r.byInvitation() {
			return roomID, nil
		}
	}
	made, err := c.api.CreateRoom(ctx, &mautrix.ReqCreateRoom{
		Preset: "private_chat", CreationContent: map[string]any{madeFor: user},
	})
	if err != nil {
		return "", failure("open a direct chat", err)
	}
	return made.RoomID, nil
}
