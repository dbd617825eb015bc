package llm

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/testing/standin/fakemodel"
)

func TestTheAddressChoosesTheProtocol(t *testing.T) {
	const azure = "https://acme.openai.azure.com/openai"
	for _, c := range []struct{ url, name, protocol, base string }{
		{"https://api.openai.com/v1", "m", "responses", "https://api.openai.com/v1"},
		{"https://api.anthropic.com", "m", "anthropic", "https://api.anthropic.com"},
		{"https://api.anthropic.com/v1/", "m", "anthropic", "https://api.anthropic.com"},
		{"https://api.deepseek.com/anthropic", "m", "anthropic", "https://api.deepseek.com/anthropic"},
		{"https://gateway.example/v1/messages", "m", "anthropic", "https://gateway.example"},
		{"https://gateway.example/v1/?team=a", "gpt-6-sol", "chat", "https://gateway.example/v1"},
		{azure + "/v1", "gpt-6-sol", "responses", azure + "/v1"},
		{azure + "/v1", "Prod-GPT5", "responses", azure + "/v1"},
		{azure + "/v1", "gpt-4o", "chat", azure + "/v1"},
		{azure + "/v1", "DeepSeek-V4-Pro", "chat", azure + "/v1"},
	} {
		e, err := endpointOf(config.Model{BaseURL: c.url, Name: c.name})
		require.NoError(t, err)
		assert.Equal(t, []string{c.protocol, c.base}, []string{e.protocol, e.base}, c)
	}
	e, err := endpointOf(config.Model{BaseURL: "https://api.anthropic.com/v1", Protocol: "chat"})
	require.NoError(t, err)
	assert.Equal(t, endpoint{protocol: "chat", base: "https://api.anthropic.com/v1"}, e)
}

func TestEachOfAzuresAddressesWorks(t *testing.T) {
	const version = "?api-version=2025-04-01-preview"
	for _, c := range []struct {
		path, name, asked string
		reasons           bool
	}{
		{"/openai/deployments/main" + version, "gpt-4o", "gpt-4o", false},
		{"/openai/deployments/main/chat/completions" + version, "gpt-4o", "gpt-4o", false},
		{"/openai/deployments/main/chat/completions" + version, "gpt-6-sol", "main", true},
		{"/openai/responses" + version, "main", "main", true},
		{"/openai/" + version, "gpt-6-sol", "gpt-6-sol", true},
		{"/openai/v1?api-version=preview", "gpt-6-sol", "gpt-6-sol", true},
	} {
		server, model := standInFor(t, fakemodel.Azure, config.Model{BaseURL: c.path, Name: c.name})
		answer, err := model.Complete(t.Context(), withTool)
		require.NoError(t, err, c)
		assert.Equal(t, c.asked, lastRequest(server).Model, c)
		assert.Equal(t, c.reasons, answer.Message.Echo != nil, c)
	}
}

func TestClaudeAtAzureGetsTheKeyInItsOwnHeader(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/anthropic/v1/messages?api-version=1", r.URL.String())
		assert.Equal(t, []string{testKey, ""}, []string{r.Header.Get("X-Api-Key"), r.Header.Get("Authorization")})
		_, _ = io.WriteString(w, interleaved)
	}))
	defer server.Close()
	model := New(config.Model{BaseURL: server.URL + "/anthropic?api-version=1", APIKey: testKey, Name: claude})
	_, err := model.Complete(t.Context(), hello)
	require.NoError(t, err)
}
