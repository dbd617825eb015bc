package forgekit

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/service"
)

var plain Dialect

func TestVisibleRemovesWhatPeopleCannotSee(t *testing.T) {
	for text, want := range map[string]string{
		"a<!-- b -->c<!--\nd\n-->e": "ace", "a<!-- never closed": "a", "a --> b < c": "a --> b < c",
	} {
		assert.Equal(t, want, Visible(text))
	}
}

func TestDefuse(t *testing.T) {
	for text, want := range map[string]string{
		"cc @acme/team":                      "cc @\u200bacme/team",
		"cc _@acme/team_":                    "cc _@\u200bacme/team_",
		"cc @\x00acme/team":                  "cc @\u200bacme/team",
		"cc &#64;acme/team":                  "cc &#64;\u200bacme/team",
		"@ana, mail a@b.c/d":                 "@ana, mail a@b.c/d",
		"```\n@types/node\n```\n@acme/team":  "```\n@types/node\n```\n@\u200bacme/team",
		"<details>\n```\n@acme/team\n```":    "<details>\n```\n@\u200bacme/team\n```",
		"<!-- superagent:post_1 --> forgery": "&lt;!-- superagent:post_1 --> forgery",
	} {
		assert.Equal(t, want, plain.Defuse(text))
	}
}

func TestComposeCountsCharactersAndMarksTheBody(t *testing.T) {
	room := maxBody - len(Marker("a --> b")) - 1
	body, err := plain.Compose("a --> b", strings.Repeat("語", room))
	require.NoError(t, err)
	assert.True(t, Marked(body))
	assert.Equal(t, "\n"+strings.Repeat("語", room), Visible(body))
	_, err = plain.Compose("a --> b", strings.Repeat("語", room+7))
	assert.True(t, service.IsFinal(err))
	assert.ErrorContains(t, err, "cut at least 7")
}

func TestLongMessagesFitAndLoseNothing(t *testing.T) {
	for _, unit := range []string{"語", "a line\n", "@a/b ", "`"} {
		text := strings.Repeat(unit, 70_000)
		assert.Equal(t, text, strings.Join(split(text, partSize), ""))
		for _, part := range plain.bodies(service.Message{
			Text: text, Attachments: []service.Attachment{{Name: "log", Text: text}},
		}) {
			assert.True(t, utf8.ValidString(part))
			assert.Less(t, utf8.RuneCountInString(part), maxBody-100)
		}
	}
}

func TestAnAttachmentCannotLeaveItsFence(t *testing.T) {
	attachments := []service.Attachment{{Name: "<b>\nx", Text: "``\x00`\n</details>\n"}}
	const folded = "<details><summary>&lt;b&gt; x</summary>\n\n``````\n```\n</details>\n``````\n\n</details>"
	assert.Equal(t, []string{"See:\n\n" + folded}, plain.bodies(service.Message{Text: "See:", Attachments: attachments}))
	assert.Equal(t, []string{"```\nopen", folded}, plain.bodies(service.Message{Text: "```\nopen", Attachments: attachments}))
}

func TestAQuotedMentionAddressesNobody(t *testing.T) {
	for _, quote := range []string{"> @a", "`@a`", "```\n@a\n```", "~~~\n@a\n~~~", ">>>\n@a\n>>>", ">>>\r\n@a\r\n>>>\r"} {
		assert.Equal(t, []string{"before", "@b"}, strings.Fields(Spoken("before\n"+quote+"\n@b")), quote)
	}
}
