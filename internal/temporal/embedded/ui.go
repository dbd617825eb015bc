package embedded

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"
	uiconfig "github.com/temporalio/ui-server/v2/server/config"
	"github.com/temporalio/ui-server/v2/server/route"
	"github.com/temporalio/ui-server/v2/ui"
)

// ServeUI serves the web UI, if there is to be one, to those whom guard lets through.
func (s *Server) ServeUI(guard func(http.Handler) http.Handler) error {
	if s.uiPort == nil {
		return nil
	}
	routes, err := s.uiRoutes()
	if err != nil {
		return fmt.Errorf("the Temporal UI: %w", err)
	}
	s.ui = &http.Server{Handler: guard(routes), ReadHeaderTimeout: 10 * time.Second}
	go s.ui.Serve(s.uiPort) //nolint:errcheck // it ends when Stop closes it
	return nil
}

// uiRoutes does without the UI's own server, which would listen on a port that no guard stands before.
func (s *Server) uiRoutes() (http.Handler, error) {
	settings, err := uiconfig.NewConfigProviderWithRefresh(&uiconfig.Config{
		TemporalGRPCAddress: s.address, DefaultNamespace: s.options.Namespace, EnableUI: true,
		TLS: uiconfig.TLS{
			CertData: encode(s.credential.Cert), KeyData: encode(s.credential.Key), CaData: encode(s.credential.CA),
			EnableHostVerification: true,
		},
	})
	if err != nil {
		return nil, err
	}
	all, err := ui.Assets()
	if err != nil {
		return nil, err
	}
	assets, err := fs.Sub(all, "local")
	if err != nil {
		return nil, err
	}
	defer log.SetOutput(log.Writer())
	log.SetOutput(io.Discard) // where the UI announces each part of the credential that it loads
	e := echo.New()
	e.Use(middleware.Recover(), middleware.Gzip(), middleware.Secure())
	route.SetRenderRoute(e, "/")
	return e, errors.Join(route.SetAPIRoutes(e, settings, nil), route.SetUIRoutes(e, "", assets, settings))
}
