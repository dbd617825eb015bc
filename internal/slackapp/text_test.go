package slackapp

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhatPeopleTyped(t *testing.T) {
	for event, want := range map[string]string{
		`"text":"a &lt;b&gt; &amp;amp; <!here> <#C1|ops> <@U1|ana>"`:                                          "a <b> &amp; @here #ops @U1",
		`"text":"<http://setup.py|setup.py> <https://a.example|the docs>"`:                                    "setup.py the docs (https://a.example)",
		`"text":"x","attachments":[{"from_url":"https://a.example","text":"a preview"},{"text":"forwarded"}]`: "x\n\n> forwarded",
		`"text":"x","attachments":[{"blocks":[{"type":"new","rows":7},{"type":"table","rows":[[{"text":"a|b"},null,
			{"elements":[{"elements":[{"text":"c"},{"text":"d"}]}]}]]}]}]`: "x\n\n| a\\|b |  | cd |",
	} {
		parsed, err := Parse([]byte(`{"event":{"type":"message","channel":"C1","ts":"1.0",` + event + `}}`))
		require.NoError(t, err)
		assert.Equal(t, want, parsed.Message.Text)
	}
}

func TestMarkdownBecomesInertMrkdwn(t *testing.T) {
	assert.Equal(t,
		"*Done*\n*ok* docs (https://a.example/x) &lt;!everyone&gt; `**p`\n```\n# a &amp;&amp; b\n```",
		mrkdwn("## Done\n**ok** [docs](https://a.example/x) <!everyone> `**p`\n```sh\n# a && b\n```"))
}
