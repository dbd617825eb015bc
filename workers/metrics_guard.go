package workers

import (
	"net"
	"net/http"
	"net/url"
	"slices"

	"superagent/internal/config"
	"superagent/internal/console"
)

var proxyHeaders = []string{"Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-Ip"}

// guardMetrics asks for a token unless only this computer can be asking. A proxy
// brings others to loopback, and so does a web page whose name is made to lead there.
func guardMetrics(cfg config.HTTP, listening string, metrics http.Handler) http.Handler {
	private := onLoopback(listening) && (cfg.PublicURL == "" || onLoopback(cfg.PublicURL))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		proxied := slices.ContainsFunc(proxyHeaders, func(name string) bool { return r.Header.Get(name) != "" })
		local := private && !proxied && onLoopback("http://"+r.Host)
		if !local && !console.Bears(r, cfg.MetricsToken) && !console.Bears(r, cfg.Token) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "send http.metrics_token, or the API token, as Authorization: Bearer TOKEN",
				http.StatusUnauthorized)
			return
		}
		metrics.ServeHTTP(w, r)
	})
}

func onLoopback(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}
