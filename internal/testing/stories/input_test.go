package stories

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/console/api"
	"superagent/internal/testing/standin/fakeslack"
	"superagent/internal/testing/testkit"
)

func (tm *team) request(method, path string, header http.Header, body string) (int, string) {
	req, err := http.NewRequestWithContext(tm.Context(), method, tm.url+path, strings.NewReader(body))
	require.NoError(tm, err)
	req.Header = header
	resp, err := http.DefaultClient.Do(req)
	require.NoError(tm, err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	require.NoError(tm, err)
	return resp.StatusCode, string(text)
}

func (tm *team) status(method, path string, header http.Header, body string) int {
	status, _ := tm.request(method, path, header, body)
	return status
}

func signed(body string) http.Header {
	return fakeslack.Sign([]byte(body), fakeslack.SigningSecret, time.Now())
}

func bearer() http.Header { return http.Header{"Authorization": {"Bearer " + apiToken}} }

func TestBadWebhooksAreRefused(t *testing.T) {
	tm := newTeam(t)
	const event = `{"type":"event_callback","event":{"type":"app_mention","user":"U0ANA","channel":"C1","ts":"1.1",` +
		`"text":"<@U00FAKEBOT01>"}}`
	const unknown = `{"type":"event_callback","event":{"type":"brand_new","user":{"id":1}}}`
	huge := strings.Repeat(" ", 1<<20) + event
	post := func(header http.Header, body string) int { return tm.status("POST", "/webhooks/slack", header, body) }
	assert.Equal(t, 401, post(nil, event))
	assert.Equal(t, 401, post(fakeslack.Sign([]byte(event), "wrong", time.Now()), event))
	assert.Equal(t, 401,
		post(fakeslack.Sign([]byte(event), fakeslack.SigningSecret, time.Now().Add(-6*time.Minute)), event))
	assert.Equal(t, 400, post(signed(event[:40]), event[:40]))
	assert.Equal(t, 413, post(signed(huge), huge))
	assert.Equal(t, 200, post(signed(unknown), unknown))
	tm.restart(settings{"slack.signing_secret": ""})
	assert.Equal(t, 401, post(fakeslack.Sign([]byte(event), "", time.Now()), event))
	assert.Empty(t, tm.triggers())
}

func TestTheAPI(t *testing.T) {
	tm := newTeam(t)
	for _, path := range []string{"/tasks", "/triggers", "/posts", "/approvals", "/objects/trg_x"} {
		assert.Equal(t, 401, tm.status("GET", "/api/v1"+path, http.Header{"Authorization": {"Bearer wrong"}}, ""), path)
	}
	for body, want := range map[string]int{
		`{"text":`: 400, `{"text":" "}`: 400, `{"txet":"hi"}`: 400, `{"text":"hi","thread":"thr_none"}`: 404,
		`{"text":"` + strings.Repeat("a", 1<<20) + `"}`: 413,
	} {
		assert.Equal(t, want, tm.status("POST", "/api/v1/messages", bearer(), body), "%.40s", body)
	}
	first, err := tm.api.Send(t.Context(), api.NewMessage{Text: "run: echo by-api", Key: "k"})
	require.NoError(t, err)
	again, err := tm.api.Send(t.Context(), api.NewMessage{Text: "run: echo by-api", Key: "k"})
	require.NoError(t, err)
	assert.Equal(t, first, again)
	tm.awaitPost(first.Thread, "by-api")
	_, object := tm.request("GET", "/api/v1/objects/"+first.ID, bearer(), "")
	assert.Contains(t, object, tm.tasks()[0].ID)
	_, metrics := tm.request("GET", "/metrics", nil, "")
	assert.Contains(t, metrics, `superagent_waiting{kind="active_tasks"} 0`)
}

func TestRecordedSlackPayloads(t *testing.T) {
	dir := testkit.Shared(t, "slack")
	// The event and verdict of the trigger that each makes, if it makes one, and some of its text.
	want := map[string][2]string{
		"app_mention_enterprise.json":     {"message ignore", "@u0a9g5n5urz testing"},
		"app_mention_shared_channel.json": {"message ignore", "Hi there!"},
		"app_mention_with_file.json":      {"message explicit", "image.png"},
		"bot_message.json":                {"message ignore", "Thanks for sharing"},
		"dm.json":                         {"message explicit", "hello hello"},
		"file_share.json":                 {"message ignore", "file.png"},
		"message.json":                    {"message ignore", "Hello World!"},
		"message_changed.json":            {"message ignore", "updated message"},
		"message_channel_link.json": {
			"message explicit", "@superagent Can you see the name of this channel: #0fakechan2?",
		},
		"message_deleted.json":                   {"deletion ignore", ""},
		"other_bot_no_subtype.json":              {"message ignore", "Thanks for sharing"},
		"seq1_message_with_mention.json":         {"message explicit", "@superagent 1"},
		"seq4_thread_reply.json":                 {"message explicit", "2"},
		"thread_broadcast.json":                  {"message ignore", "Hi there!"},
		"wrapped_app_mention_edited.json":        {"message ignore", "edited message"},
		"wrapped_message_changed_tombstone.json": {"deletion ignore", ""},
	}
	tm := newTeam(t)
	tm.slack.Add(message{Channel: "C00FAKECHAN2", User: ben, Text: "a channel that a payload links to"})
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, file := range files {
		body, err := os.ReadFile(filepath.Join(dir, file.Name()))
		require.NoError(t, err)
		text, header := string(body), signed(string(body))
		if strings.HasSuffix(file.Name(), ".form") {
			header.Set("Content-Type", "application/x-www-form-urlencoded")
		}
		before := len(tm.triggers())
		for range 2 {
			status, answer := tm.request("POST", "/webhooks/slack", header, text)
			require.Equal(t, 200, status, file.Name())
			assert.Equal(t, file.Name() == "url_verification.json", strings.Contains(answer, `"challenge":"3eZbrw1a`))
		}
		tm.awaitNoneHeld()
		outcome, makes := want[file.Name()]
		triggers := tm.triggers()
		if !makes {
			assert.Len(t, triggers, before, file.Name())
			continue
		}
		require.Len(t, triggers, before+1, file.Name())
		assert.Equal(t, outcome[0], triggers[0].Event+" "+triggers[0].Verdict, file.Name())
		assert.Contains(t, triggers[0].Text, outcome[1], file.Name())
	}
}
