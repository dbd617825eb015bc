package workers

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/uber-go/tally/v4"
	tallyprometheus "github.com/uber-go/tally/v4/prometheus"
	"go.temporal.io/sdk/client"
	sdktally "go.temporal.io/sdk/contrib/tally"

	"superagent/internal/store"
	"superagent/internal/version"
)

var waiting = prometheus.NewDesc("superagent_waiting", "What is waiting in the store, by kind.", []string{"kind"}, nil)

// backlog reads its figures from the store, so every replica reports the same.
type backlog struct{ store *store.Store }

func (backlog) Describe(out chan<- *prometheus.Desc) { out <- waiting }

func (b backlog) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	n, err := store.Get(ctx, b.store, (*store.Tx).Backlog)
	if err != nil {
		return
	}
	for kind, count := range map[string]int{
		"active_tasks": n.Tasks, "parked_agents": n.Parked, "router_mail": n.Unread,
		"posts": n.Posts, "held_events": n.Held, "wakeups": n.Wakeups, "approvals": n.Approvals,
	} {
		out <- prometheus.MustNewConstMetric(waiting, prometheus.GaugeValue, float64(count), kind)
	}
}

// gauges are this process's own metrics, the Temporal SDK's among them.
type gauges struct {
	registry        *prometheus.Registry
	events, reports *prometheus.CounterVec
	temporalUp      prometheus.Gauge
	sdk             client.MetricsHandler
	close           func()
}

func newGauges(log *slog.Logger) *gauges {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	reporter := tallyprometheus.NewReporter(tallyprometheus.Options{
		Registerer: registry, DefaultTimerType: tallyprometheus.HistogramTimerType,
		DefaultHistogramBuckets: []float64{.01, .03, .1, .3, 1, 3, 10, 30, 100, 300},
		OnRegisterError:         func(err error) { log.Debug("a metric is left out", "error", err) },
	})
	scope, closer := tally.NewRootScope(tally.ScopeOptions{
		CachedReporter: reporter, Separator: "_", SanitizeOptions: &sdktally.PrometheusSanitizeOptions,
		OmitCardinalityMetrics: true,
	}, time.Second)
	with := promauto.With(registry)
	with.NewGauge(prometheus.GaugeOpts{
		Name: "superagent_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": version.String()},
	}).Set(1)
	return &gauges{
		registry: registry,
		events: with.NewCounterVec(prometheus.CounterOpts{
			Name: "superagent_events_total", Help: "Events stored, repeats apart.",
		}, []string{"verdict"}),
		reports: with.NewCounterVec(prometheus.CounterOpts{
			Name: "superagent_reports_total", Help: "Tasks' reports.",
		}, []string{"status"}),
		temporalUp: with.NewGauge(prometheus.GaugeOpts{
			Name: "superagent_temporal_up", Help: "Whether Temporal answered at the last look.",
		}),
		sdk:   sdktally.NewMetricsHandler(sdktally.NewPrometheusNamingScope(scope)),
		close: func() { _ = closer.Close() },
	}
}

func (s *Server) metrics() http.Handler {
	s.gauges.registry.MustRegister(backlog{s.store})
	return promhttp.HandlerFor(s.gauges.registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
}
