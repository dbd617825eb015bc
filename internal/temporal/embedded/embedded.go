// Package embedded runs a Temporal server and its UI inside this process, on SQLite and on loopback
// only, for those who hold the data folder's credential. It is the one package that links the server.
package embedded

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"

	"github.com/gofrs/flock"
	"go.temporal.io/server/temporal"

	"superagent/internal/config"
	"superagent/internal/temporal/cluster"
)

const host = "127.0.0.1"

// Options say where the server lives. A port of 0 is any free one, and a negative UIPort means no UI.
type Options struct {
	DataDir      string
	Port, UIPort int
	Namespace    string
	Log          *slog.Logger
	// Throwaway is for a server that tests share: it lets anyone in, and never waits for the disk.
	Throwaway bool
}

// Server is a running Temporal server.
type Server struct {
	options    Options
	address    string
	credential config.TemporalTLS
	lock       *flock.Flock
	temporal   temporal.Server
	// uiPort is held from the start, and answers once ServeUI has a guard for it.
	uiPort net.Listener
	ui     *http.Server
}

// Start returns once the server takes requests.
func Start(ctx context.Context, o Options) (*Server, error) {
	dir := filepath.Join(o.DataDir, "temporal")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("embedded Temporal: %w", err)
	}
	s := &Server{options: o, lock: flock.New(filepath.Join(dir, "lock"))}
	switch locked, err := s.lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("embedded Temporal: %w", err)
	case !locked:
		return nil, fmt.Errorf("another superagent is already running on the data folder %s", o.DataDir)
	}
	if err := s.start(ctx, dir); err != nil {
		s.Stop()
		return nil, fmt.Errorf("embedded Temporal: %w", err)
	}
	return s, nil
}

func (s *Server) start(ctx context.Context, dir string) (err error) {
	o := s.options
	if o.UIPort >= 0 {
		if s.uiPort, err = new(net.ListenConfig).Listen(ctx, "tcp", address(o.UIPort)); err != nil {
			return fmt.Errorf("check temporal.ui_port: %w", err)
		}
	}
	ports, err := reserve(ctx, o.Port, 0, 0, 0)
	if err != nil {
		return fmt.Errorf("check temporal.port: %w", err)
	}
	s.address = address(ports[0])
	if !o.Throwaway {
		if err := s.guard(); err != nil {
			return err
		}
	}
	persistence, err := prepare(dir, o.Namespace, o.Throwaway)
	if err != nil {
		return err
	}
	server, err := temporal.NewServer(serverOptions(persistence, ports, mutualTLS(s.credential), o.Log)...)
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	s.temporal = server
	if err := s.addLabels(ctx); err != nil {
		o.Log.Warn("workflows will have no search attributes", "error", err)
	}
	return nil
}

// addLabels is for a namespace that was made without them.
func (s *Server) addLabels(ctx context.Context) error {
	c, err := cluster.Dial(s.Settings(config.Temporal{Namespace: s.options.Namespace}), s.options.Log, nil)
	if err != nil {
		return err
	}
	defer c.Close()
	if has, err := cluster.HasLabels(ctx, c); has || err != nil {
		return err
	}
	return cluster.AddLabels(ctx, c, s.options.Namespace)
}

// reserve checks that ports are free, and picks one for each 0. The server would exit the process instead.
func reserve(ctx context.Context, ports ...int) (_ []int, err error) {
	for i, port := range ports {
		if port == 0 {
			ports[i], err = config.ReservePort(ctx)
		} else {
			err = checkFree(ctx, port)
		}
		if err != nil {
			return nil, err
		}
	}
	return ports, nil
}

func checkFree(ctx context.Context, port int) error {
	l, err := new(net.ListenConfig).Listen(ctx, "tcp", address(port))
	if err != nil {
		return err
	}
	return l.Close()
}

func address(port int) string { return net.JoinHostPort(host, strconv.Itoa(port)) }

// Settings points cfg at this server and its UI.
func (s *Server) Settings(cfg config.Temporal) config.Temporal {
	cfg.Address, cfg.TLS = s.address, s.credential
	if s.uiPort != nil {
		cfg.UIURL, cfg.OwnUI = cmp.Or(cfg.UIURL, "http://"+s.uiPort.Addr().String()), true
	}
	return cfg
}

// Stop stops the server and frees its folder.
func (s *Server) Stop() {
	if s.ui != nil {
		_ = s.ui.Close()
	}
	if s.uiPort != nil {
		_ = s.uiPort.Close()
	}
	if s.temporal != nil {
		_ = s.temporal.Stop()
	}
	_ = s.lock.Unlock()
}
