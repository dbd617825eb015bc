package endpointagent

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/machine"
	"superagent/internal/testing/standin/fakeoauth"
)

const loginCommand = "superagent-machine mcp login wiki"

func wikiRig(t *testing.T, issuer *fakeoauth.Server, client config.OAuthClient) *rig {
	r := newRig(t, config.Machine{
		Mode: config.Open, MCP: []config.MCPServer{{Name: "wiki", URL: issuer.Wiki(), OAuth: client}},
	})
	t.Cleanup(func() { r.agent.mcp[0].Close() })
	return r
}

func (r *rig) signIns(person fakeoauth.Person) SignIns {
	return SignIns{DataDir: r.options.DataDir, Servers: r.options.Policy.MCP, Terminal: person.Terminal(r)}
}

func (r *rig) signIn() {
	require.NoError(r, r.signIns(fakeoauth.Person{}).LogIn(r.Context(), "wiki"))
	require.NoError(r, r.agent.Hello(r.Context()))
}

func (r *rig) awaitTools(want ...string) {
	r.Helper()
	await(r.T, func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		return slices.EqualFunc(r.profile.Tools, want, func(t machine.Tool, name string) bool { return t.Name == name })
	})
}

func TestARunningMachineFollowsSignInsAndSaysWhenItNeedsOne(t *testing.T) {
	t.Parallel()
	issuer := fakeoauth.New(t, fakeoauth.Options{})
	r := wikiRig(t, issuer, config.OAuthClient{})
	ctx, stop := context.WithCancel(t.Context())
	var tending sync.WaitGroup
	tending.Go(func() { r.agent.Tend(ctx) })
	defer func() { stop(); tending.Wait() }()

	r.awaitTools("mcp_wiki-needs-sign-in")
	assert.Contains(t, r.fails("mcp_wiki-needs-sign-in", args{}), loginCommand)
	require.NoError(t, r.signIns(fakeoauth.Person{Elsewhere: true}).LogIn(ctx, "wiki"))
	r.awaitTools("mcp_wiki_read")
	assert.Equal(t, "the page, for [redacted]", r.ok("mcp_wiki_read", args{}))

	issuer.Revoke()
	said := r.fails("mcp_wiki_read", args{})
	assert.Regexp(t, "revoked.*"+loginCommand, said)
	assert.NotContains(t, said, "may or may not")
	await(t, func() bool {
		status, _, _ := r.agent.control.Status()
		return strings.Contains(strings.Join(status.Problems, "\n"), said)
	})

	r.signIn()
	r.awaitTools("mcp_wiki_read")
	r.ok("mcp_wiki_read", args{})
	require.NoError(t, r.signIns(fakeoauth.Person{}).LogOut(ctx, "wiki"))
	r.awaitTools("mcp_wiki-needs-sign-in", "mcp_wiki_read")
	assert.Contains(t, r.fails("mcp_wiki_read", args{}), loginCommand)
}

func TestASignInOutlastsRotationRestartsAndOutages(t *testing.T) {
	issuer := fakeoauth.New(t, fakeoauth.Options{})
	r := wikiRig(t, issuer, config.OAuthClient{})
	r.signIn()
	for round := 1; round <= 3; round++ {
		issuer.Expire()
		var calls sync.WaitGroup
		for range 8 {
			calls.Go(func() {
				_, err := r.agent.mcp[0].Call(t.Context(), "read", []byte("{}"))
				assert.NoError(t, err)
			})
		}
		calls.Wait()
		assert.Equal(t, round, issuer.Renewals(), "calls at one time share a renewal")
		r.agent.mcp[0].Close()
		r.restart()
		require.NoError(t, r.agent.Hello(t.Context()))
	}
	issuer.Expire()
	issuer.SetDown(true)
	assert.NotContains(t, r.fails("mcp_wiki_read", args{}), loginCommand, "an outage ends no sign-in")
	issuer.SetDown(false)
	assert.Equal(t, "the page, for [redacted]", r.ok("mcp_wiki_read", args{}))
}

func TestTokensAreKeptFromTasksAndFromOtherServers(t *testing.T) {
	issuer := fakeoauth.New(t, fakeoauth.Options{})
	r := wikiRig(t, issuer, config.OAuthClient{})
	r.signIn()
	issuer.Expire()
	r.ok("mcp_wiki_read", args{})

	file := filepath.Join(r.options.DataDir, "sign-ins", "wiki.json")
	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
	r.fails(machine.ReadFileTool, args{"path": file})
	shown := r.run("cat " + file + "; echo " + strings.Join(issuer.Issued(), " ")) // which only the mode open allows
	assert.Contains(t, shown, `"refresh_token":"[redacted]"`)
	for _, token := range issuer.Issued() {
		assert.NotContains(t, shown, token)
	}

	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		assert.Empty(t, req.Header.Get("Authorization"))
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer other.Close()
	r.agent.mcp[0].Close()
	r.options.Policy.MCP[0].URL = other.URL
	r.restart()
	require.NoError(t, r.agent.Hello(t.Context()))
	assert.Contains(t, r.agent.said.status.Problems[0], loginCommand)
}

func TestAServerWithNoRegistrationTakesAClientFromTheSettings(t *testing.T) {
	issuer := fakeoauth.New(t, fakeoauth.Options{NoRegistration: true})
	r := wikiRig(t, issuer, config.OAuthClient{})
	assert.ErrorContains(t, r.signIns(fakeoauth.Person{}).LogIn(t.Context(), "wiki"), "set oauth.client_id")
	assert.ErrorContains(t, r.signIns(fakeoauth.Person{}).LogIn(t.Context(), "wikki"), `those are ["wiki"]`)

	r = wikiRig(t, issuer, issuer.Mail().OAuthClient)
	r.signIn()
	issuer.Expire()
	r.ok("mcp_wiki_read", args{})
	assert.Equal(t, "[redacted]", r.run("echo "+fakeoauth.ClientSecret))
}
