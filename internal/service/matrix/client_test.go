package matrix

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"superagent/internal/config"
	"superagent/internal/service"
	"superagent/internal/service/richtext"
	"superagent/internal/store"
	"superagent/internal/work"
	"superagent/webhooks"
)

// These are what one Synapse with no limits and no federation cannot be made to do.

const agent = "@agent:example.org"

func receiverOf(t *testing.T, homeserver http.HandlerFunc) *receiver {
	server := httptest.NewServer(homeserver)
	t.Cleanup(server.Close)
	cfg := config.Matrix{URL: server.URL, User: agent, Token: "secret", Members: []string{"example.org"}}
	client, err := newClient(webhooks.NewIntake(config.Server{Matrix: cfg}, nil, slog.New(slog.DiscardHandler)))
	require.NoError(t, err)
	return newReceiver(client)
}

func TestItCostsNothingUnlessSetUp(t *testing.T) {
	c, err := Connect(&webhooks.Intake{})
	require.NoError(t, err)
	assert.Equal(t, webhooks.Connector{Service: c.Service}, c)
}

func TestFailuresAreClassed(t *testing.T) {
	const limited = `{"errcode":"M_LIMIT_EXCEEDED","retry_after_ms":2500}`
	for _, c := range []struct {
		status       int
		header, body string
		want         service.Error
	}{
		{429, "7", limited, service.Error{Settled: true, RetryAfter: 7 * time.Second}},
		{429, "", limited, service.Error{Settled: true, RetryAfter: 2500 * time.Millisecond}},
		{403, "", `{"errcode":"M_FORBIDDEN"}`, service.Error{Settled: true, Final: true}},
		{401, "", `{"errcode":"M_UNKNOWN_TOKEN"}`, service.Error{Settled: true}},
		{404, "", "a proxy's page", service.Error{Settled: true}},
		{504, "", "a proxy's page", service.Error{}},
	} {
		r := receiverOf(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", c.header)
			http.Error(w, c.body, c.status)
		})
		_, err := r.Send(t.Context(), service.Message{ID: "post", To: service.Address{Place: "!room"}, Text: "hello"})
		failed, ok := errors.AsType[*service.Error](err)
		require.True(t, ok)
		c.want.Err = failed.Err
		assert.Equal(t, c.want, *failed, "%d %s", c.status, c.body)
	}
}

func sharing() message {
	return message{content: event.MessageEventContent{
		Body: "log.txt", URL: "mxc://elsewhere.example/abc", Info: &event.FileInfo{MimeType: "text/plain"},
	}}
}

func TestARedirectGetsNoToken(t *testing.T) {
	files := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "token=%q", r.Header.Get("Authorization"))
	}))
	defer files.Close()
	r := receiverOf(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, files.URL, http.StatusTemporaryRedirect)
	})
	var e work.Event
	require.NoError(t, r.addFile(t.Context(), &e, sharing(), true))
	assert.Contains(t, e.Text, `token=""`)
}

func TestAFileOnADeadServerIsGivenUp(t *testing.T) {
	r := receiverOf(t, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"errcode":"M_UNKNOWN","error":"Failed to fetch remote media"}`, http.StatusBadGateway)
	})
	var e work.Event
	require.Error(t, r.addFile(t.Context(), &e, sharing(), true))
	r.strikes = maxStrikes
	require.NoError(t, r.addFile(t.Context(), &e, sharing(), true))
	assert.Contains(t, e.Text, "not read")
}

func TestAnInvitationCannotBorrowAMembersName(t *testing.T) {
	const from = `{"type":"m.room.member","state_key":"` + agent + `","content":{"membership":"invite"},"sender":`
	var state eventList
	require.NoError(t, json.Unmarshal([]byte(
		`[null, {"content":7}, `+from+`"@eve:elsewhere.example"}, `+from+`"@ana:example.org"}]`), &state))
	asked := make(chan string, 5)
	r := receiverOf(t, func(w http.ResponseWriter, r *http.Request) {
		asked <- r.URL.Path
		fmt.Fprint(w, "{}")
	})
	require.NoError(t, r.take(t.Context(), inviting(state, "!room"), "before"))
	require.Len(t, asked, 1)
	assert.Equal(t, "/_matrix/client/v3/rooms/!room/leave", <-asked)
}

func TestWhoMayJoinDecidesTheAudience(t *testing.T) {
	r := receiverOf(t, http.NotFound)
	r.cfg.TeamRooms = []string{"!team"}
	guests := store.GuestAudience(Source, "!team")
	for _, c := range []struct {
		room room
		want string
	}{
		{room{id: "!team", joinRule: "restricted"}, store.Team},
		{room{id: "!other", joinRule: "restricted"}, store.GuestAudience(Source, "!other")},
		{room{id: "!team", joinRule: "public", creator: "@ana:example.org", local: true}, store.Team},
		{room{id: "!team", joinRule: "public", creator: "@ana:example.org"}, guests},
		{room{id: "!team", joinRule: "public", creator: "@eve:elsewhere.example", local: true}, guests},
		{room{id: "!team", joinRule: "invite", others: map[id.UserID]string{"@eve:example.org.example": ""}}, guests},
	} {
		assert.Equal(t, c.want, r.audienceOf(c.room), "%+v", c.room)
	}
}

func TestOnlyTheAgentsIDNamesIt(t *testing.T) {
	for _, c := range []struct {
		body, html, want string
		named            bool
	}{
		{"Agent: **go**", `<a href="https://matrix.to/#/@agent:example.org">Agent</a>: <b>go</b>`, work.Name + ": **go**", true},
		{"Agent: go", `<a href="https://matrix.to/#/@eve:example.org">Agent</a>: go`, "Agent: go", false},
		{"A&B go", `<a href='https://matrix.to/#/%40agent%3Aexample.org'>A&amp;B</a> go`, work.Name + " go", true},
		{"[Agent](https://matrix.to/#/" + agent + ") go", "", work.Name + " go", true},
		{"ask " + agent + ".", "", "ask " + work.Name + ".", true},
		{agent + ".example hi", "", agent + ".example hi", false},
		{"> <" + agent + "> quoted\n\nyes", "<mx-reply>" + agent + " quoted</mx-reply>yes", "yes", false},
	} {
		text, named := words(event.MessageEventContent{
			Body: c.body, Format: event.FormatHTML, FormattedBody: c.html,
			RelatesTo: new(event.RelatesTo).SetReplyTo("$parent"),
		}, agent)
		assert.Equal(t, c.want, text)
		assert.Equal(t, c.named, named, c.body)
	}
}

// A message that could not be read would come again at every start.
func FuzzAnyHTMLIsRead(f *testing.F) {
	for _, html := range []string{
		strings.Repeat("<blockquote>", 600) + "x", `<ol start="-9223372036854775808"><li>a<li>b`,
		`<a href="matrix:u/">x</a><a href="https://matrix.to/#/">x</a><a href="https://matrix.to/#//">x</a>`,
		`<a href="matrix:u/agent:example.org/e/">x</a><a href="https://matrix.to/#/!a/">x</a><a href="matrix:">x</a>`,
		`<a href="https://matrix.to/#/@agent:example.org">plain</a>`,
	} {
		f.Add(html)
	}
	f.Fuzz(func(t *testing.T, html string) {
		text, _ := words(event.MessageEventContent{Body: "plain", Format: event.FormatHTML, FormattedBody: html}, agent)
		assert.NotEmpty(t, text)
	})
}

func TestMarkdownBecomesHTMLAndText(t *testing.T) {
	for markdown, want := range map[string][2]string{
		"**a** `<b>`\n~~c~~": {"<p><strong>a</strong> <code>&lt;b&gt;</code><br><del>c</del></p>", "a <b>\nc"},
		"[bank](https://x.example/?a&b)": {
			`<p>bank (<a href="https://x.example/?a&amp;b">https://x.example/?a&amp;b</a>)</p>`,
			"bank (https://x.example/?a&b)",
		},
		"3. a\n   - b":        {`<ol start="3"><li>a<ul><li>b</li></ul></li></ol>`, "3. a\n  • b"},
		"> a\n> b":            {"<blockquote><p>a<br>b</p></blockquote>", "> a\n> b"},
		"```go\na < b\n```":   {`<pre><code class="language-go">a &lt; b</code></pre>`, "a < b"},
		"```\"><img\nx\n```":  {"<pre><code>x</code></pre>", "x"},
		"|a|b|\n|-|-|\n|1|2|": {"<pre><code>a  b\n─  ─\n1  2</code></pre>", "a  b\n─  ─\n1  2"},
	} {
		blocks := richtext.Parse(markdown)
		assert.Equal(t, want, [2]string{asHTML(blocks), asText(blocks)})
	}
}
