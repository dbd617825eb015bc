package stories

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/spf13/viper"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"superagent/internal/config"
	"superagent/internal/lab"
	"superagent/internal/testing/standin/balancer"
	"superagent/workers"
)

// onCluster runs each story on PostgreSQL, an external Temporal server, and two replicas behind load balancers.
var onCluster = os.Getenv("SUPERAGENT_TEST_CLUSTER") != ""

// replicas is for stories about what each process has its own of.
func replicas() int {
	if onCluster {
		return 2
	}
	return 1
}

func embeddedOnly(t testing.TB) {
	if onCluster {
		t.Skip("this story is about the layout with one process")
	}
}

// mortalTemporal has Temporal die with the real binary, in the layout where it can.
func mortalTemporal() settings {
	if onCluster {
		return nil
	}
	return ownTemporal
}

// startExternal starts the Temporal CLI's server.
// Its one shard serves every story, so it polls its queues faster than by default.
func startExternal(ctx context.Context) (stop func(), err error) {
	if os.Getenv("SUPERAGENT_TEST_POSTGRES") == "" {
		return nil, errors.New("SUPERAGENT_TEST_CLUSTER needs a server's URL in SUPERAGENT_TEST_POSTGRES")
	}
	reserved, err := config.ReservePort(ctx)
	if err != nil {
		return nil, err
	}
	temporalAddress = fmt.Sprint("127.0.0.1:", reserved)
	host, port, _ := net.SplitHostPort(temporalAddress)
	server := exec.CommandContext(ctx, "temporal", "server",
		"start-dev", "--headless", "--ip", host, "--port", port, "--log-level", "never")
	for _, setting := range []string{
		"history.transferProcessorMaxPollRPS=2000", "history.timerProcessorMaxPollRPS=2000",
		`matching.maxTaskQueueIdleTime="70s"`,
		"matching.numTaskqueueReadPartitions=1", "matching.numTaskqueueWritePartitions=1",
	} {
		server.Args = append(server.Args, "--dynamic-config-value", setting)
	}
	if err := server.Start(); err != nil {
		return nil, fmt.Errorf("SUPERAGENT_TEST_CLUSTER needs the Temporal CLI: %w", err)
	}
	stop = (&process{cmd: server}).kill
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err = lab.Await(ctx, func() (bool, error) {
		c, err := client.DialContext(ctx, client.Options{
			HostPort: temporalAddress, Logger: slog.New(slog.DiscardHandler),
		})
		if err == nil {
			defer c.Close()
			_, err = c.WorkflowService().DescribeNamespace(ctx,
				&workflowservice.DescribeNamespaceRequest{Namespace: "default"})
		}
		return err == nil, nil
	})
	if err != nil {
		stop()
	}
	return stop, err
}

// balance stands where the settings put the server, and returns the settings files of two replicas behind it.
func (tm *team) balance() (files []string, url string, stop func()) {
	cfg := tm.config()
	web, gateways := []string{spareAddr(tm), spareAddr(tm)}, []string{spareAddr(tm), spareAddr(tm)}
	gateway, err := balancer.Start(tm.Context(), cfg.Gateway.Addr, gateways...)
	require.NoError(tm, err)
	var turn atomic.Uint32
	front := httptest.NewUnstartedServer(&httputil.ReverseProxy{
		// Not the default, whose connections every closing httptest server cuts, even with an answer on its way.
		Transport:     new(http.Transport),
		FlushInterval: -1, Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = "http", web[turn.Add(1)%2]
		},
	})
	require.NoError(tm, front.Listener.Close())
	front.Listener, err = new(net.ListenConfig).Listen(tm.Context(), "tcp", cfg.HTTP.Addr)
	require.NoError(tm, err)
	front.Start()

	for i, data := range []string{cfg.DataDir, cfg.DataDir + "-2"} {
		own := viper.New()
		require.NoError(tm, own.MergeConfigMap(tm.settings.AllSettings()))
		for key, value := range (settings{
			"data_dir": data, "http.addr": web[i], "http.public_url": cmp.Or(cfg.HTTP.PublicURL, front.URL),
			"gateway.addr": gateways[i], "gateway.public_addr": cmp.Or(cfg.Gateway.PublicAddr, gateway.Addr()),
		}) {
			own.Set(key, value)
		}
		files = append(files, filepath.Join(tm.dir, fmt.Sprintf("replica%d.yaml", i+1)))
		require.NoError(tm, own.WriteConfigAs(files[i]))
	}
	return files, front.URL, func() {
		gateway.Close()
		front.CloseClientConnections()
		front.Close()
	}
}

func (tm *team) startReplicas(roles []string, log *slog.Logger) {
	files, url, stop := tm.balance()
	tm.stop = stop
	for i, file := range files {
		cfg, err := config.Load(file, nil)
		require.NoError(tm, err)
		cfg.File = tm.file()
		server, err := workers.Start(tm.Context(), cfg, roles, log.With("replica", i+1))
		require.NoError(tm, err)
		rest := tm.stop
		tm.stop = func() {
			server.Stop()
			rest()
		}
	}
	tm.reach(url)
}

func (tm *team) serveReplicas(arguments []string) *process {
	tm.stop()
	files, url, stop := tm.balance()
	tm.stop = stop
	first, _ := tm.serveFrom(files[0], arguments)
	first.twin, _ = tm.serveFrom(files[1], arguments)
	tm.reach(url)
	return first
}

var lastPort atomic.Int32

// spareAddr is below the range from which the system picks ports, so it stays free until it is used.
func spareAddr(t testing.TB) string {
	for {
		addr := fmt.Sprint("127.0.0.1:", 10000+(os.Getpid()*1000+int(lastPort.Add(1)))%10000)
		l, err := new(net.ListenConfig).Listen(t.Context(), "tcp", addr)
		if err == nil {
			require.NoError(t, l.Close())
			return addr
		}
		require.True(t, strings.Contains(err.Error(), "in use"), err)
	}
}
