package workers

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"superagent/internal/store"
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

func (s *Server) metrics() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(backlog{s.store}, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}
