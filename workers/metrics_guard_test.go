package workers

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"superagent/internal/config"
)

func TestMetricsNeedATokenUnlessOnlyThisComputerCanAsk(t *testing.T) {
	for name, c := range map[string]struct {
		listening, public, host, header string
		bare                            int
	}{
		"loopback":                 {bare: 200},
		"loopback by name":         {listening: "[::1]:1", public: "http://localhost:1", host: "localhost:1", bare: 200},
		"every interface":          {listening: "[::]:1", bare: 401},
		"a public address":         {public: "https://agent.example", bare: 401},
		"a proxy that says so":     {header: "X-Forwarded-For", bare: 401},
		"a name that leads to it":  {host: "agent.example", bare: 401},
		"a name that looks inside": {host: "127.0.0.1.example", bare: 401},
	} {
		status := func(metricsToken, given string) int {
			r := httptest.NewRequestWithContext(t.Context(), "GET", "http://"+cmp.Or(c.host, "127.0.0.1:1"), nil)
			r.Header.Set(cmp.Or(c.header, "Accept"), "something")
			r.Header.Set("Authorization", given)
			w := httptest.NewRecorder()
			guardMetrics(config.HTTP{PublicURL: c.public, Token: "api", MetricsToken: metricsToken},
				"http://"+cmp.Or(c.listening, "127.0.0.1:1"),
				http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})).ServeHTTP(w, r)
			return w.Code
		}
		assert.Equal(t, c.bare, status("scraper", ""), name)
		assert.Equal(t, c.bare, status("scraper", "Bearer wrong"), name)
		assert.Equal(t, c.bare, status("", "Bearer "), name)
		assert.Equal(t, 200, status("scraper", "Bearer scraper"), name)
		assert.Equal(t, 200, status("", "Bearer api"), name)
	}
}
