package fakegithub

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v4"
)

// appPermissions are the least that an App needs. They lack Workflows.
var appPermissions = map[string]string{
	"contents": "write", "issues": "write", "pull_requests": "write",
	"metadata": "read", "checks": "read", "statuses": "read", "actions": "read",
}

// Reach is what an installation token was asked for. With no repositories or no permissions, it has all.
type Reach struct {
	Repositories []string
	Permissions  map[string]string
}

// CanPush reports whether the permissions allow a push.
func (r Reach) CanPush() bool { return len(r.Permissions) == 0 || r.Permissions["contents"] == "write" }

type grant struct {
	Reach
	expires time.Time
}

// Tokens returns the App's tokens, and the reach of each.
func (s *Server) Tokens() map[string]Reach {
	tokens := map[string]Reach{}
	s.locked(func() {
		for token, g := range s.tokens {
			tokens[token] = g.Reach
		}
	})
	return tokens
}

func newKey() *rsa.PrivateKey { return must(rsa.GenerateKey(rand.Reader, 2048)) }

// PrivateKey is the value for github.private_key.
func (s *Server) PrivateKey() string {
	return string(pem.EncodeToMemory(&pem.Block{
		Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(s.appKey()),
	}))
}

// SetTokenLife says how long the App's next tokens last, in place of an hour.
func (s *Server) SetTokenLife(d time.Duration) { s.locked(func() { s.tokenLife = d }) }

// ExpireTokens ends all of the App's tokens now.
func (s *Server) ExpireTokens() { s.locked(func() { clear(s.tokens) }) }

// holder returns whose token this is, and whether it reaches repo.
func (s *Server) holder(token string, repo *Repo) (login string, reaches bool) {
	if token == Token {
		return Login, repo != nil
	}
	g, found := s.tokens[token]
	if !found || time.Now().After(g.expires) {
		return "", false
	}
	return AppLogin, repo != nil && (len(g.Repositories) == 0 || slices.Contains(g.Repositories, repo.short()))
}

// isApp reports whether a request carries the App's own JWT.
func (c *call) isApp() bool {
	var claims jwt.RegisteredClaims
	_, err := jwt.ParseWithClaims(c.token(), &claims, func(*jwt.Token) (any, error) {
		return &c.s.appKey().PublicKey, nil
	},
		jwt.WithValidMethods([]string{"RS256"}))
	return err == nil && claims.Issuer == strconv.Itoa(AppID) && claims.IssuedAt != nil &&
		claims.ExpiresAt != nil && time.Until(claims.ExpiresAt.Time) <= 10*time.Minute
}

func (c *call) token() string { return strings.TrimPrefix(c.Header.Get("Authorization"), "Bearer ") }

var badCredentials = refusal(http.StatusUnauthorized, "Bad credentials")

func asApp(serve handler) handler {
	return func(c *call) answer {
		if !c.isApp() {
			return badCredentials
		}
		return serve(c)
	}
}

// inRepo admits a request to the repository, and the issue if any, that its path names.
func inRepo(serve handler) handler {
	return func(c *call) answer {
		var reaches bool
		c.login, reaches = c.s.holder(c.token(), c.repo)
		if c.login == "" {
			return badCredentials
		}
		if !reaches {
			return notFound
		}
		if c.PathValue("number") != "" {
			c.issue = c.repo.find(int(c.number("number")))
			if c.issue == nil {
				return notFound
			}
		}
		return serve(c)
	}
}

func inPull(serve handler) handler {
	return inRepo(func(c *call) answer {
		if !c.issue.IsPull() {
			return notFound
		}
		return serve(c)
	})
}

func getUser(c *call) answer {
	if c.token() != Token {
		return badCredentials
	}
	return ok(user(Login))
}

func getApp(*call) answer { return ok(object{"id": AppID, "slug": Login}) }

func getInstallation(c *call) answer {
	if c.repo == nil || c.repo.fork {
		return notFound
	}
	return ok(object{"id": 1, "app_id": AppID, "permissions": appPermissions})
}

func createToken(c *call) answer {
	var in Reach
	if !c.read(&in) {
		return badJSON
	}
	for name, level := range in.Permissions {
		if granted := appPermissions[name]; granted != level && granted != "write" {
			return refusal(http.StatusUnprocessableEntity,
				"The permissions requested are not granted to this installation.")
		}
	}
	token, g := "ghs_"+rand.Text(), grant{in, now().Add(c.s.tokenLife)}
	c.s.tokens[token] = g
	return created(object{"token": token, "expires_at": g.expires})
}

func getPermission(c *call) answer {
	if c.repo.writers[strings.ToLower(c.PathValue("user"))] {
		return ok(object{"permission": "write"})
	}
	return ok(object{"permission": "read"})
}
