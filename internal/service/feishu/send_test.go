package feishu

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/service"
	"superagent/internal/service/richtext"
	"superagent/internal/testing/contract"
)

// poster has a message that answers one of Ana's.
type poster struct {
	*standIn
	client *client
	m      service.Message
}

func newPoster(t *testing.T) *poster {
	t.Parallel()
	s := newStandIn(t)
	to := service.Address{Place: general, Thread: s.write(asking(general, "count")).id}
	m := service.Message{ID: "post_1", To: to, Text: "Seven.", Created: time.Now()}
	return &poster{s, newClient(s.settings().Feishu), m}
}

// send returns the agent's messages so far.
func (p *poster) send() []contract.Message {
	_, err := p.client.Send(p.t.Context(), p.m)
	require.NoError(p.t, err)
	return p.Messages(general)[1:]
}

// answer has the stand-in refuse some requests whose path has an ending.
func (p *poster) answer(ending string, times int32, status int, r refusal) {
	var n atomic.Int32
	p.locked(func() {
		p.before = func(w http.ResponseWriter, asked *http.Request) bool {
			hit := strings.HasSuffix(asked.URL.Path, ending) && n.Add(1) <= times
			if hit && status == http.StatusTooManyRequests {
				w.Header().Set("x-ogw-ratelimit-reset", "52")
			}
			if hit {
				w.Header().Set("Location", p.url+"/open-apis/bot/v3/info")
				refuse(w, status, r)
			}
			return hit
		}
	})
}

func TestFailuresSayWhetherToTryAgain(t *testing.T) {
	p := newPoster(t)
	for _, c := range []struct {
		ending       string
		status, code int
		want         service.Error
	}{
		{"internal", 200, 10014, service.Error{Settled: true}},
		{"reply", 429, 99991400, service.Error{Settled: true, RetryAfter: 52 * time.Second}},
		{"reply", 400, 230002, service.Error{Settled: true, Final: true}},
		{"reply", 400, 99991663, service.Error{Settled: true}},
		{"reply", 400, 230049, service.Error{}},
		{"reply", 500, 2200, service.Error{}},
		{"reply", 307, 0, service.Error{}},
	} {
		p.answer(c.ending, 9, c.status, refusal{c.code, "no"})
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		_, err := p.client.Send(ctx, p.m)
		cancel()
		failed, ok := errors.AsType[*service.Error](err)
		require.True(t, ok, "%v", err)
		c.want.Err = failed.Err
		assert.Equal(t, c.want, *failed)
	}
	assert.NotContains(t, p.calls, "POST /open-apis/bot/v3/info", "no redirect is followed")
}

func TestItOutlastsARateLimitAndARevokedToken(t *testing.T) {
	p := newPoster(t)
	p.answer("reply", 1, 400, refusal{230020, "This operation triggers the frequency limit."})
	assert.Len(t, p.send(), 1)
	p.locked(func() { p.token = "t-another" })
	p.m.ID = "post_2"
	assert.Len(t, p.send(), 2)
}

func TestAnAnswerGoesAsNearToItsThreadAsItCan(t *testing.T) {
	p := newPoster(t)
	p.locked(func() { p.chats[general]["no_topics"] = true })
	assert.Equal(t, p.m.To.Thread, p.send()[0].Parent)
	p.locked(func() { p.find(p.m.To.Thread).recalled = true })
	p.m.ID = "post_2"
	assert.Empty(t, p.send()[1].Parent)
}

func TestARepeatPostsNothingEvenWhenFeishuHasForgottenIt(t *testing.T) {
	p := newPoster(t)
	p.m.Text = "**Seven**, see https://a.example\n\n- one\n\n```go\nx++\n```"
	p.m.Attachments = []service.Attachment{{Name: "log.txt", Text: strings.Repeat("log\n", 2000)}}
	require.Len(t, p.send(), 2)
	p.m.Doubtful = true
	require.Len(t, p.send(), 2)
	p.locked(func() { clear(p.uuids) })
	p.m.Created, p.m.Attachments = time.Now().Add(-2*time.Hour), nil
	require.Len(t, p.send(), 2)
	p.m.Text = "Eight."
	assert.Len(t, p.send(), 3)
}

func TestACardThatChangedBetweenAttemptsIsBroughtUpToDate(t *testing.T) {
	p := newPoster(t)
	p.m.Card = service.Card{Asks: "task_1", No: "Stop"}
	p.send()
	p.m.Text, p.m.Card, p.m.Doubtful = "Done.", service.Card{}, true
	posts := p.send()
	require.Len(t, posts, 1)
	assert.Equal(t, "Done.\n", posts[0].Text)
}

func TestWhatCannotBeEditedIsSaidAnew(t *testing.T) {
	p := newPoster(t)
	p.m.Replaces = p.send()[0].Ref
	posts := p.send()
	require.Len(t, posts, 2, "only a card can be edited")
	p.m.Replaces = posts[1].Ref
	require.Len(t, p.send(), 2)
	p.locked(func() { p.find(p.m.Replaces).created -= (15 * 24 * time.Hour).Milliseconds() })
	assert.Len(t, p.send(), 3)
}

func TestACardShowsWhatIsApprovedExactlyAndPingsNobody(t *testing.T) {
	p := newPoster(t)
	const command = "echo '<at id=all></at>' && rm *.o # ``` &#60;"
	p.m.Text = "May <at id=all></at> `<at id=ou_ben>` run [this](https://a.example/x)?\n```\n<at id=all></at>\n```"
	p.m.Card = service.Card{Verbatim: command + "\u202e", Asks: "apr_1", Yes: "Approve", No: "Deny"}
	card := p.send()[0]
	assert.False(t, card.Pings)
	assert.Contains(t, card.Text, command+`\u{202e}`)
	assert.Contains(t, card.Text, "this ([https://a.example/x](https://a.example/x))")

	p.m.ID, p.m.Text, p.m.Card.Verbatim = "post_2", strings.Repeat("<>\n", 5000), strings.Repeat("<", 5000)
	posts := p.send()[1:]
	require.Len(t, posts, 3)
	assert.Equal(t, p.m.Text, posts[0].Files[0].Content)
	assert.Equal(t, p.m.Card.Verbatim, posts[1].Files[0].Content)
	assert.Contains(t, posts[2].Text, "Approve")
}

func TestASignInLinkGoesOnlyInACardThatCannotBeForwarded(t *testing.T) {
	p := newPoster(t)
	const link = "https://agent.example/signin?link=a_b-c"
	p.m.To, p.m.Card = service.Address{Place: ana}, service.Card{Verbatim: link}
	assert.Empty(t, p.send())
	card := p.Messages(anasDM)[0]
	assert.Contains(t, card.Text, "["+link+"]("+link+")")
	assert.Contains(t, p.find(card.Ref).content, `"enable_forward":false`)
}

func TestNoButtonComesWithoutWhatItApproves(t *testing.T) {
	p := newPoster(t)
	p.answer("files", 9, 400, refusal{99991672, "Access denied."})
	p.m.Card = service.Card{Verbatim: strings.Repeat("rm x\n", 5000), Asks: "apr_1", Yes: "Approve"}
	_, err := p.client.Send(t.Context(), p.m)
	require.True(t, service.IsFinal(err))
	require.Len(t, p.Messages(general), 1)

	p.m.Attachments, p.m.Card = []service.Attachment{{Name: "log.txt", Text: p.m.Card.Verbatim}}, service.Card{}
	assert.Contains(t, p.send()[1].Text, "I could not upload log.txt")
}

func TestMarkdownBecomesNodes(t *testing.T) {
	lines := layOut(richtext.Parse("# Hi\n1. ***a*** `b`\n   - [c](https://a.example)\n> <ana@a.example>\n```Go\nx\n```\n\n---"))
	assert.Equal(t, []line{
		{{Tag: "text", Text: "Hi", Style: []string{"bold"}}},
		{textNode("1. "), {Tag: "text", Text: "a", Style: []string{"bold", "italic"}}, textNode(" "), textNode("`b`")},
		{
			textNode("    "), textNode("• "), textNode("c ("),
			{Tag: "a", Text: "https://a.example", Href: "https://a.example"}, textNode(")"),
		},
		{textNode("▎"), textNode("ana@a.example")},
		{{Tag: "code_block", Text: "x", Language: "GO"}},
		{textNode(" ")},
		{{Tag: "hr"}},
	}, lines)
}

func TestANameMustBeThatOfOneInternalGroup(t *testing.T) {
	p := newPoster(t)
	p.locked(func() { p.chats[room]["name"] = "General" })
	for _, name := range []string{"general", "partners"} {
		_, err := p.client.PlaceNamed(t.Context(), name)
		assert.True(t, service.IsFinal(err), name)
	}
}

func TestEveryRateLimitIsWaitedOut(t *testing.T) {
	p := newPoster(t)
	for _, code := range []int{232019, 11232, 11233, 11247} {
		p.answer("reply", 1, 400, refusal{code, "rate limit"})
		failed := p.client.once(t.Context(), request{method: http.MethodPost, path: messagePath("om_1") + "/reply"}, "")
		require.NotNil(t, failed)
		assert.Equal(t, service.Error{Err: failed.Err, Settled: true, RetryAfter: time.Second}, *failed)
	}
}
