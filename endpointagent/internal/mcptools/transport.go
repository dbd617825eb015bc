package mcptools

import (
	"net/http"
	"os/exec"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Stdio starts a server as a program.
func Stdio(argv, env []string, dir string) func() mcp.Transport {
	return func() mcp.Transport {
		cmd := exec.Command(argv[0], argv[1:]...) //nolint:noctx // the session ends it
		cmd.Env, cmd.Dir, cmd.SysProcAttr = env, dir, &syscall.SysProcAttr{Setsid: true}
		return &mcp.CommandTransport{Command: cmd, TerminateDuration: time.Second}
	}
}

// HTTP reaches a server by streamable HTTP. It follows no redirect, which would take the token along.
func HTTP(url, token string) func() mcp.Transport {
	client := &http.Client{
		Transport:     bearer(token),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return func() mcp.Transport {
		return &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: client, DisableStandaloneSSE: true}
	}
}

type bearer string

func (token bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	if token != "" {
		r = r.Clone(r.Context())
		r.Header.Set("Authorization", "Bearer "+string(token))
	}
	return http.DefaultTransport.RoundTrip(r)
}
