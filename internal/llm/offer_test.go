package llm

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/testing/standin/fakemodel"
)

func foreign(name, schema string) Tool {
	return Tool{Name: name, Description: "Does it.", Schema: json.RawMessage(schema), Foreign: true}
}

const plainSchema = `{"type":"object","properties":{"a":{"type":"string"}}}`

func offering(tools ...Tool) Request {
	req := withTool
	req.Tools = slices.Concat(req.Tools, tools)
	return req
}

func manyTools(n int) (tools []Tool) {
	for i := range n {
		tools = append(tools, foreign(fmt.Sprint("mcp_", i), plainSchema))
	}
	return tools
}

func TestADefinedToolsSchemaIsPlainAtAnyDepth(t *testing.T) {
	bare, _ := Define[struct{}]("bare", "")
	assert.JSONEq(t, `{"type":"object","properties":{},"additionalProperties":false}`, string(bare.Schema))

	type step struct {
		After []string `json:"after,omitempty"`
	}
	nested, read := Define[struct {
		Steps []step `json:"steps"`
	}]("nested", "")
	assert.NotContains(t, string(nested.Schema), "null")
	args, err := read(`{"steps":[{"after":null}]}`)
	require.NoError(t, err)
	assert.Equal(t, []step{{}}, args.Steps)
}

var oddSchemas = map[string]struct{ given, want, rule string }{
	"bare":  {given: `{"type":"object"}`, want: `{"type":"object","properties":{}}`},
	"empty": {given: `{}`, want: `{"type":"object","properties":{}}`},
	"nulls": {
		given: `{"type":["object","null"],"properties":null,"required":null}`,
		want:  `{"type":"object","properties":{}}`,
	},
	"no_items": {
		given: `{"type":"object","properties":{"a":{"anyOf":[{"type":"array"}]},"items":{"type":"string"}}}`,
		want:  `{"type":"object","properties":{"a":{"anyOf":[{"type":"array","items":{}}]},"items":{"type":"string"}}}`,
	},
	"one_is_required": {
		given: `{"type":"object","properties":{"a":{},"b":{}},"anyOf":[{"required":["a"]},{"required":["b"]}]}`,
		want:  `{"type":"object","properties":{"a":{},"b":{}}}`,
		rule:  `{"anyOf":[{"required":["a"]},{"required":["b"]}]}`,
	},
	"union": {
		given: `{"oneOf":[{"properties":{"op":{"const":1},"a":{}}},{"properties":{"op":{"const":2},"a":{}}},` +
			`{"properties":{"op":{"const":3}}}]}`,
		want: `{"type":"object","properties":{"op":{"anyOf":[{"const":1},{"const":2},{"const":3}]},"a":{}}}`,
		rule: `{"oneOf":[`,
	},
	"circular": {
		given: `{"$ref":"#/$defs/A","$defs":{"A":{"$ref":"#/$defs/A","properties":{"a":{}}}}}`,
		want:  `{"type":"object","properties":{"a":{}},"$defs":{"A":{"$ref":"#/$defs/A","properties":{"a":{}}}}}`,
		rule:  `{"$ref":"#/$defs/A"}`,
	},
}

func TestOddSchemasAreRepaired(t *testing.T) {
	for name, c := range oddSchemas {
		t.Run(name, func(t *testing.T) {
			tool := foreign(name, c.given)
			mended, _, err := repaired(tool)
			require.NoError(t, err)
			assert.JSONEq(t, c.want, string(mended.Schema))
			assert.Regexp(t, `^Does it.\s+This tool's schema was repaired`, mended.Description)
			assert.Contains(t, mended.Description, c.rule)

			for model, vendor := range vendors {
				server, model := standIn(t, vendor, model)
				answer, err := model.Complete(t.Context(), offering(tool))
				require.NoError(t, err)
				assert.Equal(t, []string{"The schema of the tool " + name + " was repaired."}, answer.ToolNotes)
				assert.Empty(t, server.Violations())

				_, err = model.Complete(t.Context(), offering(Tool{Name: name, Schema: tool.Schema}))
				assert.ErrorContains(t, err, "invalid schema", "as it was given, it is refused")
			}
		})
	}
	sound := foreign("sound", plainSchema)
	same, changed, err := repaired(sound)
	require.NoError(t, err)
	assert.False(t, changed)
	assert.Equal(t, sound, same)
}

func FuzzSchema(f *testing.F) {
	for _, c := range oddSchemas {
		f.Add(c.given)
	}
	f.Fuzz(func(t *testing.T, schema string) {
		if once, _, err := repaired(foreign("a", schema)); err == nil {
			_, changed, err := repaired(once)
			require.NoError(t, err)
			require.False(t, changed, "one repair is enough")
		}
	})
}

func TestAToolThatCannotBeOfferedIsLeftOutAndTheModelIsTold(t *testing.T) {
	server, model := standIn(t, fakemodel.OpenAI, "gpt-6-sol")
	tools := append([]Tool{foreign("mcp_list", `{"type":"array"}`), foreign("mcp_huge", "")}, manyTools(maxTools)...)
	answer, err := model.Complete(t.Context(), offering(tools...))
	require.NoError(t, err)
	assert.Equal(t, []string{
		"The tool mcp_list is left out: its arguments are not a JSON object.",
		"The tool mcp_huge is left out: its machine could not pass its schema on.",
		"The tool mcp_127 is left out: a model takes at most 128 tools.",
	}, answer.ToolNotes)
	sent := lastRequest(server)
	assert.Len(t, sent.Tools, maxTools)
	for _, note := range answer.ToolNotes {
		assert.Contains(t, sent.System, note)
	}
}

func TestToolsThatOnlyTheProviderFindsFaultWithAreSoughtOutOnce(t *testing.T) {
	server, model := standIn(t, fakemodel.Anthropic, claude)
	tools := manyTools(20)
	for _, i := range []int{3, 17} {
		tools[i].Schema = json.RawMessage(`{"type":"object","properties":{"filter[name]":{}}}`)
	}
	first, err := model.Complete(t.Context(), offering(tools...))
	require.NoError(t, err)
	assert.Equal(t, []string{
		"The tool mcp_3 is left out: the model's provider refuses its definition.",
		"The tool mcp_17 is left out: the model's provider refuses its definition.",
	}, first.ToolNotes)
	assert.Len(t, lastRequest(server).Tools, 19)

	refusals := len(server.Violations())
	second, err := model.Complete(t.Context(), offering(tools...))
	require.NoError(t, err)
	assert.Len(t, server.Violations(), refusals)
	assert.Greater(t, first.Usage.Prompt, second.Usage.Prompt, "the search is billed")
}

func TestOnlyAToolThatIsAtFaultIsBlamed(t *testing.T) {
	fails := func(status int, message string) fakemodel.Response {
		return fakemodel.Response{Fail: &fakemodel.Failure{Status: status, Body: message}}
	}
	for name, c := range map[string]struct {
		failure fakemodel.Response
		when    func(fakemodel.Request) bool
		want    Fault
	}{
		"no tools at all": {
			fails(http.StatusBadRequest, "it does not support tools"),
			func(fakemodel.Request) bool { return true }, Blocked,
		},
		"a message": {
			fails(http.StatusBadRequest, "no"), func(r fakemodel.Request) bool {
				return r.Messages[0].Text == "hello"
			}, Refused,
		},
		"a tool, as the server's own fault": {
			fails(http.StatusInternalServerError, "JSON schema conversion failed"),
			func(r fakemodel.Request) bool { return slices.Contains(r.Tools, "mcp_2") }, "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			server, model := standIn(t, fakemodel.VLLM, "qwen3")
			server.SetScript(func(_ context.Context, r fakemodel.Request) fakemodel.Response {
				if c.when(r) {
					return c.failure
				}
				return fakemodel.Response{Text: "ok"}
			})
			answer, err := model.Complete(t.Context(), offering(manyTools(4)...))
			if c.want == "" {
				require.NoError(t, err)
				assert.Len(t, answer.ToolNotes, 1)
				return
			}
			assert.Equal(t, c.want, failureOf(t, err).Fault)
			assert.LessOrEqual(t, len(server.Requests()), 3)
		})
	}
}
