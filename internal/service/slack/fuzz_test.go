package slack

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/slack-go/slack/slackutilsx"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"

	"superagent/internal/service/richtext"
)

func FuzzEvents(f *testing.F) {
	f.Add(`{"event":{"type":"message","channel":"C1","ts":"1.0","text":"<@U1|a> <#C1> <!here> <http://a|a>",` +
		`"blocks":[{"rows":[[{"value":1}]]}]}}`)
	f.Add(`{"event":{"type":"message","subtype":"message_changed","channel":"C1","message":{"ts":"1.0","text":"b",` +
		`"edited":{"ts":"2.0"}}}}`)
	f.Add(`{"event":{"type":"message","subtype":"message_deleted","channel":"C1","deleted_ts":"1.0",` +
		`"attachments":[{"text":"<|>"}]}}`)
	f.Add(`{"type":"block_actions","user":{"id":"U1"},"actions":[{"action_id":"` + yesAction + `","value":"x"}]}`)
	f.Fuzz(func(t *testing.T, body string) {
		if click, found := ParseClick([]byte(body)); click.Scope != "" && click.Scope != machine.Never {
			require.True(t, found)
		}
		if event, _ := Parse([]byte(body)); event.Message != nil {
			m := event.Message
			require.NotContains(t, []string{m.Channel, m.TS, m.ThreadTS}, "", "a message has a place")
			require.True(t, utf8.ValidString(plain(m.shown, nil)))
		}
	})
}

func FuzzText(f *testing.F) {
	f.Add("## Done\n**ok** [docs](https://a.example) <!everyone> <@U1> &amp; `**p`\n```sh\n<b>\n```")
	f.Add("> 1. a\n>    - [ ] ~~www.b.example~~ :x:\n\n|a|\n|-|\n||")
	f.Fuzz(func(t *testing.T, text string) {
		require.NotNil(t, richText(richtext.Parse(text)))
		require.False(t, strings.ContainsAny(mrkdwn(richtext.Parse(text)), "<>"), "what the agent posts pings nobody")
		plain(text, nil)
		if utf8.ValidString(text) {
			require.Equal(t, text, plain(slackutilsx.EscapeMessage(text), nil),
				"what people type is read as they typed it")
		}
	})
}
