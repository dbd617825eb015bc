package workers

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"
)

func (s *Server) serveHTTP(ctx context.Context) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.cfg.HTTP.Addr)
	if err != nil {
		return fmt.Errorf("http.addr: %w", err)
	}
	s.URL = "http://" + listener.Addr().String()
	if err := s.publishConsole(ctx, s.cfg.HTTP.PublicURL); err != nil {
		return errors.Join(err, listener.Close())
	}
	server := &http.Server{
		Handler: s.routes(), ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
	}
	s.background.Go(func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.log.Error("the HTTP server stopped", "error", err)
		}
	})
	s.onStop(func() {
		ctx, cancel := context.WithTimeout(s.ctx, drainTime)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			_ = server.Close()
		}
	})
	return nil
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", s.ready)
	mux.Handle("GET /metrics", guardMetrics(s.cfg.HTTP, s.URL, s.metrics()))
	s.mountCodec(mux)
	if s.plays(roleIntake) {
		s.listen(mux)
	}
	if s.plays(roleConsole) {
		s.mountConsole(mux)
	}
	return mux
}

// ready says whether events can come in. That needs the store, and not Temporal.
func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	err, deaf := s.store.Check(r.Context()), s.hears()
	switch {
	case s.draining.Load():
		http.Error(w, "the server is stopping", http.StatusServiceUnavailable)
	case err != nil:
		http.Error(w, "the store is not available", http.StatusServiceUnavailable)
	case deaf != nil:
		http.Error(w, deaf.Error(), http.StatusServiceUnavailable)
	default:
		_, _ = fmt.Fprintln(w, "ok")
	}
}
