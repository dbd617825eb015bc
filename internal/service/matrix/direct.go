package matrix

import (
	"context"
	"errors"
	"slices"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"superagent/internal/service"
)

// A direct chat is a room like any other. Each account keeps its own list of which rooms are those.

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

// directChat returns the newest room that is still a person's alone, or makes one.
func (c *client) directChat(ctx context.Context, user id.UserID) (id.RoomID, error) {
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
	made, err := c.api.CreateRoom(ctx, &mautrix.ReqCreateRoom{
		Preset: "private_chat", IsDirect: true, Invite: []id.UserID{user},
	})
	if err != nil {
		return "", failure("open a direct chat", err)
	}
	return made.RoomID, c.listAsDirect(ctx, user, made.RoomID)
}

// answerInvitation joins a room if one of the team asked, and otherwise declines.
func (c *client) answerInvitation(ctx context.Context, roomID id.RoomID, state []*event.Event) error {
	// The inviter's server can add what looks like an invitation, so every one must be from the team.
	invitations := slices.DeleteFunc(state, func(e *event.Event) bool { return !c.isOwn(e, "invite") })
	fromOutside := func(e *event.Event) bool { return !c.isMember(e.Sender) }
	if len(invitations) == 0 || slices.ContainsFunc(invitations, fromOutside) {
		c.in.Log.Info("declining a Matrix invitation from someone who is not one of the team", "room", roomID)
		if _, err := c.api.LeaveRoom(ctx, roomID); err != nil { // not worth holding the team up for
			c.in.Log.Info("could not decline a Matrix invitation", "room", roomID, "error", err)
		}
		return nil
	}
	if last := invitations[len(invitations)-1]; last.Content.Raw["is_direct"] == true {
		if err := c.listAsDirect(ctx, last.Sender, roomID); err != nil {
			return err
		}
	}
	_, err := c.api.JoinRoomByID(ctx, roomID)
	return failure("join a room", err)
}

// isOwn reports whether an event gives the agent a membership.
func (c *client) isOwn(e *event.Event, membership string) bool {
	return e.Type == event.StateMember && e.GetStateKey() == string(c.self) && field(e, "membership") == membership
}
