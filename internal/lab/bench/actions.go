package bench

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/workflowservice/v1"

	"superagent/internal/machine"
	"superagent/internal/temporal/cluster"
	"superagent/internal/temporal/heartbeat"
	"superagent/internal/temporal/wire"
)

// The kinds of Action that Temporal Cloud bills.
const (
	starts = iota
	signals
	attempts
	localActivities
	timers
	heartbeats
	others
	actionKinds
)

// An idle server's Actions are the Watchdog's, so its interval is cut from the default minute.
const (
	quickInterval   = time.Second
	intervalsInADay = 24 * 60
)

type bill [actionKinds]float64

// action is a charge, at the time of the event that caused it.
type action struct {
	at          time.Time
	kind, count int
}

// period is a stretch of a server's life, in which one thing happened.
type period struct {
	name     string
	from, to time.Time
}

func (r *run) actions(ctx context.Context) error {
	type request struct {
		name, text string
		target     target
	}
	asked := []request{
		{text: "hello"}, // which starts the Router
		{"A question that the Router answers", "hello", atMost(6)},
		{"A task with one quick command", "run: true", atMost(14)},
		{name: "A task with a 10 s job", text: tenSecondJob},
	}
	r.expect(len(asked) + 1)
	r.Settings = maps.Collect(maps.All(r.Settings))
	r.Settings["watchdog.interval"] = quickInterval.String()
	return r.withTeam(ctx, new(instant), func(t team) error {
		var periods []period
		for _, a := range asked {
			from := time.Now()
			// The pause lets the workflows record their last events.
			if err := cmp.Or(t.ask(ctx, a.text), t.settle(ctx), pause(ctx, 2*time.Second)); err != nil {
				return err
			}
			periods = append(periods, period{a.name, from, time.Now()})
			r.advance()
		}
		// A patrol that the requests brought about must not be multiplied up to a day.
		if err := pause(ctx, 3*quickInterval); err != nil {
			return err
		}
		idle := period{"An idle day", time.Now(), time.Now().Add(r.Idle)}
		if err := pause(ctx, r.Idle+time.Second); err != nil {
			return err
		}
		work, all, err := t.readActions(ctx)
		if err != nil {
			return err
		}
		table := Table{
			Head: []string{
				"Temporal Cloud Actions", "Starts", "Signals",
				"Activities", "Local activities", "Timers", "Heartbeats", "Others",
			},
		}
		show := func(name string, b bill, within target) {
			table.add(name, b[:]...)
			r.figure("Actions: "+name, sample(b[:]).total(), "", within)
		}
		for i, p := range periods[1:] {
			show(p.name, p.bill(work, 1), asked[i+1].target)
		}
		show(idle.name, idle.bill(all, intervalsInADay*float64(quickInterval)/float64(r.Idle)), atMost(300))
		r.figure("Actions: each hour of a running job",
			float64(heartbeatsIn(time.Hour, machine.WaitHeartbeat)), "", atMost(130))
		r.Tables = []Table{table}
		r.note("The idle day is %s with a watchdog.interval of %s, multiplied up to a day's intervals. "+
			"Histories hold no heartbeats, so those are worked out from each activity's length.", r.Idle, quickInterval)
		return nil
	})
}

func (p period) bill(actions []action, times float64) (b bill) {
	for _, a := range actions {
		if !a.at.Before(p.from) && a.at.Before(p.to) {
			b[a.kind] += float64(a.count) * times
		}
	}
	return b
}

// readActions returns the Actions of the workflows that serve requests, and those of all.
func (s *server) readActions(ctx context.Context) (work, all []action, err error) {
	settings := s.Config.Temporal
	if settings.Embedded() {
		settings.Address = s.temporal
		if settings.TLS, err = cluster.Credential(s.Config.DataDir); err != nil {
			return nil, nil, err
		}
	}
	c, err := cluster.Dial(settings, slog.New(slog.DiscardHandler), nil)
	if err != nil {
		return nil, nil, err
	}
	defer c.Close()
	list, err := c.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{PageSize: 1000})
	if err != nil {
		return nil, nil, fmt.Errorf("list the workflows: %w", err)
	}
	for _, w := range list.GetExecutions() {
		var events []*history.HistoryEvent
		pages := c.GetWorkflowHistory(ctx, w.GetExecution().GetWorkflowId(), w.GetExecution().GetRunId(), false,
			enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
		for pages.HasNext() {
			e, err := pages.Next()
			if err != nil {
				return nil, nil, err
			}
			events = append(events, e)
		}
		billed := actionsOf(events)
		all = append(all, billed...)
		if slices.Contains([]string{wire.RouterWorkflow, wire.TaskWorkflow, wire.OutboxWorkflow},
			w.GetType().GetName()) {
			work = append(work, billed...)
		}
	}
	return work, all, nil
}

// actionsOf applies Temporal Cloud's rules to the history of one run.
func actionsOf(events []*history.HistoryEvent) (actions []action) {
	var lastLocal int64
	for i, e := range events {
		add := func(kind, count int) { actions = append(actions, action{e.GetEventTime().AsTime(), kind, count}) }
		switch e.GetEventType() {
		case enums.EVENT_TYPE_WORKFLOW_EXECUTION_STARTED:
			add(starts, startActions(e.GetWorkflowExecutionStartedEventAttributes()))
		case enums.EVENT_TYPE_WORKFLOW_EXECUTION_SIGNALED:
			if i > 1 { // the second event is a signal-with-start's, which is one Action in all
				add(signals, 1)
			}
		case enums.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED:
			add(attempts, 1)
		case enums.EVENT_TYPE_ACTIVITY_TASK_STARTED:
			add(attempts, int(e.GetActivityTaskStartedEventAttributes().GetAttempt())-1)
		case enums.EVENT_TYPE_ACTIVITY_TASK_COMPLETED:
			ended := e.GetActivityTaskCompletedEventAttributes()
			timeout := events[ended.GetScheduledEventId()-1].GetActivityTaskScheduledEventAttributes().
				GetHeartbeatTimeout().AsDuration()
			add(heartbeats, heartbeatsIn(
				e.GetEventTime().AsTime().Sub(events[ended.GetStartedEventId()-1].GetEventTime().AsTime()), timeout))
		case enums.EVENT_TYPE_MARKER_RECORDED:
			// All the local activities of one workflow task are one Action.
			m := e.GetMarkerRecordedEventAttributes()
			if m.GetMarkerName() == "LocalActivity" && m.GetWorkflowTaskCompletedEventId() != lastLocal {
				lastLocal = m.GetWorkflowTaskCompletedEventId()
				add(localActivities, 1)
			}
		case enums.EVENT_TYPE_TIMER_STARTED:
			add(timers, 1)
		case enums.EVENT_TYPE_UPSERT_WORKFLOW_SEARCH_ATTRIBUTES, enums.EVENT_TYPE_WORKFLOW_EXECUTION_UPDATE_ACCEPTED:
			add(others, 1)
		}
	}
	return actions
}

func startActions(start *history.WorkflowExecutionStartedEventAttributes) int {
	switch {
	case start.GetContinuedExecutionRunId() != "":
		return 1
	case start.GetSearchAttributes().GetIndexedFields()["TemporalScheduledById"] != nil:
		return 3
	case start.GetParentWorkflowExecution() != nil:
		return 2
	}
	return 1
}

// heartbeatsIn follows the workers, whose beats after the first are half of the timeout apart.
func heartbeatsIn(length, timeout time.Duration) int {
	first := heartbeat.Interval(timeout)
	if timeout == 0 || length < first {
		return 0
	}
	return 1 + int((length-first)/(timeout/2))
}
