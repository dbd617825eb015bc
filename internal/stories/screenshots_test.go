package stories

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/standin/fakeslack"
)

func TestScreenshotsReachATasksModelIfItCanSee(t *testing.T) {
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
