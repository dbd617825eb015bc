package policy

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"superagent/internal/config"
	"superagent/internal/store"
)

func TestJudge(t *testing.T) {
	filters := []config.Filter{
		{Sender: "U0NOISY", Mode: "ignore"},
		{Sender: "U0CONTRACTOR", Mode: "explicit"},
		{Channel: "C0ALERTS", Bot: new(true), Mode: "candidate"},
		{Channel: "C0BUGS", Mode: "candidate"},
	}
	for name, c := range map[string]struct {
		facts   Facts
		verdict store.Verdict
		trusted bool
	}{
		"a mention":             {Facts{Addressed: true}, store.Explicit, true},
		"a reply in its thread": {Facts{Engaged: true}, store.Explicit, true},
		"chatter":               {Facts{}, store.Ignore, true},
		"the first match wins": {
			Facts{Sender: []string{"u0noisy"}, Place: "C0BUGS", Addressed: true}, store.Ignore, true,
		},
		"a guest": {Facts{Outsider: "a guest", Addressed: true}, store.Ignore, false},
		"a guest who is named": {
			Facts{Outsider: "a guest", Sender: []string{"U0CONTRACTOR"}, Addressed: true}, store.Explicit, true,
		},
		"a guest among candidates": {
			Facts{Outsider: "a guest", Place: "C0BUGS", Addressed: true}, store.Candidate, false,
		},
		"a bot among candidates":  {Facts{Bot: true, Place: "C0BUGS"}, store.Ignore, false},
		"a bot that is asked for": {Facts{Bot: true, Place: "C0ALERTS"}, store.Candidate, true},
	} {
		ruling := Judge(filters, c.facts)
		assert.Equal(t, c.verdict, ruling.Verdict, name)
		assert.Equal(t, c.trusted, ruling.Trusted, name)
	}
}

func TestWords(t *testing.T) {
	for text, want := range map[string]int{"": 0, "it's done - see a/b.go": 4, "构建通过了。": 3, "CIは緑です ok": 4, "サーバー": 2} {
		assert.Equal(t, want, Words(text), text)
	}
	assert.NoError(t, CheckChat(strings.Repeat("word ", 100)))
	assert.ErrorContains(t, CheckChat(strings.Repeat("x", 2001)), "characters")
}

func TestLengthIsFairInEveryScript(t *testing.T) {
	// Each says the same, which takes 16 words in English.
	for _, text := range []string{
		"The build failed because the database password had expired, so I renewed it and tried again.",
		"データベースのパスワードが期限切れでビルドが失敗したので、更新してもう一度試しました。",
		"构建失败是因为数据库密码已过期，所以我更新了密码并重试。",
		"บิลด์ล้มเหลวเพราะรหัสผ่านฐานข้อมูลหมดอายุ ฉันจึงต่ออายุและลองอีกครั้ง",
		"데이터베이스 비밀번호가 만료되어 빌드가 실패했기 때문에 비밀번호를 갱신하고 다시 시도해 보았습니다.",
		"डेटाबेस का पासवर्ड समाप्त होने से बिल्ड विफल हुआ, इसलिए मैंने उसे बदलकर फिर कोशिश की।",
	} {
		assert.NoError(t, CheckChat(strings.Repeat(text+" ", 5)), text)
		assert.ErrorContains(t, CheckChat(strings.Repeat(text+" ", 10)), "words", text)
	}
}
