package egress

import (
	"crypto/tls"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"time"
)

// relay makes a command's HTTP request for it.
func (p *Proxy) relay(w http.ResponseWriter, r *http.Request, to route) {
	scheme, transport := r.URL.Scheme, roundTripper(p.send)
	if len(to.mirrors) > 0 {
		scheme = to.mirrors[0].URL.Scheme
	}
	// A mirror may hand a download on to a store that nobody has named.
	if len(to.mirrors) > 0 && reads(r) {
		transport = p.client().Do
	}
	address := url.URL{Scheme: scheme, Host: to.String()}
	if scheme == "http" && to.Port == 80 || scheme == "https" && to.Port == 443 {
		address.Host = address.Host[:strings.LastIndexByte(address.Host, ':')]
	}
	(&httputil.ReverseProxy{
		Rewrite: func(pr *httputil.ProxyRequest) {
			pr.Out.URL.Scheme, pr.Out.URL.Host, pr.Out.Host, pr.Out.RequestURI = address.Scheme, address.Host, "", ""
		},
		Transport: transport, ErrorLog: quiet,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { p.fail(w, err) },
	}).ServeHTTP(w, r)
}

func reads(r *http.Request) bool { return r.Method == http.MethodGet || r.Method == http.MethodHead }

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// client follows redirects, to public hosts and named ones.
func (p *Proxy) client() *http.Client { return &http.Client{Transport: roundTripper(p.send)} }

// send makes one request. A mirror's credential goes only with reading, so a command cannot publish as the owner.
func (p *Proxy) send(r *http.Request) (*http.Response, error) {
	t, err := TargetOf(r.URL)
	if err != nil {
		return nil, err
	}
	to, nearest := p.route(t), -1
	r = r.Clone(r.Context())
	for _, m := range to.mirrors {
		if p.Lend && reads(r) && m.Authorization != "" && m.holds(r.URL) && len(m.URL.Path) > nearest {
			nearest = len(m.URL.Path)
			r.Header.Set("Authorization", m.Authorization)
		}
	}
	upstream, err := p.Rules.via(r.Context(), to, r.URL.Scheme)
	if err != nil {
		return nil, err
	}
	transport := p.transports.get(r.URL.Scheme+"://"+t.String(), func() *http.Transport {
		transport := &http.Transport{
			Proxy: http.ProxyURL(upstream), TLSClientConfig: &tls.Config{RootCAs: p.Rules.Roots},
			TLSHandshakeTimeout: dialTime,
			MaxIdleConnsPerHost: 32, IdleConnTimeout: time.Minute, DisableCompression: true,
		}
		if upstream == nil {
			transport.DialContext = dialer(to).DialContext
		}
		return transport
	})
	if len(to.keys) > 0 {
		return sendWithKeys(transport, r, to)
	}
	return transport.RoundTrip(r)
}

// transports keep connections open, one for each origin, since each has a dialer of its own.
type transports struct {
	mu       sync.Mutex
	byOrigin map[string]*http.Transport
}

func (t *transports) get(origin string, create func() *http.Transport) *http.Transport {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byOrigin == nil {
		t.byOrigin = map[string]*http.Transport{}
	}
	if t.byOrigin[origin] == nil {
		t.byOrigin[origin] = create()
	}
	return t.byOrigin[origin]
}

func (t *transports) close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, transport := range t.byOrigin {
		transport.CloseIdleConnections()
	}
}
