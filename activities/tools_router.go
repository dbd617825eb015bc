package activities

import (
	"errors"
	"strings"

	"superagent/internal/store"
	"superagent/internal/view"
	"superagent/internal/work"
)

func routerTools() []tool {
	return append([]tool{
		define("dispatch", "Start a task: an agent with a shell and files. Its result comes back to you as a report.", dispatch),
		runLast(define("reply", "Say something in a thread. This is the only way to reach people.", reply)),
		define("ignore", "Do nothing about triggers that need nothing.", ignore),
		define("steer", "Give an existing task a correction, an answer or more to do. It reopens one that has ended.", steer),
		define("cancel", "End a task and its commands, or a schedule.", cancel),
		define("schedule", "Have a request come back to you later, once or again and again.", schedule),
		define("add_machine", "Send someone, in their DM, a code to connect their computer.", addMachine),
	}, memoryTools()...)
}

type dispatchArgs struct {
	Triggers    []string `json:"triggers" jsonschema:"Ids of the triggers that ask for this work."`
	Title       string   `json:"title" jsonschema:"A few words that people would know it by."`
	Brief       string   `json:"brief" jsonschema:"The goal, and what the triggers leave out."`
	Machine     string   `json:"machine,omitempty" jsonschema:"A name or label, only if the person gave one."`
	Rule        string   `json:"rule,omitempty"`
	Speculative bool     `json:"speculative,omitempty" jsonschema:"Work ahead in silence, on something not asked for."`
}

func dispatch(u *use, args dispatchArgs) (result, error) {
	task, err := work.Dispatch(u.tx, work.Order{Triggers: args.Triggers, Title: args.Title, Brief: args.Brief, Machine: args.Machine, Rule: args.Rule, Speculative: args.Speculative})
	if err != nil {
		if !errors.Is(err, work.ErrObserved) {
			u.letDown(args.Triggers)
		}
		return result{}, err
	}
	return result{text: view.TaskStub(task).String(), quiet: true, object: task.ID}, nil
}

type replyArgs struct {
	Thread string   `json:"thread"`
	Text   string   `json:"text" jsonschema:"Markdown. At most 100 words in chat."`
	To     string   `json:"to,omitempty" jsonschema:"On a pull request, the inline comment's trigger to answer under."`
	Attach []string `json:"attach,omitempty" jsonschema:"Ids of reports or jobs to attach whole."`
	Rule   string   `json:"rule,omitempty"`
}

func reply(u *use, args replyArgs) (result, error) {
	if u.unkept[args.Thread] {
		return result{}, errors.New("nothing was posted, since another call for this thread failed. Mend that, then reply")
	}
	if err := work.Reply(u.tx, args.Thread, args.To, args.Rule, args.Text, args.Attach); err != nil {
		return result{}, err
	}
	return done(args.Thread)
}

type ignoreArgs struct {
	Triggers []string `json:"triggers"`
}

func ignore(u *use, args ignoreArgs) (result, error) {
	if err := work.Ignore(u.tx, args.Triggers); err != nil {
		return result{}, err
	}
	return done("")
}

type steerArgs struct {
	Task     string   `json:"task"`
	Triggers []string `json:"triggers" jsonschema:"Ids of the triggers that say so. The task gets them word for word."`
	Text     string   `json:"text" jsonschema:"What they mean for the task."`
	Rule     string   `json:"rule,omitempty"`
}

func steer(u *use, args steerArgs) (result, error) {
	if err := work.Steer(u.tx, args.Task, args.Triggers, args.Rule, args.Text); err != nil {
		u.letDown(args.Triggers)
		return result{}, err
	}
	return done(args.Task)
}

type cancelArgs struct {
	Task string `json:"task"`
}

func cancel(u *use, args cancelArgs) (result, error) {
	end := work.CancelForRouter
	if strings.HasPrefix(args.Task, store.SchedulePrefix) {
		end = work.UnscheduleForRouter
	}
	if err := end(u.tx, args.Task); err != nil {
		for _, thread := range work.ThreadsServed(u.tx) {
			u.unkept[thread] = true // any of their replies may say that it has stopped
		}
		return result{}, err
	}
	return done(args.Task)
}

type scheduleArgs struct {
	Trigger string `json:"trigger"`
	Text    string `json:"text" jsonschema:"What to do then."`
	At      string `json:"at,omitempty" jsonschema:"YYYY-MM-DDTHH:MM on the asker's clock, or a wait such as: in 20 minutes."`
	Cron    string `json:"cron,omitempty"`
	Zone    string `json:"zone,omitempty" jsonschema:"Such as Europe/Berlin, only if they named one."`
}

func schedule(u *use, args scheduleArgs) (result, error) {
	s, err := work.Schedule(u.tx, work.Plan(args))
	if err != nil {
		u.letDown([]string{args.Trigger})
		return result{}, err
	}
	// It is not quiet: the model may have told the person another time than this.
	line := view.ScheduleLine(s)
	line.Note = "It is next due on " + work.NextDue(s, u.tx.Now).Format("Monday 2006-01-02 at 15:04 MST") + ". If you have told them so, say no more."
	return result{text: line.String(), object: s.ID}, nil
}

// letDown holds back this step's replies to triggers that could not be acted on,
// since such a reply may well say "on it".
func (u *use) letDown(triggers []string) {
	for _, id := range triggers {
		if t, found := u.tx.FindTrigger(id); found {
			u.unkept[t.Thread] = true
		}
	}
}
