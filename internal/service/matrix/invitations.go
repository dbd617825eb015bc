package matrix

import (
	"context"
	"slices"

	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"
)

// teamsInvitation returns the invitation in what is shown of a room, or nil unless one of the team sent it.
func (c *client) teamsInvitation(state []*event.Event) *event.Event {
	// The inviter's server can add what looks like an invitation, so every one must be from the team.
	invitations := slices.DeleteFunc(slices.Clone(state), func(e *event.Event) bool { return !c.isOwn(e, "invite") })
	fromOutside := func(e *event.Event) bool { return !c.isMember(e.Sender) }
	if len(invitations) == 0 || slices.ContainsFunc(invitations, fromOutside) {
		return nil
	}
	return invitations[len(invitations)-1]
}

func (c *client) accept(ctx context.Context, roomID id.RoomID, invitation *event.Event) error {
	if invitation.Content.Raw["is_direct"] == true {
		if err := c.listAsDirect(ctx, invitation.Sender, roomID); err != nil {
			return err
		}
	}
	_, err := c.api.JoinRoomByID(ctx, roomID)
	return failure("join a room", err)
}

// decline is not worth holding the team up for. An invitation that it does not get to stays unanswered.
func (r *receiver) decline(ctx context.Context, rooms []id.RoomID) {
	ctx, cancel := context.WithTimeout(ctx, r.declineTime)
	defer cancel()
	for n, roomID := range rooms {
		r.in.Log.Info("declining a Matrix invitation from someone who is not one of the team", "room", roomID)
		if _, err := r.api.LeaveRoom(ctx, roomID); err != nil {
			r.in.Log.Info("could not decline a Matrix invitation", "room", roomID, "error", err)
		}
		if ctx.Err() != nil {
			r.in.Log.Info("out of time for declining Matrix invitations", "left", len(rooms)-n-1)
			return
		}
	}
}

// isOwn reports whether an event gives the agent a membership.
func (c *client) isOwn(e *event.Event, membership string) bool {
	return e.Type == event.StateMember && e.GetStateKey() == string(c.self) && field(e, "membership") == membership
}
