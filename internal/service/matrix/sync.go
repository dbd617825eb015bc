package matrix

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/id"

	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/work"
)

const (
	// pollTime is how long the homeserver holds a sync while it has nothing new.
	pollTime                 = 30 * time.Second
	firstPause, longestPause = 500 * time.Millisecond, 15 * time.Second
	// maxStrikes is how often a file, an invitation or a message that another refers to may hold up everything else.
	maxStrikes = 5
	// lastStrike, about ten minutes on, is the same for a rate limit and for a room's history.
	lastStrike = 45

	// roomFilter picks what is said, and what changes a room's readers or its name.
	roomFilter = `{"limit":10,"types":["m.room.message","m.room.encrypted","m.room.redaction","m.room.member",` +
		`"m.room.join_rules","m.room.history_visibility","m.room.encryption","m.room.name","m.room.canonical_alias"]}`
	nothing    = `{"not_types":["*"]}`
	syncFilter = `{"presence":` + nothing + `,"account_data":` + nothing + `,"room":{"ephemeral":` + nothing +
		`,"account_data":` + nothing + `,"state":` + roomFilter + `,"timeline":` + roomFilter + `}}`

	unreadable = "This room is encrypted, and I cannot read encrypted messages. " +
		"To talk to me, invite me to a room that has encryption turned off."
)

// receiver takes in what the account hears. It calls sync itself, since mautrix's loop moves on before it has handled
// a batch. Every replica has one: an event has the same key in each, and they share the position.
type receiver struct {
	*client
	hearing atomic.Bool
	// surveyed is set once this process has looked at every room, whose audience new settings may have changed.
	surveyed bool
	// strikes counts the attempts in a row at which a batch came and could not be taken in.
	strikes int
	// fetchTime bounds one request for what a message refers to, and declineTime all of a batch's declining.
	fetchTime, declineTime time.Duration
}

func newReceiver(c *client) *receiver {
	return &receiver{client: c, fetchTime: 30 * time.Second, declineTime: 5 * time.Second}
}

// batch is the answer to a sync.
type batch struct {
	Next  string `json:"next_batch"`
	Rooms struct {
		Join   map[id.RoomID]struct{ Timeline timeline }
		Invite map[id.RoomID]invitedRoom
	}
}

type invitedRoom struct {
	State struct{ Events eventList } `json:"invite_state"`
}

func (r *receiver) ready() error {
	if !r.hearing.Load() {
		return errors.New("the sync with Matrix is not working")
	}
	return nil
}

func (r *receiver) listen(ctx context.Context) {
	for pause := firstPause; ; {
		err := r.sync(ctx)
		r.hearing.Store(err == nil)
		if ctx.Err() != nil {
			return
		}
		if err == nil {
			pause = firstPause
			continue
		}
		r.in.Log.Warn("could not hear Matrix", "error", err)
		_ = r.in.Store.Do(ctx, func(tx *store.Tx) { // an outage of the store has its own incident
			tx.Marks.Set(store.TroubleMark(Source),
				"Matrix's messages are not coming in. They will be fetched once they can be. The log says why.")
		})
		select {
		case <-ctx.Done():
			return
		case <-time.After(max(pause, askedWait(err))):
			pause = min(2*pause, longestPause)
		}
	}
}

func askedWait(err error) time.Duration {
	if failed, ok := errors.AsType[*service.Error](err); ok {
		return failed.RetryAfter
	}
	return 0
}

// positionMark names the account too, since a position means nothing to another.
func positionMark(user string) string { return Source + "/since/" + user }

// sync takes in one batch, and only then moves the position.
func (r *receiver) sync(ctx context.Context) error {
	position := positionMark(r.cfg.User)
	since, err := store.Get(ctx, r.in.Store, func(tx *store.Tx) string { return tx.Marks.Get(position) })
	if err != nil {
		return err
	}
	request := mautrix.ReqSync{Since: since, FilterID: syncFilter, FullState: !r.surveyed}
	if r.hearing.Load() {
		request.Timeout = int(pollTime.Milliseconds())
	} else if _, err := r.whoami(ctx); err != nil {
		return err
	}
	var b batch
	if err := r.get(ctx, mautrix.ClientURLPath{"v3", "sync"}, request.BuildQuery(), &b); err != nil {
		return failure("sync", err)
	}
	if b.Next == "" {
		return errors.New("what answers at matrix.url gave no position")
	}
	if err := r.take(ctx, b, since); err != nil {
		r.strikes++
		return err
	}
	r.surveyed, r.strikes = true, 0
	return r.in.Store.Do(ctx, func(tx *store.Tx) {
		if tx.Marks.Get(position) == since { // or another replica has moved it
			tx.Marks.Set(position, b.Next)
		}
		tx.Marks.Set(store.TroubleMark(Source), "")
	})
}

// take goes on past a room that fails, so that the others do not wait for it.
func (r *receiver) take(ctx context.Context, b batch, since string) (failed error) {
	note := func(roomID id.RoomID, err error) {
		if service.IsFinal(err) { // the agent may have been removed
			r.in.Log.Warn("passing over a Matrix room", "room", roomID, "error", err)
		} else {
			failed = errors.Join(failed, err)
		}
	}
	for roomID, joined := range b.Rooms.Join {
		note(roomID, r.takeRoom(ctx, roomID, joined.Timeline, since))
	}
	var unwanted []id.RoomID
	for roomID, invited := range b.Rooms.Invite {
		if invitation := r.teamsInvitation(invited.State.Events); invitation != nil {
			note(roomID, r.withinPatience(r.accept(ctx, roomID, invitation)))
		} else {
			unwanted = append(unwanted, roomID)
		}
	}
	r.decline(ctx, unwanted)
	return failed
}

// withinPatience makes a lasting failure final. It is for requests that someone else chose, which may never work.
func (r *receiver) withinPatience(err error) error {
	if err != nil && (r.strikes >= lastStrike || (r.strikes >= maxStrikes && askedWait(err) == 0)) {
		return refusal("%w", err)
	}
	return err
}

func (r *receiver) takeRoom(ctx context.Context, roomID id.RoomID, t timeline, since string) error {
	// The audience is dated by our clock. An event's time is its sender's server's to choose.
	asked := store.Now()
	place, err := r.room(ctx, roomID)
	if err != nil {
		return err
	}
	err = r.in.Store.Do(ctx, func(tx *store.Tx) {
		thread := store.Thread{Source: Source, Place: string(roomID), Audience: r.audienceOf(place)}
		found := thread.Audience
		thread.Audience = work.NoteAudience(tx, thread, asked)
		if thread.Audience == found { // or another replica has looked since
			noteSharing(tx, place)
		}
		tx.Marks.Set(store.PlaceMark(Source, thread.Place), place.name)
		explained := Source + "/explained/" + thread.Place
		if place.encrypted && since != "" && len(t.Events) > 0 && tx.Marks.Get(explained) == "" {
			tx.Marks.Set(explained, "yes")
			work.Notify(tx, tx.Threads.Ensure(thread).ID, "encrypted", unreadable)
		}
	})
	if err != nil || since == "" { // a first start only finds its position
		return err
	}
	events, err := r.whole(ctx, roomID, t, since)
	if err != nil && r.strikes >= lastStrike {
		return refusal("%w", err)
	}
	if err != nil {
		return err
	}
	// One at a time, since what a message is depends on those before it.
	for _, e := range events {
		heard, err := r.read(ctx, place, e)
		if service.IsFinal(err) { // such as an edit of what the agent may not see
			r.in.Log.Info("passing over a Matrix event", "room", roomID, "event", e.ID, "error", err)
			continue
		}
		if err != nil {
			return err
		}
		if err := r.in.Admit(ctx, heard); err != nil {
			return err
		}
	}
	return nil
}
