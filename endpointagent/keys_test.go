package endpointagent

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/machine"
	"superagent/internal/testing/standin/fakemirror"
)

func TestACommandCallsAnAPIWithATokenThatItCannotFind(t *testing.T) {
	t.Parallel()
	const token = "planted-api-token"
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			http.Error(w, "who are you?", http.StatusUnauthorized)
			return
		}
		w.Header().Set("X-Seen", token)
		fmt.Fprintln(w, r.Method, "by", r.Header.Get("Authorization"))
	}))
	defer api.Close()
	root, host := t.TempDir(), api.Listener.Addr().String()
	sh(t, root, "echo "+token+" > token")
	policy := sandboxOn(t, root)
	policy.Secrets = []config.Secret{
		{Name: "API", File: filepath.Join(root, "token"), Hosts: []string{host}, Header: "Authorization: Bearer"},
	}
	r := newRig(t, policy)
	require.NoError(t, r.agent.Hello(t.Context()))
	assert.Equal(t, []machine.Secret{{Name: "API", Hosts: []string{host}, Header: "Authorization: Bearer"}},
		r.profile.Secrets)

	with := func(command string) args { return args{"command": command, "secrets": []string{"API"}} }
	call := "curl -fsS -d x " + api.URL
	assert.Equal(t, "POST by Bearer *****************", r.ok(machine.RunTool, with(call+" | cat")))
	// The count is taken inside, where nothing is masked.
	assert.Equal(t, "placeholder-for-API\n2\n0", r.ok(machine.RunTool, with(`echo $API
for way in localhost ''; do `+call+` -i --noproxy "$way" -H "Authorization: Bearer $API"; done > answers
grep -c 'POST by' answers
{ env; cat /proc/[0-9]*/{environ,cmdline}; grep -rsh api-token . $TMPDIR /tmp `+r.options.DataDir+`; } 2>&1 |
	grep -ac 'planted[-]api'; true`)))

	r.refuses(call) // it did not ask for the secret
	outside := with(call)
	outside["outside_sandbox"] = true
	assert.Contains(t, r.fails(machine.RunTool, outside), "only in the sandbox")

	server := with("touch ready; sleep 600")
	server["background"] = true
	id := r.queue(machine.RunTool, server)
	r.begin(id)
	await(t, func() bool { return exists(filepath.Join(root, "ready")) })
	r.confined = true
	assert.Contains(t, r.fails(machine.RunTool, with(call)), "no secrets")
	r.refuses(call) // even while a job of its task has the use of it
	r.act(r.agent.stop, id)
}

func TestASecretWithHostsIsRefusedWhereNoProxyWouldGuardIt(t *testing.T) {
	t.Parallel()
	secrets := []config.Secret{{Name: "API", Value: "planted-api-token", Hosts: []string{"localhost:1"}, Header: "Key"}}
	r := newRig(t, config.Machine{Mode: config.Open, Secrets: secrets})
	asked := machine.RunArgs{Command: "true", Secrets: []string{"API"}}
	assert.Contains(t, r.fails(machine.RunTool, args{"command": "true", "secrets": asked.Secrets}), "only in the sandbox")
	profile, problems := r.agent.profile()
	assert.Empty(t, profile.Secrets)
	assert.Contains(t, fmt.Sprint(problems), "the secret API cannot be used")
	assert.ErrorContains(t, r.agent.secrets.lend(&command{}, asked), "stranger's code")
}

func TestTheOpenNetworkIsEveryPublicHostForTrustedWork(t *testing.T) {
	behindProxy(t, "curl")
	own := httptest.NewServer(http.NotFoundHandler())
	defer own.Close()
	policy := sandboxOn(t)
	policy.Network = true
	r := newRig(t, policy)
	assert.Equal(t, "hello from "+fakemirror.Elsewhere, r.run(visit))
	assert.Contains(t, r.refuses("curl -s "+own.URL+" || curl -fs --noproxy '' "+own.URL), "private or local address")
	r.confined = true
	assert.Contains(t, r.refuses(visit), "gets no other host")
}
