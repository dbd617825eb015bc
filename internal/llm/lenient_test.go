package llm

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
)

func TestArgumentsOfTheWrongTypeAreTakenWhereTheMeaningIsPlain(t *testing.T) {
	type args struct {
		Path  string         `json:"path,omitempty"`
		Line  int            `json:"line,omitempty"`
		All   bool           `json:"all,omitempty"`
		Names []string       `json:"names,omitempty"`
		Edits []machine.Edit `json:"edits,omitempty"`
	}
	tool, read := Define[args]("tool", "")
	edits := []machine.Edit{{Old: "1", New: "<b>", All: true}}
	for text, want := range map[string]args{
		`{"line":"1","all":"true"}`:                              {Line: 1, All: true},
		`{"line":" -2 ","all":"False"}`:                          {Line: -2},
		`{"line":3.0,"path":404,"all":0}`:                        {Line: 3, Path: "404"},
		`{"names":"[\"a\",\"b\"]","path":"[1]"}`:                 {Names: []string{"a", "b"}, Path: "[1]"},
		`{"names":"a","line":null}`:                              {Names: []string{"a"}},
		`{"edits":"[{\"old\":1,\"new\":\"<b>\",\"all\":true}]"}`: {Edits: edits},
		`{"edits":{"old":"1","new":"<b>","all":"true"}}`:         {Edits: edits},
		`"{\"line\":\"7\"}"`:                                     {Line: 7},
	} {
		got, err := read(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	for _, text := range []string{
		`{"line":"first"}`, `{"line":1.5}`, `{"all":"maybe"}`, `{"names":"[a, b"}`, `{"path":{"a":1}}`, `{"line":`,
	} {
		assert.Equal(t, text, tool.Mend(text))
		_, err := read(text)
		assert.Error(t, err, text)
	}
}

func TestAnotherServersToolHasItsArgumentsMendedAndNoMore(t *testing.T) {
	tool := Tool{Name: "mcp", Schema: json.RawMessage(`{"type":"object","$defs":{"n":{"type":"number"}},"properties":{
		"limit":{"anyOf":[{"type":"integer"},{"type":"null"}]}, "share":{"$ref":"#/$defs/n"},
		"id":{"type":["integer","string"]}, "free":{}}}`)}
	assert.Equal(t, `{"free":"1","id":"007","limit":12345678901234567890,"share":0.5}`,
		tool.Mend(`{"limit":"12345678901234567890","share":"0.5","id":"007","free":"1"}`))
	const right = `{"share": 1, "limit": 2, "other": "3"}`
	assert.Equal(t, right, tool.Mend(right))
}
