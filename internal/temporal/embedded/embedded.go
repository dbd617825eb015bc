// Package embedded runs a Temporal server and its UI inside this process, on
// SQLite and on loopback only. It is the one package that links the server.
package embedded

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strconv"

	"github.com/gofrs/flock"
	ui "github.com/temporalio/ui-server/v2/server"
	uiconfig "github.com/temporalio/ui-server/v2/server/config"
	uioptions "github.com/temporalio/ui-server/v2/server/server_options"
	"go.temporal.io/sdk/client"
	"go.temporal.io/server/temporal"

	"superagent/internal/temporal/cluster"
)

const host = "127.0.0.1"

// Options say where the server lives. A port of 0 is any free one, and a negative UIPort means no UI.
type Options struct {
	Dir          string
	Port, UIPort int
	Namespace    string
	Log          *slog.Logger
}

// Server is a running Temporal server.
type Server struct {
	address, uiURL string
	lock           *flock.Flock
	temporal       temporal.Server
	ui             *ui.Server
}

// Start returns once the server takes requests.
func Start(ctx context.Context, o Options) (*Server, error) {
	if err := os.MkdirAll(o.Dir, 0o700); err != nil {
		return nil, fmt.Errorf("embedded Temporal: %w", err)
	}
	s := &Server{lock: flock.New(filepath.Join(o.Dir, "lock"))}
	switch locked, err := s.lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("embedded Temporal: %w", err)
	case !locked:
		return nil, fmt.Errorf("another superagent is already running on the data folder %s", filepath.Dir(o.Dir))
	}
	if err := s.start(ctx, o); err != nil {
		s.Stop()
		return nil, fmt.Errorf("embedded Temporal: %w", err)
	}
	return s, nil
}

func (s *Server) start(ctx context.Context, o Options) error {
	ports, err := reserve(ctx, o.Port, 0, 0, 0, max(o.UIPort, 0))
	if err != nil {
		return fmt.Errorf("check temporal.port and temporal.ui_port: %w", err)
	}
	s.address = address(ports[0])
	persistence, err := prepare(o.Dir, o.Namespace)
	if err != nil {
		return err
	}
	server, err := temporal.NewServer(serverOptions(persistence, ports, o.Log)...)
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	s.temporal = server
	if err := s.addLabels(ctx, o); err != nil {
		o.Log.Warn("workflows will have no search attributes", "error", err)
	}
	if o.UIPort >= 0 {
		s.uiURL = "http://" + address(ports[4])
		s.ui = ui.NewServer(uioptions.WithConfigProvider(&uiconfig.Config{
			Host: host, Port: ports[4], TemporalGRPCAddress: s.address, DefaultNamespace: o.Namespace,
			EnableUI: true, HideLogs: true, CORS: uiconfig.CORS{CookieInsecure: true},
		}))
		go s.ui.Start() //nolint:errcheck // it reports its own failure
	}
	return nil
}

// addLabels is for a namespace that was made without them.
func (s *Server) addLabels(ctx context.Context, o Options) error {
	c, err := client.NewLazyClient(client.Options{HostPort: s.address, Namespace: o.Namespace, Logger: o.Log})
	if err != nil {
		return err
	}
	defer c.Close()
	if has, err := cluster.HasLabels(ctx, c); has || err != nil {
		return err
	}
	return cluster.AddLabels(ctx, c, o.Namespace)
}

// reserve checks that ports are free, and picks one for each 0. The server would exit the process instead.
func reserve(ctx context.Context, ports ...int) ([]int, error) {
	for i, port := range ports {
		l, err := new(net.ListenConfig).Listen(ctx, "tcp", address(port))
		if err != nil {
			return nil, err
		}
		defer l.Close()
		ports[i] = l.Addr().(*net.TCPAddr).Port
	}
	return ports, nil
}

func address(port int) string { return net.JoinHostPort(host, strconv.Itoa(port)) }

// Address is the host and port for clients.
func (s *Server) Address() string { return s.address }

// UIURL is the address of the web UI, if there is one.
func (s *Server) UIURL() string { return s.uiURL }

// Stop stops the server and frees its folder.
func (s *Server) Stop() {
	if s.ui != nil {
		s.ui.Stop()
	}
	if s.temporal != nil {
		_ = s.temporal.Stop()
	}
	_ = s.lock.Unlock()
}
