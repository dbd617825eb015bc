package github_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/service/github"
	"superagent/internal/testing/standin/fakegithub"
)

// mayPush makes the first request of a push.
func mayPush(t *testing.T, remote, token string) bool {
	req, err := http.NewRequestWithContext(t.Context(),
		http.MethodGet, remote+"/info/refs?service=git-receive-pack", nil)
	require.NoError(t, err)
	req.SetBasicAuth("x-access-token", token)
	resp, err := http.DefaultClient.Do(req)
	require.NoError(t, err)
	require.NoError(t, resp.Body.Close())
	return resp.StatusCode == http.StatusOK
}

func TestALentTokenIsAsNarrowAsItCanBe(t *testing.T) {
	hub := fakegithub.New(t.TempDir())
	defer hub.Close()
	hub.AddRepo("acme/shop", fakegithub.Files{"a": "a"})
	settings := config.GitHub{
		AppID: fakegithub.AppID, PrivateKey: hub.PrivateKey(), APIURL: hub.URL(),
		Repos: []string{"acme/shop", "acme/payroll"},
	}
	site := strings.TrimSuffix(hub.URL(), "/api/v3")
	lend := func(repo, remote string, push bool) (string, error) {
		client, err := github.New(settings)
		require.NoError(t, err)
		return client.LendGitToken(t.Context(), repo, remote, push)
	}

	for _, remote := range []string{
		site + "/acme/payroll.git", site + "/eve/shop.git", site + "/acme/shop.git/../payroll.git",
		"https://elsewhere.example/acme/shop.git", "",
	} {
		_, err := lend("acme/shop", remote, false)
		assert.ErrorContains(t, err, "only for acme/shop", remote)
	}
	_, err := lend("acme/unlisted", site+"/acme/unlisted.git", false)
	assert.ErrorContains(t, err, "github.repos")
	_, err = lend("acme/payroll", site+"/acme/payroll.git", false)
	assert.ErrorContains(t, err, "not installed on acme/payroll")
	assert.Empty(t, hub.Tokens())

	for push, level := range map[bool]string{false: "read", true: "write"} {
		token, err := lend("acme/shop", site+"/Acme/Shop", push)
		require.NoError(t, err)
		want := fakegithub.Reach{Repositories: []string{"shop"}, Permissions: map[string]string{"contents": level}}
		assert.Equal(t, want, hub.Tokens()[token])
		assert.Equal(t, push, mayPush(t, site+"/acme/shop.git", token))
	}

	// This App may change workflows, and its tokens spell out their permissions.
	generous := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			fmt.Fprint(w, `{"id": 1, "permissions": {"contents": "write", "issues": "write", "workflows": "write"}}`)
			return
		}
		var asked fakegithub.Reach
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&asked))
		fmt.Fprintf(w, `{"token": "%v"}`, asked.Permissions)
	}))
	defer generous.Close()
	settings.APIURL = generous.URL
	for push, want := range map[bool]string{false: "map[contents:read]", true: "map[contents:write workflows:write]"} {
		token, err := lend("acme/shop", generous.URL+"/acme/shop.git", push)
		require.NoError(t, err)
		assert.Equal(t, want, token)
	}
}

func TestAPersonalTokenIsNeverLent(t *testing.T) {
	const site = "http://127.0.0.1:1"
	client, err := github.New(config.GitHub{Token: fakegithub.Token, APIURL: site, Repos: []string{"a/b"}})
	require.NoError(t, err)
	token, err := client.LendGitToken(t.Context(), "a/b", site+"/a/b.git", false)
	assert.Empty(t, token)
	assert.ErrorContains(t, err, "must set up a GitHub App")
}
