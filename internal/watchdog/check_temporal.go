package watchdog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"

	"superagent/internal/store"
	"superagent/internal/temporal/wire"
	"superagent/internal/work"
)

const (
	// sampleSize is how many tasks are checked at each look although nothing is due,
	// and maxOverdue how many because it is.
	sampleSize = 50
	maxOverdue = 50
	// failingAt is the attempt at which a workflow task has failed more often than a restart would explain.
	failingAt    = 3
	temporalTime = 30 * time.Second
	// anyQueue is for an agenda that is only read.
	anyQueue = "any"
)

// checkTemporal compares what Temporal is doing with what the store says that it should be.
func (l *look) checkTemporal(ctx context.Context) error {
	if slices.Contains(l.down, "agents") {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, temporalTime)
	defer cancel()
	if polled, err := l.checkQueues(ctx); err != nil || !polled {
		return err
	}
	return l.checkWorkflows(ctx)
}

// checkQueues reports whether anything polls for the agents' workflows.
func (l *look) checkQueues(ctx context.Context) (polled bool, err error) {
	queues := map[string]enums.TaskQueueType{wire.AgentsQueue: enums.TASK_QUEUE_TYPE_WORKFLOW}
	if models := l.Settings.Models; !slices.Contains(l.down, "llm") {
		queues[wire.RouterQueue(models.Router.Queue)] = enums.TASK_QUEUE_TYPE_ACTIVITY
		queues[models.Task.Queue] = enums.TASK_QUEUE_TYPE_ACTIVITY
	}
	polled = true
	for name, kind := range queues {
		described, err := l.Temporal.DescribeTaskQueue(ctx, name, kind)
		if err != nil {
			return false, fmt.Errorf("describe the queue %s: %w", name, err)
		}
		if len(described.GetPollers()) == 0 {
			polled = polled && name != wire.AgentsQueue
			l.find(finding{
				kind: kindQueue, subject: name, patience: 1,
				text: fmt.Sprintf("No worker polls the task queue %s.", name),
			})
		}
	}
	l.checked = append(l.checked, kindQueue)
	return polled, nil
}

// duty is what the store expects of an agent's workflow.
type duty struct {
	agenda wire.Agenda
	// live is set if there should be a workflow, and starting if its parent has yet to start it.
	live, starting bool
	// state changes whenever the agent gets anywhere.
	state string
}

func dutyOf(tx *store.Tx, id string) duty {
	agent := tx.Agents.Get(id)
	d, wanted := duty{agenda: work.Agenda(tx, id, anyQueue), live: true}, 0
	if store.RoleOf(id) == store.TaskRole {
		task := tx.Tasks.Get(id)
		d.live, d.starting, wanted = task.Status == store.Active, task.Wanted > task.Started, task.Wanted
	}
	d.state = fmt.Sprint(agent.Step, agent.Seal, agent.Parks, wanted, d.agenda.Calls, d.agenda.Start)
	return d
}

// chooseAgents picks the Routers that are busy, the tasks under suspicion, those that are overdue, and the next few of
// the rest.
func (l *look) chooseAgents(tx *store.Tx) []string {
	ids := tx.Agents.BusyRouters()
	ids = ids[:min(len(ids), maxOverdue)]
	ids = append(ids, store.Router)
	for _, s := range l.last.Suspects {
		ids = append(ids, s.Subject)
	}
	for _, i := range l.open {
		ids = append(ids, i.Subject)
	}
	if !work.Paused(tx) {
		ids = append(ids, tx.Tasks.Overdue(tx.Now.Add(-l.interval()), maxOverdue)...)
	}
	sample := tx.Tasks.ActiveAfter(l.last.Cursor, sampleSize)
	if len(sample) < sampleSize && l.last.Cursor > 0 {
		sample = append(sample, tx.Tasks.ActiveAfter(0, sampleSize-len(sample))...)
	}
	for _, task := range sample {
		ids, l.next.Cursor = append(ids, task.ID), task.Seq
	}
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Compact(ids), func(id string) bool {
		return store.RoleOf(id) != store.RouterRole && store.RoleOf(id) != store.TaskRole
	})
}

func (l *look) checkWorkflows(ctx context.Context) error {
	var (
		ids    []string
		before []duty
	)
	err := l.Store.Read(ctx, func(tx *store.Tx) error {
		ids = l.chooseAgents(tx)
		for _, id := range ids {
			before = append(before, dutyOf(tx, id))
		}
		return nil
	})
	if err != nil {
		return err
	}
	described := make([]*workflowservice.DescribeWorkflowExecutionResponse, len(ids))
	for i, id := range ids {
		described[i], err = l.Temporal.DescribeWorkflowExecution(ctx, id, "")
		if unlessMissing(err) != nil {
			return fmt.Errorf("describe the workflow %s: %w", id, err)
		}
	}
	return l.Store.Read(ctx, func(tx *store.Tx) error {
		for i, id := range ids {
			// An agent that moved while Temporal was asked is alive, whatever that said.
			d := dutyOf(tx, id)
			if d.live && before[i].live && d.state == before[i].state && d.starting == before[i].starting {
				l.diagnose(id, d, described[i])
			}
		}
		l.checked = append(l.checked, kindWorkflow)
		return nil
	})
}

func unlessMissing(err error) error {
	if _, missing := errors.AsType[*serviceerror.NotFound](err); missing {
		return nil
	}
	return err
}

func (l *look) diagnose(id string, d duty, described *workflowservice.DescribeWorkflowExecutionResponse) {
	name, info := id, described.GetWorkflowExecutionInfo()
	if store.RoleOf(id) == store.RouterRole {
		name = "The Router"
	}
	f := finding{kind: kindWorkflow, subject: id}
	signal := l.inStore("Signalled it again.", func(tx *store.Tx) {
		tx.Wake(id, "", "the Watchdog found work waiting")
	})
	// No workflow holds anything that the store does not, so ending one loses nothing.
	restart := func(ctx context.Context, _ int) (string, error) {
		if info.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_RUNNING {
			err := l.Temporal.TerminateWorkflow(ctx, id, info.GetExecution().GetRunId(),
				"the Watchdog is starting it again: "+f.text)
			if unlessMissing(err) != nil {
				return "", err
			}
		}
		return "Started it again from the store.", l.Store.Do(ctx, func(tx *store.Tx) {
			tx.Wake(id, "", "the Watchdog is starting it again")
		})
	}
	switch pending := described.GetPendingWorkflowTask(); {
	case info.GetStatus() != enums.WORKFLOW_EXECUTION_STATUS_RUNNING:
		if d.starting && !l.isOpen(kindWorkflow, id) {
			return
		}
		f.text = name + " has no workflow."
		if !d.starting {
			f.repair = restart
		}
		if info != nil {
			f.text = fmt.Sprintf("%s has no workflow: its last run is %s.",
				name, strings.ToLower(info.GetStatus().String()))
		}
	case pending.GetAttempt() >= failingAt:
		f.text, f.patience, f.repair = name+" keeps failing its workflow tasks.", 1, restart
	case pending == nil && neglects(d.agenda, described):
		f.text = name + " is stuck: it has unread mail or other work, and is doing none of it."
		f.state = d.state
		f.patience = 1
		f.repair = func(ctx context.Context, tries int) (string, error) {
			if tries == 0 {
				return signal(ctx, tries)
			}
			return restart(ctx, tries)
		}
	default:
		return
	}
	l.find(f)
}

// neglects reports whether an agenda has something on it that is not in flight. A paused agent's has not.
func neglects(agenda wire.Agenda, described *workflowservice.DescribeWorkflowExecutionResponse) bool {
	pending := described.GetPendingActivities()
	starting := slices.ContainsFunc(described.GetPendingChildren(), func(c *workflow.PendingChildExecutionInfo) bool {
		return slices.ContainsFunc(agenda.Start, func(s wire.Start) bool { return s.Task == c.GetWorkflowId() })
	})
	stepping := slices.ContainsFunc(pending, func(a *workflow.PendingActivityInfo) bool {
		return a.GetActivityType().GetName() == wire.StepActivity
	})
	return (agenda.StepOn != "" && !stepping) || (len(agenda.Start) > 0 && !starting) ||
		(len(agenda.Calls) > 0 && len(pending) == 0)
}
