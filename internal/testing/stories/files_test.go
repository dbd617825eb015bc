package stories

import (
	"bytes"
	"image"
	"image/png"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
	"superagent/internal/testing/standin/scripted"
)

func TestATaskFindsEditsAndLooksAtFiles(t *testing.T) {
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 4, 4))))
	tm := prepareSandbox(t)
	tm.set(settings{"model.vision": true})
	tm.commitFiles(map[string]string{
		"app.tsx":  "one\ntwo\nthree\n",
		"shot.png": picture.String() + strings.Repeat("\x00", machine.MaxImage-picture.Len()),
	})
	tm.start()
	results := tm.oneByOne(
		scripted.Use("glob", args{"pattern": "*.{ts,tsx}"}),
		scripted.Use("edit_file", args{
			"path": "app.tsx", "edits": []args{{"old": "one", "new": "1"}, {"old": "three", "new": "3"}},
		}),
		scripted.Use("grep", args{"pattern": "TWO", "ignore_case": true, "context": 1, "glob": "*.tsx"}),
		scripted.Use("read_file", args{"path": "shot.png"}),
	)()
	assert.Equal(t, "app.tsx", results[0].Text)
	assert.Equal(t, "app.tsx-1-1\napp.tsx:2:two\napp.tsx-3-3", results[2].Text)
	turns := tm.turns(turn.IsTask)
	messages := turns[len(turns)-1].Messages
	assert.Equal(t, 1, messages[len(messages)-1].Images)
}
