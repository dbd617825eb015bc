package stories

import (
	"bytes"
	"image"
	"image/png"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/testing/standin/fakeslack"
)

func TestWhatWasSharedBeforeAMentionReachesTheModel(t *testing.T) {
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 4, 4))))
	log := fakeslack.File{
		Name: "ci.log", MimeType: "text/plain", Content: strings.Repeat("compiling\n", 2000) + "panic: nil map",
	}
	screenshot := fakeslack.File{Name: "error.png", MimeType: "image/png", Content: picture.String()}
	tm := newTeam(t, settings{"model.vision": true})
	tm.slack.SetUser(fakeslack.User{ID: ben, Name: "Ben"})
	edited := func(m message) message {
		m = tm.say(m)
		require.NoError(t, tm.slack.Change(m, m.Text+", again"))
		return m
	}
	for way, post := range map[string]func(message) message{
		"heard": tm.say, "fetched": tm.slack.Add, "edited": edited,
	} {
		first := post(message{Channel: general, User: ben, Text: "it broke", Files: []fakeslack.File{log, screenshot}})
		post(message{
			Channel: general, ThreadTS: first.TS, BotID: "B0ALERTS",
			Files:       []fakeslack.File{{Name: "env.txt", MimeType: "text/plain", Content: "GOOS=plan9"}},
			Attachments: []byte(`[{"pretext":"Firing","fields":[{"title":"Owner","value":"<@` + ben + `>"}]}]`),
		})
		tm.awaitNoneHeld()
		tm.followUp(first, ana, fakeslack.Mention+" run: echo "+way)
		tm.awaitReply(first, "exit 0: "+way)
		for _, is := range []func(turn) bool{turn.IsRouter, turn.IsTask} {
			line, _ := tm.awaitTurn(is, "trigger", "echo "+way).Heard("trigger", "echo "+way)
			assert.Contains(t, line.Parent.Text, "panic: nil map", way)
			assert.Equal(t, way == "edited", strings.Contains(line.Parent.Text, "it broke, again"), way)
			alert := line.Nearby[len(line.Nearby)-1].Text
			assert.Contains(t, alert, "Firing\n> Owner: @Ben", way)
			assert.Contains(t, alert, "GOOS=plan9", way)
		}
		assert.Equal(t, 1, tm.awaitTurn(turn.IsTask, "trigger", "echo "+way).Messages[0].Images, way)

		fetches := tm.slack.Calls("conversations.replies")
		tm.followUp(first, ana, fakeslack.Mention+" thanks for "+way)
		assert.Equal(t, fetches, tm.slack.Calls("conversations.replies"), "files are read once")
		line, _ := tm.awaitTurn(turn.IsRouter, "trigger", "thanks for "+way).Heard("trigger", "thanks for "+way)
		assert.NotContains(t, line.Parent.Text, "panic: nil map", "and a long one is shown once")
	}
}
