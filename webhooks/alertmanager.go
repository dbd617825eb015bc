package webhooks

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// alertGroup is the payload of Prometheus Alertmanager's webhook, version 4. Grafana's has the same fields.
type alertGroup struct {
	GroupKey     string `json:"groupKey"`
	Status       string `json:"status"`
	CommonLabels labels `json:"commonLabels"`
	Truncated    int    `json:"truncatedAlerts"`
	Alerts       []struct {
		Status       string `json:"status"`
		Labels       labels `json:"labels"`
		Annotations  labels `json:"annotations"`
		StartsAt     string `json:"startsAt"`
		EndsAt       string `json:"endsAt"`
		GeneratorURL string `json:"generatorURL"`
	} `json:"alerts"`
}

type labels map[string]string

func (l labels) String() string {
	pairs := slices.Sorted(maps.Keys(l))
	for i, name := range pairs {
		pairs[i] = fmt.Sprintf("%s=%q", name, l[name])
	}
	return strings.Join(pairs, " ")
}

// readAlerts names an event by which alerts fire since when. So a repeat, or the
// copy from another Alertmanager of a cluster, is the same event, even with new figures.
func readAlerts(body []byte) (notice, bool) {
	var group alertGroup
	if json.Unmarshal(body, &group) != nil || group.GroupKey == "" || len(group.Alerts) == 0 {
		return notice{}, false
	}
	var text strings.Builder
	var states []string
	fmt.Fprintf(&text, "Alert %s: %s\n", group.Status, group.CommonLabels)
	for _, alert := range group.Alerts {
		states = append(states, fmt.Sprintln(alert.Status, alert.Labels, alert.StartsAt))
		when := "since " + alert.StartsAt
		if alert.Status == "resolved" {
			when = "at " + alert.EndsAt
		}
		fmt.Fprintf(&text, "\n- %s %s: %s\n  %s\n  %s",
			alert.Status, when, alert.Labels, alert.Annotations, alert.GeneratorURL)
	}
	if group.Truncated > 0 {
		fmt.Fprintf(&text, "\n- and %d more", group.Truncated)
	}
	slices.Sort(states)
	return notice{
		Text: text.String(), Thread: digest(group.GroupKey),
		Key: digest(fmt.Sprint(group.GroupKey, states)), resolved: group.Status == "resolved",
	}, true
}
