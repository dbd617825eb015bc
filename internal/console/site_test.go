package console

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/console/access"
	"superagent/internal/console/api"
	"superagent/internal/identity"
	"superagent/internal/service/openid"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakeopenid"
	"superagent/internal/testing/teststore"
	"superagent/internal/work"
)

const siteURL = "http://console.test"

// site is a console with a company's provider. Two replicas take its requests in turn.
type site struct {
	*testing.T
	cfg      config.Server
	store    *store.Store
	provider *fakeopenid.Server
	replicas [2]http.Handler
	turn     atomic.Int32
	ahead    atomic.Int64
}

func newSite(t *testing.T, changes ...func(*config.Server)) *site {
	return newSiteOn(t, "", t.TempDir(), changes...)
}

func newSiteOn(t *testing.T, database, dir string, changes ...func(*config.Server)) *site {
	if database == "" {
		require.NoError(t, teststore.Create(dir))
	}
	db, err := store.Open(t.Context(), database, dir)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	s := &site{T: t, cfg: config.Defaults(), store: db, provider: fakeopenid.New(t, siteURL+openid.CallbackPath)}
	db.Clock = func() store.Time { return store.Now().Add(time.Duration(s.ahead.Load())) }
	s.cfg.DataDir, s.cfg.HTTP.Token = t.TempDir(), "the-servers"
	s.cfg.People = []config.Person{
		{Name: "ana", Slack: "UANA", Email: "ana@acme.test"}, {Name: "operator", Email: "root@acme.test"},
	}
	s.cfg.OIDC = config.OIDC{
		Issuer: s.provider.URL, ClientID: fakeopenid.ClientID, ClientSecret: fakeopenid.ClientSecret,
		AllowedGroups: []string{"staff"}, MaintainerGroups: []string{"leads"},
		GroupsClaim: "groups", Recheck: 10 * time.Minute,
	}
	s.restart(changes...)
	return s
}

func (s *site) restart(changes ...func(*config.Server)) {
	for _, change := range changes {
		change(&s.cfg)
	}
	s.do(func(tx *store.Tx) {
		tx.Marks.Set(identity.ConsoleMark, siteURL)
		work.AdoptPeople(tx, s.cfg.People)
		work.SettingsOf(s.cfg).AdoptProvider(tx)
		require.NoError(s, work.SeedPolicy(tx, s.cfg.Policy))
	})
	for i := range s.replicas {
		s.replicas[i] = Handler(s.store, s.cfg, slog.New(slog.DiscardHandler))
	}
}

func (s *site) do(fn func(*store.Tx)) { require.NoError(s, s.store.Do(s.Context(), fn)) }

func (s *site) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	s.replicas[s.turn.Add(1)%2].ServeHTTP(w, r.Clone(r.Context()))
	return w.Result(), nil
}

// sweep is one replica's look at what is due.
func (s *site) sweep() error {
	provider := &openid.Provider{Settings: s.cfg.OIDC}
	return rechecker{s.store, work.SettingsOf(s.cfg), provider, slog.New(slog.DiscardHandler)}.sweep(s.Context())
}

func (s *site) after(d time.Duration) error {
	s.ahead.Add(int64(d))
	return s.sweep()
}

type reply struct {
	status   int
	header   http.Header
	location string
	text     string
}

// caller is a browser that follows no redirect or, with a token, a program.
type caller struct {
	*site
	client *http.Client
	token  string
}

func (s *site) caller(token string) caller {
	jar, err := cookiejar.New(nil)
	require.NoError(s, err)
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return caller{s, &http.Client{Transport: s, Jar: jar, CheckRedirect: stay}, token}
}

func (c caller) send(method, path, body string) reply {
	r, err := http.NewRequestWithContext(c.Context(), method, siteURL+strings.TrimPrefix(path, siteURL),
		strings.NewReader(body))
	require.NoError(c, err)
	r.Header.Set("Origin", siteURL)
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if c.token != "" {
		r.Header.Set("Authorization", "Bearer "+c.token)
	}
	resp, err := c.client.Do(r)
	require.NoError(c, err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	require.NoError(c, err)
	return reply{resp.StatusCode, resp.Header, resp.Header.Get("Location"), string(text)}
}

func (c caller) get(path string) reply { return c.send("GET", path, "") }

// through goes from a page of the console to the provider, and back as an account.
func (c caller) through(path, subject string) reply {
	return c.get(c.provider.Agree(c.get(path).location, subject))
}

// signedIn returns the browser of someone who has signed in at the provider.
func (s *site) signedIn(subject string, claims fakeopenid.Claims) caller {
	s.provider.Set(subject, claims)
	c := s.caller("")
	back := c.through(companyPath, subject)
	require.Equal(s, http.StatusSeeOther, back.status, back.text)
	return c
}

// linked returns the browser of someone who has used a link.
func (s *site) linked(person string) caller {
	var link string
	s.do(func(tx *store.Tx) { link, _ = identity.SignInLink(tx, person) })
	c := s.caller("")
	require.Equal(s, http.StatusSeeOther, c.send("POST", "/signin", strings.TrimPrefix(link, siteURL+"/signin?")).status)
	return c
}

// is says who the browser is signed in as. It has no Person if it is not.
func (c caller) is() (status api.Status) {
	r := &http.Request{Header: http.Header{}}
	for _, cookie := range c.client.Jar.Cookies(&url.URL{Scheme: "http", Host: "console.test"}) {
		r.AddCookie(cookie)
	}
	if c.get("/account").status == http.StatusOK {
		c.do(func(tx *store.Tx) {
			status = access.For(tx, &c.cfg, identity.People(c.cfg.People).Session(tx, sessionOf(r)).Person).Status()
		})
	}
	return status
}

// program makes a token, and returns what uses it.
func (c caller) program(name string) caller {
	page := c.send("POST", "/account/tokens", "days=30&name="+url.QueryEscape(name))
	require.Equal(c, http.StatusOK, page.status, page.text)
	return c.caller(regexp.MustCompile(identity.TokenPrefix + `\w+`).FindString(page.text))
}

func (c caller) works() bool { return c.get("/api/v1/status").status == http.StatusOK }

func inGroups(groups ...string) fakeopenid.Claims { return fakeopenid.Claims{"groups": groups} }

func withAddress(address string, verified any) fakeopenid.Claims {
	return fakeopenid.Claims{"groups": []string{"staff"}, "email": address, "email_verified": verified}
}
