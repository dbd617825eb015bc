package console

import (
	"net/http"
	"strings"

	"superagent/internal/identity"
	"superagent/internal/store"
)

const sessionCookie = "superagent_session"

// sameOrigin refuses a change unless the browser vouches that one of these pages asked for it.
func (c *console) sameOrigin(next http.Handler) http.Handler {
	protection := http.NewCrossOriginProtection()
	if public := strings.TrimRight(c.cfg.HTTP.PublicURL, "/"); public != "" {
		_ = protection.AddTrustedOrigin(public) // the settings were checked
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reads := r.Method == http.MethodGet || r.Method == http.MethodHead
		unvouched := !reads && r.Header.Get("Sec-Fetch-Site")+r.Header.Get("Origin") == ""
		if unvouched || protection.Check(r) != nil {
			c.fail(w, r, refuse(http.StatusForbidden,
				"that did not come from one of the console's own pages; behind a proxy, set http.public_url"))
			return
		}
		next.ServeHTTP(w, r)
	})
}

// pass looks up a link or a session by its secret.
func (c *console) pass(r *http.Request, secret string, session bool) (store.Pass, error) {
	return store.Get(r.Context(), c.store, func(tx *store.Tx) store.Pass {
		pass, _ := tx.Passes.Find(store.Hash(secret), session)
		return pass
	})
}

func sessionOf(r *http.Request) string { return cookieOf(r, sessionCookie) }

func cookieOf(r *http.Request, name string) string {
	cookie, err := r.Cookie(name)
	if err != nil {
		return ""
	}
	return cookie.Value
}

// withSession lets in those who have signed in.
func (c *console) withSession(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch session, err := c.pass(r, sessionOf(r), true); {
		case err != nil:
			c.fail(w, r, err)
		case session.Person == "" || session.Parent != "": // one that was extended is for the other host alone
			render(c, w, r, http.StatusUnauthorized, frame[door]{screen: signInScreen})
		default:
			next.ServeHTTP(w, actingAs(r, session.Person))
		}
	})
}

// door is the sign-in page. Person is set if Link is good.
type door struct{ Link, Person string }

var signInScreen = screen{File: "signin", Title: "Sign in"}

// signInPage only offers a button, so that whatever fetches a link to preview it does not use it up.
func (c *console) signInPage(w http.ResponseWriter, r *http.Request) {
	secret := r.URL.Query().Get("link")
	link, linkErr := c.pass(r, secret, false)
	session, err := c.pass(r, sessionOf(r), true)
	switch {
	case linkErr != nil:
		c.fail(w, r, linkErr)
	case link.Person != "":
		render(c, w, r, http.StatusOK, frame[door]{screen: signInScreen, Data: door{secret, link.Person}})
	case err == nil && session.Person != "" && session.Parent == "":
		http.Redirect(w, r, "/", http.StatusSeeOther)
	default:
		render(c, w, r, http.StatusUnauthorized, frame[door]{screen: signInScreen, Data: door{Link: secret}})
	}
}

func (c *console) signIn(w http.ResponseWriter, r *http.Request) {
	secret, session := r.PostFormValue("link"), ""
	// A read comes first, so that a stranger cannot keep the writer busy.
	link, err := c.pass(r, secret, false)
	if err == nil && link.Person != "" && link.Parent == "" {
		err = c.store.Do(r.Context(), func(tx *store.Tx) { session, _ = identity.SignIn(tx, secret) })
	}
	switch {
	case err != nil:
		c.fail(w, r, err)
	case session == "":
		render(c, w, r, http.StatusUnauthorized, frame[door]{screen: signInScreen, Data: door{Link: secret}})
	default:
		c.setSession(w, session, int(identity.SessionLife.Seconds()))
		http.Redirect(w, r, "/", http.StatusSeeOther)
	}
}

func (c *console) signOut(w http.ResponseWriter, r *http.Request) {
	if err := c.store.Do(r.Context(), func(tx *store.Tx) { tx.Passes.Drop(store.Hash(sessionOf(r))) }); err != nil {
		c.fail(w, r, err)
		return
	}
	c.setSession(w, "", -1)
	http.Redirect(w, r, "/", http.StatusSeeOther)
}

func (c *console) setSession(w http.ResponseWriter, secret string, seconds int) {
	http.SetCookie(w, &http.Cookie{
		Name: sessionCookie, Value: secret, Path: "/", MaxAge: seconds,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(c.cfg.HTTP.PublicURL, "https:"),
	})
}
