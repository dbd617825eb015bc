package testkit

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// synapseClient keeps no connection, which a restart would break.
var synapseClient = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// MatrixUser is an account on a Synapse. A request that fails ends the test.
type MatrixUser struct {
	ID    string `json:"user_id"`
	Token string `json:"access_token"`

	t             testing.TB
	url, password string
}

// MatrixMessage is a message as people see it, after its edits.
type MatrixMessage struct {
	// Thread is the ID of the first message of its thread, unless it is that one.
	ID, Thread, Sender string
	// Text is a file's name, if it has a File, which is for Download.
	Text, HTML, File string
	Reactions        []string
}

type matrixJSON = map[string]any

// Account registers @name on the server, for the test t.
func (s *Synapse) Account(t testing.TB, name string) *MatrixUser {
	t.Helper()
	u := &MatrixUser{t: t, url: s.URL, password: rand.Text()}
	u.Do("POST", "/register", matrixJSON{
		"username": name, "password": u.password, "auth": matrixJSON{"type": "m.login.dummy"},
	}, u)
	return u
}

// NewToken signs the user in on another device.
func (u *MatrixUser) NewToken() string {
	var device MatrixUser
	u.Do("POST", "/login", matrixJSON{
		"type": "m.login.password", "identifier": matrixJSON{"type": "m.id.user", "user": u.ID}, "password": u.password,
	}, &device)
	return device.Token
}

// Do makes any request under /_matrix/client/v3, with JSON both ways. Either of in and out may be nil.
func (u *MatrixUser) Do(method, path string, in, out any) {
	u.t.Helper()
	var body []byte
	if in != nil {
		var err error
		body, err = json.Marshal(in)
		require.NoError(u.t, err)
	}
	answer := u.request(method, "/_matrix/client/v3"+path, "application/json", body)
	if out != nil {
		require.NoError(u.t, json.Unmarshal(answer, out))
	}
}

func (u *MatrixUser) request(method, path, mimeType string, body []byte) []byte {
	u.t.Helper()
	request, err := http.NewRequestWithContext(u.t.Context(), method, u.url+path, bytes.NewReader(body))
	require.NoError(u.t, err)
	request.Header.Set("Content-Type", mimeType)
	if u.Token != "" {
		request.Header.Set("Authorization", "Bearer "+u.Token)
	}
	answer, err := synapseClient.Do(request)
	require.NoError(u.t, err)
	defer answer.Body.Close()
	content, err := io.ReadAll(answer.Body)
	require.NoError(u.t, err)
	require.Equal(u.t, http.StatusOK, answer.StatusCode, "%s %s: %s", method, path, content)
	return content
}

// Room makes a room that only those who are invited can join, and invites some accounts.
func (u *MatrixUser) Room(invite ...string) string {
	return u.create(matrixJSON{"invite": append([]string{}, invite...)})
}

// DM makes a direct chat, and invites an account to it.
func (u *MatrixUser) DM(with string) string {
	return u.create(matrixJSON{"invite": []string{with}, "is_direct": true})
}

func (u *MatrixUser) create(room matrixJSON) string {
	var made struct {
		ID string `json:"room_id"`
	}
	room["preset"] = "private_chat"
	u.Do("POST", "/createRoom", room, &made)
	return made.ID
}

// Invite invites an account to a room.
func (u *MatrixUser) Invite(room, account string) {
	u.Do("POST", "/rooms/"+room+"/invite", matrixJSON{"user_id": account}, nil)
}

// Join accepts an invitation.
func (u *MatrixUser) Join(room string) { u.Do("POST", "/rooms/"+room+"/join", matrixJSON{}, nil) }

// Invitations lists the rooms to which the user is invited.
func (u *MatrixUser) Invitations() (rooms []string) {
	var batch struct{ Rooms struct{ Invite matrixJSON } }
	// Synapse keeps its answer to a sync for two minutes, so each has a filter of its own.
	filter := `{"room":{"timeline":{"limit":1,"not_types":["` + rand.Text() + `"]}}}`
	u.Do("GET", "/sync?filter="+url.QueryEscape(filter), nil, &batch)
	for room := range batch.Rooms.Invite {
		rooms = append(rooms, room)
	}
	return rooms
}

// AwaitMembership waits until an account's membership of a room is "join" or "leave". It must have been invited.
func (u *MatrixUser) AwaitMembership(room, account, membership string) {
	u.t.Helper()
	deadline := time.Now().Add(time.Minute)
	for tick := time.Tick(50 * time.Millisecond); ; <-tick {
		var member struct{ Membership string }
		u.Do("GET", "/rooms/"+room+"/state/m.room.member/"+account, nil, &member)
		if member.Membership == membership {
			return
		}
		require.True(u.t, time.Now().Before(deadline), "%s did not %s %s", account, membership, room)
	}
}

// Send sends an m.room.message with any content, and returns its ID.
func (u *MatrixUser) Send(room string, content map[string]any) string {
	u.t.Helper()
	var sent struct {
		ID string `json:"event_id"`
	}
	u.Do("PUT", "/rooms/"+room+"/send/m.room.message/"+rand.Text(), content, &sent)
	return sent.ID
}

var matrixID = regexp.MustCompile(`@[\w.-]+:` + regexp.QuoteMeta(SynapseName))

// matrixText mentions the accounts whose ids it holds, as a client does.
func matrixText(text string) matrixJSON {
	mentions := matrixJSON{"user_ids": append([]string{}, matrixID.FindAllString(text, -1)...)}
	return matrixJSON{"msgtype": "m.text", "body": text, "m.mentions": mentions}
}

func inMatrixThread(thread string, content matrixJSON) matrixJSON {
	if thread != "" {
		content["m.relates_to"] = matrixJSON{
			"rel_type": "m.thread", "event_id": thread,
			"is_falling_back": true, "m.in_reply_to": matrixJSON{"event_id": thread},
		}
	}
	return content
}

// Say writes in a thread or, if that is empty, in the room itself. An account's id in the text mentions it.
func (u *MatrixUser) Say(room, thread, text string) string {
	return u.Send(room, inMatrixThread(thread, matrixText(text)))
}

// Edit gives a message a new text.
func (u *MatrixUser) Edit(room, message, text string) string {
	return u.Send(room, matrixJSON{
		"msgtype": "m.text", "body": "* " + text, "m.new_content": matrixText(text),
		"m.relates_to": matrixJSON{"rel_type": "m.replace", "event_id": message},
	})
}

// Delete redacts a message.
func (u *MatrixUser) Delete(room, message string) {
	u.Do("PUT", "/rooms/"+room+"/redact/"+message+"/"+rand.Text(), matrixJSON{}, nil)
}

// Upload shares a file, as a message of its own.
func (u *MatrixUser) Upload(room, thread, name, mimeType, content string) string {
	var kept struct {
		URI string `json:"content_uri"`
	}
	answer := u.request("POST", "/_matrix/media/v3/upload", mimeType, []byte(content))
	require.NoError(u.t, json.Unmarshal(answer, &kept))
	kind := "m.file"
	if strings.HasPrefix(mimeType, "image/") {
		kind = "m.image"
	}
	return u.Send(room, inMatrixThread(thread, matrixJSON{
		"msgtype": kind, "body": name, "url": kept.URI, "info": matrixJSON{"mimetype": mimeType, "size": len(content)},
	}))
}

// Download returns the content of a message's File.
func (u *MatrixUser) Download(file string) string {
	return string(u.request("GET", "/_matrix/client/v1/media/download/"+strings.TrimPrefix(file, "mxc://"), "", nil))
}

type matrixContent struct {
	Body, URL string
	HTML      string         `json:"formatted_body"`
	New       *matrixContent `json:"m.new_content"`
	Relation  struct {
		Type  string `json:"rel_type"`
		Event string `json:"event_id"`
		Key   string
	} `json:"m.relates_to"`
}

// Messages lists those among a room's last 1,000 events, in order.
func (u *MatrixUser) Messages(room string) (list []MatrixMessage) {
	var page struct {
		Chunk []struct {
			ID           string `json:"event_id"`
			Type, Sender string
			Content      matrixContent
		}
	}
	u.Do("GET", "/rooms/"+room+"/messages?dir=b&limit=1000", nil, &page)
	for _, e := range slices.Backward(page.Chunk) {
		c := e.Content
		i := slices.IndexFunc(list, func(m MatrixMessage) bool { return m.ID == c.Relation.Event })
		switch {
		case e.Type == "m.reaction" && i >= 0:
			list[i].Reactions = append(list[i].Reactions, c.Relation.Key)
		case c.Relation.Type == "m.replace":
			if i >= 0 && list[i].Sender == e.Sender && c.New != nil {
				list[i].Text, list[i].HTML = c.New.Body, c.New.HTML
			}
		case e.Type == "m.room.message":
			list = append(list, MatrixMessage{
				ID: e.ID, Thread: c.Relation.Event, Sender: e.Sender, Text: c.Body, HTML: c.HTML, File: c.URL,
			})
		}
	}
	return list
}
