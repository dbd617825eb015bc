package endpointagent

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/machine"
)

func TestEditsAreExactAndErrorsUseful(t *testing.T) {
	replace := func(text string, e machine.Edit) (string, error) {
		d, err := parseDocument("file", []byte(text), nil)
		require.NoError(t, err)
		edited, _, err := replace(d, e)
		return string(edited), err
	}
	edited, err := replace("a\r\nb\r\n", machine.Edit{Old: "a\nb", New: "a\nc"})
	require.NoError(t, err)
	assert.Equal(t, "a\r\nc\r\n", edited)
	_, err = replace("x\ny\ny\n", machine.Edit{Old: "y", New: "z"})
	require.ErrorContains(t, err, "2 times, first on line 2")
	_, err = replace("x\n\tif  a {\n", machine.Edit{Old: "  if a {", New: "z"})
	require.ErrorContains(t, err, "it has:\n2|\tif  a {")
	_, err = replace("x\n", machine.Edit{Old: "1|x", New: "z"})
	require.ErrorContains(t, err, "leave out the line numbers")
}

func TestSeveralEditsAreMadeInOrderOrNotAtAll(t *testing.T) {
	t.Parallel()
	r, dir := rigWith(t, map[string]string{"a": "one two two"})
	edits := []args{{"old": "one", "new": "1"}, {"old": "two", "new": "2", "all": true}, {"old": "1 2", "new": "12"}}
	for want, call := range map[string]args{
		"no edit was made, since edit 3 of 3": {"path": "a", "edits": []args{edits[0], edits[1], edits[0]}},
		"not both":                            {"path": "a", "edits": edits, "old": "one", "new": "1"},
		"give old and new":                    {"path": "a", "old": "one"},
	} {
		assert.Contains(t, r.fails(machine.EditFileTool, call), want)
		assert.Equal(t, "one two two", sh(t, dir, "cat a"))
	}
	assert.Equal(t, "Replaced 4.", r.ok(machine.EditFileTool, args{"path": "a", "edits": edits, "old": "", "new": ""}))
	assert.Equal(t, "12 2", sh(t, dir, "cat a"))
	assert.Equal(t, "Replaced 2.", r.ok(machine.EditFileTool, args{"path": "a", "old": "2", "new": "", "all": true}))
	assert.Equal(t, "1", sh(t, dir, "cat a"))
}

func TestAnOwnerIsShownEveryEdit(t *testing.T) {
	t.Parallel()
	r, _ := rigWith(t, map[string]string{"a": "one two"})
	r.options.Policy.Mode = config.Ask
	r.restart()
	edits := []args{{"old": "one", "new": "first"}, {"old": "two", "new": "second"}}
	question := r.use(machine.EditFileTool, args{"path": "a", "edits": edits}).Question
	require.NotNil(t, question)
	assert.Regexp(t, `(?s)one.*first.*two.*second`, question.Action)
}
