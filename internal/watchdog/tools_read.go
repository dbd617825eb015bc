package watchdog

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"

	"superagent/internal/store"
	"superagent/internal/temporal/wire"
	"superagent/internal/view"
	"superagent/internal/work"
)

const (
	pageSize = 20
	// scanned is how many of the latest triggers are looked through for a page of verdicts.
	scanned     = 2000
	shownEvents = 40
)

func readingTools() []tool {
	return []tool{
		define("incidents", "List the open incidents and the latest others.", (*turn).incidents),
		define("verdicts", "List the latest messages, each with the filter's verdict and what came of it.",
			(*turn).verdicts),
		define("recall", "Open any id, with the ids of what is related to it. The ids tasks, "+
			"schedules and notes list those.", (*turn).recall),
		define("transcript", "Read the last steps of a task, or of a Router.", (*turn).transcript),
		define("history", "Read the end of a workflow's history in Temporal, and what it has in flight.",
			(*turn).history),
		define("machines", "List the machines, and how each stands.", (*turn).machines),
	}
}

// show reads lines from the store.
func (t *turn) show(ctx context.Context, read func(*store.Tx) ([]view.Line, error)) (text string, err error) {
	err = t.Store.Read(ctx, func(tx *store.Tx) error {
		lines, err := read(tx)
		text = cmp.Or(view.Join(lines), "There is none.")
		return err
	})
	return text, err
}

func (t *turn) incidents(ctx context.Context, _ struct{}) (string, error) {
	return t.show(ctx, func(tx *store.Tx) (lines []view.Line, _ error) {
		add := func(i store.Incident, status string) {
			lines = append(lines, view.Line{
				ID: i.ID, Kind: "incident", Event: i.Kind,
				Status: status, At: stamp(i.OpenedAt), Text: i.Text, Note: i.Action,
			})
		}
		open := tx.Incidents.Open()
		for _, i := range open[:min(len(open), pageSize)] {
			add(i, "open")
		}
		for _, i := range tx.Incidents.Page(store.Latest, pageSize) {
			if i.ClosedAt != 0 {
				add(i, "closed at "+stamp(i.ClosedAt))
			}
		}
		return lines, nil
	})
}

type verdictsArgs struct {
	Person  string `json:"person,omitempty" jsonschema:"Part of a name or an id."`
	Channel string `json:"channel,omitempty" jsonschema:"A Slack #name or id, or a repository."`
	Words   string `json:"words,omitempty" jsonschema:"Part of the text."`
}

func (t *turn) verdicts(ctx context.Context, args verdictsArgs) (string, error) {
	place, err := t.placeOf(ctx, args.Channel)
	if err != nil {
		return "", err
	}
	has := func(text, part string) bool { return strings.Contains(strings.ToLower(text), strings.ToLower(part)) }
	return t.show(ctx, func(tx *store.Tx) (lines []view.Line, _ error) {
		for _, trigger := range tx.Triggers.Page(store.Latest, scanned) {
			if len(lines) == pageSize || trigger.ID == t.question.ID ||
				!has(trigger.Person+" "+trigger.Name, args.Person) {
				continue
			}
			thread := tx.Threads.Get(trigger.Thread)
			if !t.scope.Sees(thread) || trigger.Withheld {
				trigger.Text = "(not to be shown here)"
			}
			if !t.scope.Sees(thread) && thread.Source == store.Email { // with whom someone corresponds is private too
				continue
			}
			if has(trigger.Text, args.Words) && (place == "" || strings.EqualFold(place, thread.Place)) {
				lines = append(lines, view.Line{
					ID: trigger.ID, Kind: "trigger", Thread: thread.ID,
					Where: thread.Source + ":" + thread.Place, From: trigger.Person, Name: trigger.Name,
					Addressed: trigger.Addressed, At: stamp(trigger.At), Text: view.Clip(trigger.Text, 200),
					Status: string(trigger.Verdict) + ": " + trigger.Reason, Note: fateOf(tx, trigger),
				})
			}
		}
		return lines, nil
	})
}

// fateOf says who read a trigger, what they did, and what has been posted in its thread since.
func fateOf(tx *store.Tx, trigger store.Trigger) string {
	var facts []string
	for _, m := range tx.Mail.About(trigger.ID) {
		switch {
		case m.Kind != store.TriggerMail:
		case m.Step == 0:
			facts = append(facts, "unread by "+m.Agent)
		default:
			facts = append(facts, fmt.Sprintf("in step %d of %s", m.Step, m.Agent))
		}
	}
	for _, a := range tx.Actions.On(trigger.ID) {
		facts = append(facts, strings.TrimSpace(a.Tool+" "+a.Object))
	}
	for _, p := range tx.Posts.Last(trigger.Thread, 2) {
		if p.At >= trigger.At {
			facts = append(facts, fmt.Sprintf("%s is %s%s", p.ID, p.State, because(tx, p)))
		}
	}
	return strings.Join(facts, "; ")
}

func (t *turn) recall(ctx context.Context, args view.RecallArgs) (string, error) {
	return t.show(ctx, func(tx *store.Tx) ([]view.Line, error) {
		line, err := args.Show(tx, t.scope)
		task, found := tx.Tasks.Find(args.ID)
		if found && args.Pattern == "" && work.Waiting(tx, task).Kind != work.NoWait {
			line.Note = "It waits for " + work.Waiting(tx, task).String() + "."
		}
		return []view.Line{line}, err
	})
}

func errPrivate(id string) error {
	return fmt.Errorf("%s is private to another conversation; the operator can ask with superagent watchdog", id)
}

type transcriptArgs struct {
	Agent string `json:"agent" jsonschema:"A task's id, router for the team's Router, or router/ and an audience."`
	Step  int    `json:"step,omitempty" jsonschema:"The last step to show, if not the latest."`
}

func (t *turn) transcript(ctx context.Context, args transcriptArgs) (string, error) {
	return t.show(ctx, func(tx *store.Tx) ([]view.Line, error) {
		agent, found := tx.Agents.Find(args.Agent)
		if role := store.RoleOf(agent.ID); !found || (role != store.RouterRole && role != store.TaskRole) {
			return nil, fmt.Errorf("no agent has the id %q", args.Agent)
		}
		if !t.scope.Includes(tx.Agents.AudienceOf(agent.ID)) {
			return nil, errPrivate(agent.ID)
		}
		return stepLines(tx, agent.ID, min(cmp.Or(args.Step, agent.Step), agent.Step), shownSteps/2, t.room()/8), nil
	})
}

type historyArgs struct {
	Workflow string `json:"workflow" jsonschema:"router, a task's id, or outbox/ and a thread's id."`
}

func (t *turn) history(ctx context.Context, args historyArgs) (string, error) {
	err := t.Store.Read(ctx, func(tx *store.Tx) error { // a failure's message can hold what is private
		_, isAgent := tx.Agents.Find(args.Workflow)
		thread, isOutbox := tx.Threads.Find(strings.TrimPrefix(args.Workflow, wire.OutboxID("")))
		if (isAgent && !t.scope.Includes(tx.Agents.AudienceOf(args.Workflow))) || (isOutbox && !t.scope.Sees(thread)) {
			return errPrivate(args.Workflow)
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	described, err := t.Temporal.DescribeWorkflowExecution(ctx, args.Workflow, "")
	if err != nil {
		return "", err
	}
	var lines []view.Line
	for events := t.Temporal.GetWorkflowHistory(ctx, args.Workflow, "", false,
		enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		e, err := events.Next()
		if err != nil {
			return "", err
		}
		switch kind := e.GetEventType(); kind {
		case enums.EVENT_TYPE_WORKFLOW_TASK_SCHEDULED, enums.EVENT_TYPE_WORKFLOW_TASK_STARTED,
			enums.EVENT_TYPE_WORKFLOW_TASK_COMPLETED, enums.EVENT_TYPE_MARKER_RECORDED:
		default:
			line := view.Line{
				ID: fmt.Sprint(e.GetEventId()), Kind: "event", Event: kind.String(),
				At: stamp(store.At(e.GetEventTime().AsTime())), Text: view.Clip(detailOf(e), 300),
			}
			lines = append(lines[max(0, len(lines)+1-shownEvents):], line)
		}
	}
	now := view.Line{
		ID: args.Workflow, Kind: "workflow", Status: described.GetWorkflowExecutionInfo().GetStatus().String(),
	}
	for _, a := range described.GetPendingActivities() {
		now.Jobs = append(now.Jobs, view.Line{
			ID: a.GetActivityId(), Kind: "activity", Call: a.GetActivityType().GetName(),
			Status: fmt.Sprintf("%s, attempt %d", a.GetState(), a.GetAttempt()),
			Text:   view.Clip(a.GetLastFailure().GetMessage(), 300),
		})
	}
	return view.Join(append(lines, now)), nil
}

func detailOf(e *history.HistoryEvent) string {
	detail := cmp.Or(
		e.GetActivityTaskScheduledEventAttributes().GetActivityType().GetName(),
		e.GetActivityTaskFailedEventAttributes().GetFailure().GetMessage(),
		e.GetWorkflowTaskFailedEventAttributes().GetFailure().GetMessage(),
		e.GetWorkflowExecutionFailedEventAttributes().GetFailure().GetMessage(),
		e.GetWorkflowExecutionTerminatedEventAttributes().GetReason(),
		e.GetStartChildWorkflowExecutionInitiatedEventAttributes().GetWorkflowId(),
	)
	for _, p := range cmp.Or(e.GetWorkflowExecutionSignaledEventAttributes().GetInput(),
		e.GetActivityTaskCompletedEventAttributes().GetResult()).GetPayloads() {
		detail += string(p.GetData())
	}
	return detail
}

func (t *turn) machines(ctx context.Context, _ struct{}) (string, error) {
	return t.show(ctx, func(tx *store.Tx) (lines []view.Line, _ error) {
		all := tx.Machines.All()
		for _, m := range all[:min(len(all), maxListed)] {
			lines = append(lines, view.Line{
				ID: m.Name, Kind: "machine", From: m.Owner, Status: string(m.State(tx.Now)), At: stamp(m.SeenAt),
				Text: fmt.Sprintf("Mode %s, %d unfinished calls.", m.Profile.V.Mode, len(tx.Calls.On(m.Name))),
			})
		}
		return lines, nil
	})
}
