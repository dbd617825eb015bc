package matrix

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"maunium.net/go/mautrix/id"

	"superagent/internal/config"
	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/testing/teststore"
	"superagent/internal/work"
	"superagent/webhooks"
)

const (
	ana, eve = "@ana:example.org", "@eve:elsewhere.example"
	// illTyped is an event that mautrix cannot read.
	illTyped = `{"type":"m.room.message","event_id":"$odd","content":{},"redacts":7}`
)

// standIn is a homeserver with rooms and direct chats. A test adds the routes that misbehave.
type standIn struct {
	*scene
	*http.ServeMux
	mu     sync.Mutex
	state  map[string][]string
	direct []byte
	// posted has the room of each message.
	posted []string
	// Two routes drop the connection: lose after it has done its work, and refuse before.
	lose, refuse string
}

func stateEvent(kind, key, content string) string {
	return fmt.Sprintf(`{"type":"m.room.%s","state_key":%q,"sender":%q,"content":%s}`, kind, key, agent, content)
}

func newStandIn(t *testing.T) *standIn {
	closed := stateEvent("join_rules", "", `{"join_rule":"invite"}`)
	h := &standIn{ServeMux: http.NewServeMux(), direct: []byte("{}"), state: map[string][]string{
		"!room": {closed, stateEvent("member", ana, `{"membership":"join"}`)},
	}}
	route := func(method, path string, answer func(room string, r *http.Request, body []byte) string) {
		h.HandleFunc(method+" /_matrix/client/v3"+path, func(w http.ResponseWriter, r *http.Request) {
			h.mu.Lock()
			defer h.mu.Unlock()
			body, _ := io.ReadAll(r.Body)
			if h.refuse == path {
				panic(http.ErrAbortHandler)
			}
			text := answer(r.PathValue("room"), r, body)
			if h.lose == path {
				panic(http.ErrAbortHandler)
			}
			fmt.Fprint(w, text)
		})
	}
	route("GET", "/account/whoami", func(string, *http.Request, []byte) string { return `{"user_id":"` + agent + `"}` })
	route("GET", directPath, func(string, *http.Request, []byte) string { return string(h.direct) })
	route("PUT", directPath, func(_ string, _ *http.Request, body []byte) string {
		h.direct = body
		return "{}"
	})
	route("GET", "/joined_rooms", func(string, *http.Request, []byte) string {
		var rooms []string
		for room := range h.state {
			rooms = append(rooms, room)
		}
		list, _ := json.Marshal(object{"joined_rooms": rooms})
		return string(list)
	})
	route("POST", "/createRoom", func(_ string, _ *http.Request, body []byte) string {
		var request fields
		assert.NoError(t, json.Unmarshal(body, &request))
		room := fmt.Sprint("!made", len(h.state))
		h.state[room] = []string{closed, stateEvent("create", "", string(request["creation_content"]))}
		return `{"room_id":"` + room + `"}`
	})
	route("GET", "/rooms/{room}/state", func(room string, _ *http.Request, _ []byte) string {
		return "[" + strings.Join(h.state[room], ",") + "]"
	})
	route("PUT", invitePath, func(room string, r *http.Request, body []byte) string {
		assert.JSONEq(t, `{"membership":"invite","is_direct":true}`, string(body))
		h.state[room] = append(h.state[room], stateEvent("member", r.PathValue("user"), string(body)))
		return `{"event_id":"$invitation"}`
	})
	route("PUT", "/rooms/{room}/send/m.room.message/{txn}", func(room string, _ *http.Request, _ []byte) string {
		h.posted = append(h.posted, room)
		return `{"event_id":"$sent"}`
	})
	db := teststore.Open(t)
	r := receiverOf(t, h.ServeHTTP)
	r.in = webhooks.NewIntake(config.Server{Matrix: r.cfg}, db, slog.New(slog.DiscardHandler))
	require.NoError(t, r.in.Connect(t.Context(), Connect))
	h.scene = &scene{T: t, db: db, r: r}
	return h
}

const (
	directPath = "/user/{user}/account_data/m.direct"
	invitePath = "/rooms/{room}/state/m.room.member/{user}"
)

func (h *standIn) locked(fn func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	fn()
}

func (h *standIn) answer(path, body string) {
	h.HandleFunc("GET /_matrix/client"+path, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
}

// catchUp syncs until the position has moved past a timeline of !room, and returns how many tries that took.
func (h *standIn) catchUp(timeline string) int {
	h.answer("/v3/sync", `{"next_batch":"after","rooms":{"join":{"!room":{"timeline":`+timeline+`}}}}`)
	h.do(func(tx *store.Tx) { tx.Marks.Set(positionMark(agent), "before") })
	tries := 1
	for ; h.r.sync(h.Context()) != nil; tries++ {
		require.LessOrEqual(h, tries, lastStrike, "intake is stuck")
	}
	h.do(func(tx *store.Tx) { assert.Equal(h, "after", tx.Marks.Get(positionMark(agent))) })
	return tries
}

func said(eventID, text, relation string) string {
	return fmt.Sprintf(`{"type":"m.room.message","event_id":%q,"sender":%q,"origin_server_ts":%d,"content":`+
		`{"msgtype":"m.text","body":%q,"m.mentions":{"user_ids":[%q]},"m.relates_to":{%s}}}`,
		eventID, ana, time.Now().UnixMilli(), text, agent, relation)
}

// referring is a timeline with each way of naming another event.
func referring(target string) string {
	to := fmt.Sprintf(`"event_id":%q`, target)
	return fmt.Sprintf(`{"events":[%s,%s,%s,{"type":"m.room.redaction","redacts":%q}]}`,
		said("$1", "reply", `"m.in_reply_to":{`+to+`}`), said("$2", "in a thread", `"rel_type":"m.thread",`+to),
		said("$3", "edit", `"rel_type":"m.replace",`+to), target)
}

func TestAnImpossibleIDIsNotAskedFor(t *testing.T) {
	for _, target := range []string{"$" + strings.Repeat("x", maxIDSize), "plain", "$\x7f"} {
		h := newStandIn(t)
		h.HandleFunc("/", func(_ http.ResponseWriter, r *http.Request) { t.Errorf("asked for %s", r.URL) })
		assert.Equal(t, 1, h.catchUp(strings.ReplaceAll(referring(target), `\x7f`, `\u007f`)))
		assert.Equal(t, []string{"reply", "in a thread"}, h.texts())
		_, thread := h.trigger("$2")
		assert.Equal(t, "$2", thread.Ref)
	}
}

func TestNoEventHoldsIntakeUpForEver(t *testing.T) {
	for name, c := range map[string]struct {
		tries  int
		answer http.HandlerFunc
	}{
		"dropped":   {maxStrikes + 1, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }},
		"silent":    {maxStrikes + 1, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }},
		"limited":   {lastStrike + 1, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(429) }},
		"ill-typed": {1, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, illTyped) }},
	} {
		t.Run(name, func(t *testing.T) {
			h := newStandIn(t)
			if name == "silent" {
				h.r.fetchTime = 10 * time.Millisecond
			}
			h.HandleFunc("/", c.answer)
			assert.Equal(t, c.tries, h.catchUp(referring("$odd")))
			assert.Equal(t, []string{"reply", "in a thread"}, h.texts())
		})
	}
}

func TestHistoryThatNeverComesIsGivenUp(t *testing.T) {
	assert.Equal(t, lastStrike+1, newStandIn(t).catchUp(`{"limited":true,"prev_batch":"gap"}`))
}

func TestAnIllTypedEventHidesNoOtherAndNoOutsider(t *testing.T) {
	h := newStandIn(t)
	h.state["!room"] = append(h.state["!room"],
		stateEvent("member", eve, `{"membership":"join","displayname":1e999},"unsigned":7,"Type":7`))
	h.answer("/v3/rooms/!room/messages", `{"chunk":[`+illTyped+`,`+said("$0", "in the gap", "")+`]}`)
	h.answer("/v3/rooms/!room/event/$odd", illTyped)
	const inThread = `"rel_type":"m.thread","event_id":"$odd"`
	h.answer("/v1/rooms/!room/relations/$odd/m.thread", `{"chunk":[`+illTyped+`,`+said("$1", "earlier", inThread)+`]}`)
	assert.Equal(t, 1, h.catchUp(`{"limited":true,"prev_batch":"gap","events":[`+said("$2", "why?", inThread)+`]}`))
	assert.Equal(t, []string{"in the gap", "earlier", "why?"}, h.texts())
	_, thread := h.trigger("$2")
	assert.Equal(t, store.GuestAudience(Source, "!room"), thread.Audience)
}

func TestAFileThatStopsHalfwayIsGivenUp(t *testing.T) {
	for _, stalls := range []bool{false, true} {
		r := receiverOf(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, "the start")
			assert.NoError(t, http.NewResponseController(w).Flush())
			if stalls {
				<-r.Context().Done()
			}
		})
		r.fetchTime = 100 * time.Millisecond
		var e work.Event
		require.Error(t, r.addFile(t.Context(), &e, sharing(), true))
		r.strikes = maxStrikes
		require.NoError(t, r.addFile(t.Context(), &e, sharing(), true))
		assert.Contains(t, e.Text, "not read: could not download it")
	}
}

func inviting(state eventList, rooms ...id.RoomID) (b batch) {
	var invited invitedRoom
	invited.State.Events = state
	b.Rooms.Invite = map[id.RoomID]invitedRoom{}
	for _, roomID := range rooms {
		b.Rooms.Invite[roomID] = invited
	}
	return b
}

func TestDeclinesShareOneDeadline(t *testing.T) {
	var asked atomic.Int32
	r := receiverOf(t, func(_ http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	r.declineTime = 50 * time.Millisecond
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	require.NoError(t, r.take(ctx, inviting(nil, "!a", "!b", "!c"), "before"))
	require.NoError(t, ctx.Err())
	assert.LessOrEqual(t, asked.Load(), int32(1))
}

func TestRetriesOpenOneDirectChat(t *testing.T) {
	h := newStandIn(t)
	m := service.Message{ID: "post", To: service.Address{Place: ana}, Text: "hello", Replaces: "$old"}
	_, err := h.r.Send(t.Context(), m)
	assert.True(t, service.IsFinal(err), "%v", err)
	h.locked(func() { assert.Len(t, h.state, 1, "an edit opens none") })

	m.Replaces = ""
	for _, fault := range [][2]string{{"/createRoom", ""}, {"", invitePath}, {"", invitePath}, {invitePath, ""}} {
		h.locked(func() { h.lose, h.refuse = fault[0], fault[1] })
		_, err := h.r.Send(t.Context(), m)
		require.Error(t, err)
		require.NoError(t, h.r.takeRoom(t.Context(), "!made1", timeline{}, "before"))
	}
	h.send(m)
	h.send(service.Message{To: m.To, Text: "again"})
	h.locked(func() {
		assert.Len(t, h.state, 2)
		assert.Equal(t, []string{"!made1", "!made1"}, h.posted)
	})
}

func TestWhatIsForOnePersonStaysOutOfASharedChat(t *testing.T) {
	h := newStandIn(t)
	h.direct = []byte(`{"` + ana + `":["!room"]}`)
	look := func() { require.NoError(t, h.r.takeRoom(t.Context(), "!room", timeline{}, "before")) }
	old := time.Now().Add(-time.Second)
	lands := func(place string, written time.Time) (room string) {
		_, err := h.r.Send(t.Context(), service.Message{
			ID: "post", To: service.Address{Place: place}, Text: "a link", Created: written,
		})
		require.NoError(t, err)
		h.locked(func() { room = h.posted[len(h.posted)-1] })
		return room
	}
	look()
	assert.Equal(t, "!room", lands("!room", old))
	h.locked(func() {
		h.state["!room"] = append(h.state["!room"], stateEvent("member", eve, `{"membership":"invite"}`))
	})
	assert.Equal(t, "!made1", lands("!room", time.Now()), "the sync has not heard yet")
	assert.Equal(t, "!made1", lands(ana, time.Now()))
	look()
	assert.Equal(t, "!made1", lands("!room", old), "it was written before the sync heard")
	assert.Equal(t, "!room", lands("!room", time.Now()), "it was written for all who are there")
}
