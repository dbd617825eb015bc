# Example Prometheus rules. They assume that every replica is scraped under the job "superagent",
# with http.metrics_token as the job's bearer credential.
groups:
  - name: superagent
    rules:
      - alert: SuperagentDown
        expr: up{job="superagent"} == 0
        for: 2m
        annotations: {summary: "A replica does not answer."}
      - alert: SuperagentCannotReadItsStore
        expr: up{job="superagent"} == 1 unless on (instance) superagent_waiting
        for: 2m
        annotations: {summary: "The store is down, so events are refused."}
      - alert: SuperagentCannotUseTemporal
        expr: superagent_temporal_up == 0
        for: 3m
        annotations: {summary: "Events are kept, and nothing is done about them."}
      - alert: SuperagentIsFallingBehind
        expr: max by (kind) (min_over_time(superagent_waiting{kind=~"router_mail|posts|held_events|wakeups|parked_agents"}[10m])) > 0
        annotations: {summary: "There have been {{ $labels.kind }} waiting for all of ten minutes."}
      - alert: SuperagentModelIsFailing
        expr: |
          sum by (model) (rate(superagent_model_calls_total{outcome!="ok"}[10m]))
            / sum by (model) (rate(superagent_model_calls_total[10m])) > 0.2
        for: 5m
        annotations: {summary: "Over a fifth of the calls to {{ $labels.model }} fail."}
      - alert: SuperagentRouterIsSlow
        expr: histogram_quantile(0.95, sum by (le) (rate(superagent_model_latency_seconds_bucket{task_queue=~".*router"}[15m]))) > 30
        for: 15m
        annotations: {summary: "The Router's model takes over 30 s."}
      - alert: SuperagentNeedsMoreModelSlots
        expr: histogram_quantile(0.95, sum by (le) (rate(temporal_activity_schedule_to_start_latency_seconds_bucket{task_queue=~"llm.*"}[15m]))) > 10
        for: 15m
        annotations: {summary: "Steps wait for a slot. Raise model.max_calls, or add a replica with the role llm."}
