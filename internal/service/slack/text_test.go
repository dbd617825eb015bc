package slack

import (
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/service"
	"superagent/internal/testing/standin/fakeslack"
	"superagent/internal/testing/testkit"
)

// workspace is a client and the stand-in that it talks to.
type workspace struct {
	*testing.T
	*Client
	slack *fakeslack.Server
}

func newWorkspace(t *testing.T) workspace {
	server := fakeslack.New()
	t.Cleanup(server.Close)
	server.SetUser(fakeslack.User{ID: "U07QX2", Name: "Ben"})
	for _, id := range []string{"C0OPS", "G0LAYOFFS"} {
		server.Add(fakeslack.Message{Channel: id, User: "U07QX2", Text: "hello"})
	}
	return workspace{
		t, New(config.Slack{APIURL: server.URL(), BotToken: fakeslack.BotToken}, slog.New(slog.DiscardHandler)), server,
	}
}

func (w workspace) parse(fields string) *Message {
	parsed, err := Parse([]byte(`{"event":{"type":"message","channel":"C1","ts":"9.0",` + fields + `}}`))
	require.NoError(w, err)
	return parsed.Message
}

func (w workspace) read(m *Message) string {
	require.NotNil(w, m)
	text, err := w.Read(w.Context(), *m, "@superagent")
	require.NoError(w, err)
	return text
}

func (w workspace) reads(cases map[string]string) {
	for fields, want := range cases {
		assert.Equal(w, want, w.read(w.parse(fields)))
	}
}

func TestWhatPeopleTyped(t *testing.T) {
	newWorkspace(t).reads(map[string]string{
		`"text":"a &lt;b&gt; &amp;amp; <!here> <#C1|ops> <!subteam^S1|@oncall>"`:                              "a <b> &amp; @here #ops @oncall",
		`"text":"<http://setup.py|setup.py> <https://a.example|the docs>"`:                                    "setup.py the docs (https://a.example)",
		`"text":"x","attachments":[{"from_url":"https://a.example","text":"a preview"},{"text":"forwarded"}]`: "x\n\n> forwarded",
		`"text":"x","attachments":[{"blocks":[{"type":"new","rows":7},{"type":"table","rows":[[{"text":"a|b"},null,
			{"elements":[{"elements":[{"text":"c"},{"text":"d"}]}]}]]}]}]`: "x\n\n| a\\|b |  | cd |",
	})
}

func TestABotsCardIsRead(t *testing.T) {
	newWorkspace(t).reads(map[string]string{
		`"bot_id":"B1","text":"","blocks":[{"type":"header","text":{"type":"plain_text","text":"Disk <full>"}},{"type":"divider"},
			{"type":"section","text":{"type":"mrkdwn","text":"*db1* is at 97%, <@U07QX2>"},"fields":[{"type":"mrkdwn","text":"Zone: eu"}],
			"accessory":{"type":"button","text":{"type":"plain_text","text":"Runbook"},"url":"https://a.example/r?a&b"}},
			{"type":"context","elements":[{"type":"image","alt_text":"red"},{"type":"mrkdwn","text":"<!date^1^{time}|9:00>"}]}]`: "Disk <full>\n*db1* is at 97%, @Ben\nZone: eu\n[button: Runbook (https://a.example/r?a&b)]\n[image: red] 9:00",
		`"bot_id":"B1","attachments":[{"id":1,"pretext":"Firing","title":"Latency","title_link":"https://a.example","fallback":"unseen",
			"fields":[{"title":"p99","value":2.5},{"title":"Host","value":"web1"}],"footer":"Grafana","ts":1},{"fallback":"only this","footer":7}]`: "Firing\n> Latency (https://a.example)\n> p99: 2.5\n> Host: web1\n> Grafana\n\n> only this",
		`"bot_id":"B1","text":"Deploy","blocks":[{"type":"rich_text","elements":[
			{"type":"rich_text_section","elements":[{"type":"text","text":"Deploy "},{"type":"text","text":"v1","style":{"strike":true}},{"type":"emoji","name":"x"}]},
			{"type":"rich_text_list","style":"ordered","offset":1,"elements":[{"type":"rich_text_section","elements":[{"type":"channel","channel_id":"C0OPS"}]}]},
			{"type":"rich_text_preformatted","elements":[{"type":"text","text":"<@U07QX2> &lt;"}]}]}]`: "Deploy ~v1~:x:\n2. #ops\n```\n<@U07QX2> &lt;\n```",
		`"bot_id":"B1","text":"Paged","blocks":[{"type":"yet_to_come","title":"Outage",` +
			`"child_blocks":[{"type":"markdown","text":"**eu** is down"}]}]`: "Paged\nOutage\n**eu** is down",
	})
}

func TestNamesAndQuotesAreRead(t *testing.T) {
	w := newWorkspace(t)
	const quote = `"attachments":[{"is_msg_unfurl":true,"from_url":"https://a.slack.com/archives/C1/p1","author_name":"Ben",
		"text":"can ` + fakeslack.Mention + ` deploy?","files":[{"id":"F1"}]}]`
	w.reads(map[string]string{
		`"text":"` + fakeslack.Mention +
			` What did <@U07QX2> ask in <#C0OPS> and <#G0LAYOFFS>?"`: "@superagent What did @Ben ask in #ops and #G0LAYOFFS?",
		`"text":"see",` + quote: "see\n\n> Ben wrote:\n> can @superagent deploy?",
		`"attachments":[{"is_share":true,"message_blocks":[{"message":{"blocks":[{"type":"header",` +
			`"text":{"text":"Disk full"}}]}}]}]`: "> Disk full",
		`"text":"x","attachments":[{"is_app_unfurl":true,"from_url":"https://a.example/1","title":"BUG-1"}]`: "x\n\n> BUG-1",
	})
	quoting := w.parse(`"text":"see",` + quote)
	assert.Empty(t, quoting.Mentions, "a quoted mention asks for nothing")
	assert.Equal(t, []File{{ID: "F1"}}, quoting.Files)

	const changed = `"subtype":"message_changed","previous_message":{"ts":"1.0","text":"see"},"message":{"ts":"1.0",` +
		`"text":"see",`
	late := w.parse(changed + quote + "}")
	assert.Contains(t, w.read(late), "deploy?", "Slack may add the quote afterwards")
	assert.Equal(t, []string{"1.0", "9.0"}, []string{late.TS, late.EditTS})
	assert.Nil(t, w.parse(changed+`"attachments":[{"from_url":"https://a.example","text":"a preview"}]}`))

	w.slack.FailNext("users.info", fakeslack.Fault{Status: 503}, fakeslack.Fault{Error: "user_not_found"})
	_, err := w.Read(t.Context(), *w.parse(`"text":"<@U0GONE>"`), "")
	assert.Error(t, err, "it is tried again")
	w.reads(map[string]string{`"text":"<@U0GONE>"`: "@U0GONE"})
}

func TestAFetchedThreadIsReadAsEventsAre(t *testing.T) {
	w := newWorkspace(t)
	first := w.slack.Add(fakeslack.Message{
		Channel: "C1", BotID: "B1",
		Blocks: []byte(`[{"type":"context","elements":[{"type":"yet_to_come","text":"down"}]}]`),
	})
	_, err := w.Send(t.Context(), service.Message{
		To: service.Address{Place: "C1", Thread: first.TS}, Text: "Your code", Card: service.Card{Verbatim: "s3cret"},
	})
	require.NoError(t, err)
	thread, err := w.Thread(t.Context(), "C1", first.TS)
	require.NoError(t, err)
	require.Len(t, thread, 2)
	assert.Equal(t, "down", w.read(&thread[0]))
	assert.Equal(t, "Your code", w.read(&thread[1]))
	forwarded := `"attachments":[{"is_share":true,"message_blocks":[{"message":{"blocks":` +
		string(w.slack.Replies(first)[0].Blocks) + `}}]}]`
	w.reads(map[string]string{forwarded: "> Your code"})
}

// Slack gives what was typed twice, so each recording shows what its blocks should come to.
func TestRecordedBlocksSayWhatTheirTextDoes(t *testing.T) {
	for _, name := range []string{
		"app_mention_with_file", "dm", "file_share", "message_channel_link",
		"seq1_message_with_mention", "seq4_thread_reply",
	} {
		body, err := os.ReadFile(filepath.Join(testkit.Shared(t, "slack"), name+".json"))
		require.NoError(t, err)
		var payload struct{ Event rawMessage }
		require.NoError(t, json.Unmarshal(body, &payload))
		assert.Equal(t, payload.Event.Text, payload.Event.Blocks.markup("\n"), name)
		assert.Equal(t, payload.Event.Text, payload.Event.shown(), "%s is read once", name)
	}
}
