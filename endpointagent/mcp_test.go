package endpointagent

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/machine"
)

func TestAnHTTPServersToolsAreOfferedAndAskedAbout(t *testing.T) {
	const token = "a-bearer-token"
	type words struct {
		Text string `json:"text"`
	}
	echo := func(_ context.Context, _ *mcp.CallToolRequest, in words) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: in.Text + " " + token}}}, nil, nil
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "wiki"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "read"}, echo)
	mcp.AddTool(server, &mcp.Tool{Name: "page.write"}, echo)
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer "+token, r.Header.Get("Authorization"))
		handler.ServeHTTP(w, r)
	}))
	defer web.Close()

	r := newRig(t, config.Machine{
		Mode: config.Ask, Secrets: []config.Secret{{Name: "WIKI", Value: token}}, MCP: []config.MCPServer{
			{Name: "wiki", URL: web.URL, Token: "WIKI", Allow: []string{"read"}}, {Name: "broken", Command: "false"},
		},
	})
	defer r.agent.mcp[0].Close()
	require.NoError(t, r.agent.Hello(t.Context()))
	require.Len(t, r.profile.Tools, 2)
	assert.Contains(t, r.agent.said.status.Problems[0], "broken")
	assert.Equal(t, "hello [redacted]", r.ok("mcp_wiki_read", args{"text": "hello"}))
	assert.Contains(t, r.fails("mcp_wiki_read", args{"text": 1}), "text")
	assert.Contains(t, r.fails("mcp_wiki_other", nil), "no MCP server")

	write := r.queue(r.profile.Tools[0].Name, args{"text": "new"})
	require.Equal(t, machine.Asking, r.carryOut(write).State)
	assert.Regexp(t, `^mcp_wiki_page_write_\w{8}$`, r.profile.Tools[0].Name)
	assert.Equal(t, "ok", r.approve(write).Outcome)
}

func TestAToolThatCannotBeOfferedIsNamedAndTheOthersStay(t *testing.T) {
	const secret = "a-secret-in-a-schema"
	server := mcp.NewServer(&mcp.Implementation{Name: "wiki"}, nil)
	for name, note := range map[string]string{"huge": strings.Repeat("x", 1<<20), "leaky": secret, "sound": ""} {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: args{"type": "object", "description": note}}, nil)
	}
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	defer web.Close()

	r := newRig(t, config.Machine{
		Mode: config.Ask, Secrets: []config.Secret{{Name: "WIKI", Value: secret}},
		MCP: []config.MCPServer{{Name: "wiki", URL: web.URL}},
	})
	defer r.agent.mcp[0].Close()
	require.NoError(t, r.agent.Hello(t.Context()))
	require.Len(t, r.profile.Tools, 3)
	assert.Equal(t, []machine.Tool{{Name: "mcp_wiki_huge"}, {Name: "mcp_wiki_leaky"}}, r.profile.Tools[:2])
	assert.NotEmpty(t, r.profile.Tools[2].Schema)
	problems := strings.Join(r.agent.said.status.Problems, "\n")
	assert.Contains(t, problems, "mcp_wiki_huge is left out: its schema is over")
	assert.Contains(t, problems, "mcp_wiki_leaky is left out: its schema holds a secret")
}
