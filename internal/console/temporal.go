package console

import (
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"superagent/internal/config"
	"superagent/internal/identity"
	"superagent/internal/machine"
	"superagent/internal/store"
)

// The Temporal UI has an origin of its own, so that its scripts cannot act in the console. Where it has
// another host too, the console's cookie does not reach it, and a browser fetches one by these two paths.
const (
	toTemporalPath = "/temporal"
	enterPath      = "/superagent/enter"
	temporalCookie = "superagent_temporal"
)

// GuardTemporalUI lets in the operator: by a session, or by the API's token.
func GuardTemporalUI(s *store.Store, cfg config.Server, log *slog.Logger, ui http.Handler) http.Handler {
	c := &console{store: s, cfg: &cfg, log: log}
	protection := http.NewCrossOriginProtection()
	if public, err := url.Parse(cfg.Temporal.UIURL); err == nil {
		_ = protection.AddTrustedOrigin(public.Scheme + "://" + public.Host) // the settings were checked
	}
	return protection.Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch admitted, err := c.isOperator(r); {
		case err != nil:
			c.failPlainly(w, r, err)
		case r.URL.Path == enterPath:
			c.enterTemporal(w, r)
		case admitted:
			r.Header.Del("Authorization") // which the UI would pass on
			ui.ServeHTTP(w, r)
		default:
			c.toConsole(w, r)
		}
	}))
}

func (c *console) isOperator(r *http.Request) (bool, error) {
	for _, name := range []string{sessionCookie, temporalCookie} {
		if session, err := c.pass(r, cookieOf(r, name), true); err != nil || session.Person == machine.Operator {
			return err == nil, err
		}
	}
	return Bears(r, c.cfg.HTTP.Token), nil
}

// toConsole sends a browser to be signed in, and refuses any other stranger.
func (c *console) toConsole(w http.ResponseWriter, r *http.Request) {
	base, err := store.Get(r.Context(), c.store, func(tx *store.Tx) string {
		return tx.Marks.Get(identity.ConsoleMark)
	})
	switch {
	case err != nil:
		c.failPlainly(w, r, err)
	case base != "" && r.Method == http.MethodGet && strings.Contains(r.Header.Get("Accept"), "text/html"):
		http.Redirect(w, r, base+toTemporalPath+"?to="+url.QueryEscape(r.URL.RequestURI()), http.StatusSeeOther)
	default:
		c.failPlainly(w, r, refuse(http.StatusUnauthorized,
			"only the operator can use the Temporal UI; sign in with a link from superagent login"))
	}
}

// toTemporal is the console's part. It sends the operator back with a link.
func (c *console) toTemporal(w http.ResponseWriter, r *http.Request) {
	var link string
	session, err := c.pass(r, sessionOf(r), true)
	switch {
	case err != nil:
	case session.Person != machine.Operator:
		err = refuse(http.StatusForbidden, "only the operator can use the Temporal UI")
	default:
		err = c.store.Do(r.Context(), func(tx *store.Tx) { link = identity.Extend(tx, session) })
	}
	if err != nil {
		c.fail(w, r, err)
		return
	}
	query := url.Values{"link": {link}, "to": {r.URL.Query().Get("to")}}
	http.Redirect(w, r, c.temporalUI()+enterPath+"?"+query.Encode(), http.StatusSeeOther)
}

func (c *console) enterTemporal(w http.ResponseWriter, r *http.Request) {
	secret, session := r.URL.Query().Get("link"), ""
	link, err := c.pass(r, secret, false)
	if err == nil && link.Parent != "" {
		err = c.store.Do(r.Context(), func(tx *store.Tx) { session, _ = identity.SignIn(tx, secret) })
	}
	if err == nil && session == "" {
		err = refusal{http.StatusUnauthorized, identity.ErrDeadLink}
	}
	if err != nil {
		c.failPlainly(w, r, err)
		return
	}
	http.SetCookie(w, &http.Cookie{
		Name: temporalCookie, Value: session, Path: "/",
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(c.temporalUI(), "https:"),
	})
	http.Redirect(w, r, c.temporalUI()+"/"+strings.TrimPrefix(r.URL.Query().Get("to"), "/"), http.StatusSeeOther)
}

func (c *console) temporalUI() string { return strings.TrimRight(c.cfg.Temporal.UIURL, "/") }

// failPlainly is fail for an origin that has none of the console's assets.
func (c *console) failPlainly(w http.ResponseWriter, r *http.Request, err error) {
	refused := c.explain(r, err)
	http.Error(w, refused.Error(), refused.status)
}
