package stories

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/testing/standin/fakegithub"
	"superagent/internal/testing/standin/fakeslack"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/view"
)

func TestScreenshotsReachATasksModelIfItCanSee(t *testing.T) {
	t.Parallel()
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 4, 4))))
	for sees, want := range map[bool]int{true: 1, false: 0} {
		t.Run(fmt.Sprint("vision ", sees), func(t *testing.T) {
			tm := newTeam(t, settings{"model.vision": sees})
			tm.requireOnly(tm.say(message{
				Channel: "D0ANA", User: ana, Text: "run: echo looked; exit #",
				Files: []fakeslack.File{{Name: "error.png", MimeType: "image/png", Content: picture.String()}},
			}), "looked")
			for _, asked := range tm.turns(turn.IsTask) {
				assert.Equal(t, want, asked.Messages[0].Images)
			}
			assert.Zero(t, tm.turns(turn.IsRouter)[0].Messages[0].Images)
		})
	}
}

func TestScreenshotsOnGitHubComeOnlyFromTheTeamAndFromGitHub(t *testing.T) {
	t.Parallel()
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 4, 4))))
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("another host was asked")
	}))
	t.Cleanup(elsewhere.Close) // the subtests run after this function has returned
	for name, secret := range map[string]string{"polling": "", "webhooks": fakegithub.WebhookSecret} {
		t.Run(name, func(t *testing.T) {
			h := newHub(t, settings{"model.vision": true, "github.poll": "200ms", "github.webhook_secret": secret})
			shot := h.github.Upload(picture.Bytes())
			shown := func(words string) int {
				messages := h.awaitTurn(turn.IsTask, "trigger", words).Messages
				h.rest()
				return messages[len(messages)-1].Images
			}
			h.propose()
			h.repo.Comment(1, "stranger", shot)
			unfit := h.github.Upload([]byte("<html>")) +
				h.github.Upload(append(bytes.Clone(picture.Bytes()), make([]byte, 4<<20)...))
			h.repo.Comment(1, "ben", "a remark "+unfit+"![x]("+elsewhere.URL+")"+shot)
			assert.Equal(t, 1, shown("a remark"))
			h.repo.Review(1, "ben", fakegithub.Commented, shot, remark{Path: "word", Line: 1, Body: "a line " + shot})
			assert.Equal(t, 2, shown("a line"))

			h.plan(func(view.Line) toolCalls { return toolCalls{scripted.Report("done", "Seen.")} })
			for author, want := range map[string]int{"ben": 1, "stranger": 0} {
				h.repo.Comment(h.repo.OpenIssue(author, "Broken", shot), "ana", "@superagent help "+author)
				assert.Equal(t, want, shown("help "+author), "the opening post of "+author)
			}
		})
	}
}
