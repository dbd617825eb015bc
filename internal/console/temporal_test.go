package console

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/identity"
	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/testing/teststore"
)

// hosts is a network on which each name is a handler.
type hosts map[string]http.Handler

func (h hosts) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	h[r.URL.Host].ServeHTTP(w, r.Clone(r.Context()))
	return w.Result(), nil
}

func TestOnlyTheOperatorReachesTheTemporalUI(t *testing.T) {
	const home, ui = "http://console.test", "http://temporal.test"
	s := teststore.Open(t)
	require.NoError(t, s.Do(t.Context(), func(tx *store.Tx) { tx.Marks.Set(identity.ConsoleMark, home) }))
	cfg, log := config.Defaults(), slog.New(slog.DiscardHandler)
	cfg.HTTP.Token, cfg.Temporal.UIURL, cfg.Temporal.OwnUI = "api", ui, true
	network := hosts{
		"console.test": Handler(s, cfg, log),
		"temporal.test": GuardTemporalUI(s, cfg, log, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = fmt.Fprint(w, "the UI at ", r.URL.RequestURI(), r.Header.Get("Authorization"))
		})),
	}
	send := func(c *http.Client, method, address, body string, header ...string) string {
		r, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body))
		require.NoError(t, err)
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		for i := 0; i < len(header); i += 2 {
			r.Header.Set(header[i], header[i+1])
		}
		resp, err := c.Do(r)
		require.NoError(t, err)
		defer resp.Body.Close()
		text, err := io.ReadAll(resp.Body)
		require.NoError(t, err)
		return fmt.Sprint(resp.StatusCode, " ", string(text))
	}
	visit := func(c *http.Client, address string) string { return send(c, "GET", address, "", "Accept", "text/html") }
	link := func(person string) (secret string) {
		require.NoError(t, s.Write(t.Context(), func(tx *store.Tx) error {
			address, err := identity.SignInLink(tx, person)
			_, secret, _ = strings.Cut(address, "link=")
			return err
		}))
		return secret
	}
	browser := func(person string) *http.Client {
		jar, err := cookiejar.New(nil)
		require.NoError(t, err)
		c := &http.Client{Transport: network, Jar: jar}
		send(c, "POST", home+"/signin", "link="+link(person), "Origin", home)
		return c
	}
	stranger, ana, operator := &http.Client{Transport: network}, browser("ana"), browser(machine.Operator)

	assert.Regexp(t, "(?s)^401 .*Sign in with a link", visit(stranger, ui))
	assert.Regexp(t, "^401 only the operator", send(stranger, "GET", ui, "", "Authorization", "Bearer wrong"))
	assert.Equal(t, "200 the UI at /a", send(stranger, "GET", ui+"/a", "", "Authorization", "Bearer api"))
	assert.Regexp(t, "^401 this link", visit(stranger, ui+enterPath+"?link="+link("ana")))

	assert.Regexp(t, "(?s)^403 .*Only the operator", visit(ana, ui))
	ana.Jar.SetCookies(&url.URL{Scheme: "http", Host: "temporal.test"},
		ana.Jar.Cookies(&url.URL{Scheme: "http", Host: "console.test"}))
	assert.Regexp(t, "^401 ", send(ana, "GET", ui, ""), "as when the two share a host")

	assert.Equal(t, "200 the UI at /a/b%2Fc?d=e", visit(operator, ui+"/a/b%2Fc?d=e"))
	assert.Equal(t, "200 the UI at /@other.test", visit(operator, home+toTemporalPath+"?to=@other.test"))
	assert.Regexp(t, "^200 ", send(operator, "POST", ui, "", "Sec-Fetch-Site", "same-origin"))
	assert.Regexp(t, "^403 ", send(operator, "POST", ui, "", "Sec-Fetch-Site", "same-site"), "another port's page")
	send(operator, "POST", home+"/signout", "", "Origin", home)
	assert.Regexp(t, "^401 ", send(operator, "GET", ui, ""))
}
