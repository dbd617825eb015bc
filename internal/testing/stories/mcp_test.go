package stories

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"

	"superagent/internal/testing/standin/scripted"
)

// The stand-in fails the story if it is sent a schema that providers refuse.
func TestAnMCPToolWithAnOddSchemaStopsNoTask(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "wiki"}, nil)
	for name, schema := range map[string]args{
		"bare":  {"type": "object"},
		"union": {"type": "object", "anyOf": []args{{"properties": args{"page": args{"type": "string"}}}}},
	} {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: schema},
			func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: name + " works"}}}, nil
			})
	}
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(web.Close)

	tm := newTeam(t, settings{"local_machine.mcp": []args{{"name": "wiki", "url": web.URL, "allow": []string{"*"}}}})
	tm.await("the tools to be offered", func() bool { return len(tm.localProfile().Tools) > 0 })
	results := tm.oneByOne(scripted.Use("mcp_wiki_bare", args{}),
		scripted.Use("mcp_wiki_union", args{"page": "home"}))()
	assert.Contains(t, results[0].Text, "bare works")
	assert.Contains(t, results[1].Text, "union works")
}
