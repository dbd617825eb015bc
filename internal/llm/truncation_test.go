package llm

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTruncation(t *testing.T) {
	says := func(text string, times int) Request {
		return Request{Messages: []Message{{Role: User, Text: strings.Repeat(text, times)}}}
	}
	long := says("The quick brown fox jumps over the lazy dog. ", 2000)
	for name, c := range map[string]struct {
		req            Request
		prompt, cached int
		want           bool
	}{
		"cut to a small window":       {long, 4096, 0, true},
		"cut, and mostly cached":      {long, 4096, 4000, true},
		"whole":                       {long, 20000, 0, false},
		"nothing counted":             {long, 0, 0, false},
		"cache left out of the count": {long, 100, 19900, false},
		"short":                       {says("hello ", 100), 1, 0, false},
		"ruled lines":                 {says("+--------+--------+--------+--------+\n", 2000), 4000, 0, false},
		"several bytes a letter":      {says("здравствуйте ", 4000), 8000, 0, false},
		"large image":                 {showing("image/png", strings.Repeat("pixels", 100_000)), 300, 0, false},
	} {
		usage := fmt.Sprintf(`{"usage":{"prompt_tokens":%d,"prompt_tokens_details":{"cached_tokens":%d}}}`,
			c.prompt, c.cached)
		server := serve(t, http.StatusOK, stream(finishEvent("stop"), usage))
		server.model.Vision = new(true)
		answer, err := New(server.model).Complete(t.Context(), c.req)
		require.NoError(t, err)
		assert.Equal(t, c.want, answer.Truncated, name)
	}
}
