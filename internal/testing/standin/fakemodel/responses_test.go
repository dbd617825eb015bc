package fakemodel

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestResponsesRefusals(t *testing.T) {
	thought := `{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"` + encrypted("m", "rs_1") + `"}`
	for fields, reason := range map[string]string{
		`"store":true`:   "'store' must be false",
		`"max_tokens":9`: "unknown field",
		`"tools":[{"type":"function","function":{"name":"a"}}]`:                            "unknown field",
		`"input":[` + thought + `]`:                                                        "required following item",
		`"input":[{"type":"reasoning","id":"rs_1","summary":[]}]`:                          "not persisted",
		`"input":[{"role":"assistant","id":"msg_1","content":"hi"}]`:                       "required 'reasoning' item",
		`"input":[{"role":"assistant","content":[{"type":"input_text"}]}]`:                 "unknown variant",
		`"input":[{"role":"user","content":[{"type":"input_image","image_url":"a.png"}]}]`: "invalid image",
		`"input":[{"type":"function_call","call_id":"c","name":"a","arguments":"{}"}]`:     "must be followed by",
		`"input":[{"type":"function_call_output","call_id":"c","output":"x"}]`:             "must be a response",
	} {
		_, err := readResponses([]byte(`{"model":"m","store":false,`+fields+`}`), OpenAI)
		assert.ErrorContains(t, err, reason, fields)
	}
}
