package activities

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/view"
	"superagent/internal/work"
)

func taskTools() []tool {
	return slices.Concat([]tool{
		onMachine[machine.RunArgs](machine.RunTool,
			"Run a command in a fresh bash. If it takes more than a few seconds you get a job id, and the result arrives later. "+
				"Long output is cut in the middle, and recall reads or searches all of it."),
		define("stop", "End a job and every process that it started, a call that is pending, or a subagent.", stop),
	}, fileTools(), []tool{
		planTool(),
		runLast(define("report", "Tell the people who asked. This is the only way to reach them.", report)),
		guarded(define("delegate", "Hand an independent piece of the work to a subagent. Several run at once, in your folder, and each reports to you.", delegate), notSubagent),
		guarded(define("subscribe", "Hear what is said in another thread from now on.", subscribe), notSubagent),
		define("unsubscribe", "Stop hearing a thread. Your result still reaches those who asked.", unsubscribe),
		define("hand_back", "Return to the Router messages that ask for something other than your task.", handBack),
		guarded(define("deliver", "End the silence of speculative work that has proved worth people's time.", deliver), notSubagent),
	}, memoryTools())
}

// onMachine defines a tool that a machine carries out.
func onMachine[Args interface{ MachineName() string }](name, description string) tool {
	return define(name, description, func(u *use, args Args) (result, error) {
		task := u.tx.Task(u.agent)
		if u.tx.Principal(task).Confined() && cmp.Or(args.MachineName(), task.Machine) != task.Machine {
			return result{}, fmt.Errorf("work that nobody asked for may use only the machine %s", task.Machine)
		}
		on, err := work.Assign(u.tx, task, args.MachineName())
		return result{machine: on}, err
	})
}

type stopArgs struct {
	Job string `json:"job"`
}

// stop is quiet, since the job's own result follows.
func stop(u *use, args stopArgs) (result, error) {
	if err := work.Stop(u.tx, u.agent, args.Job); err != nil {
		return result{}, err
	}
	return done(args.Job)
}

type reportArgs struct {
	Status string `json:"status" jsonschema:"One of progress, question, done, failed, or discard when the work turned out not to be needed."`
	Text   string `json:"text"`
}

var reportStatuses = map[string]store.Status{
	"progress": store.Progress, "question": store.Question,
	"done": store.Done, "failed": store.Failed, "discard": store.Discarded,
}

func report(u *use, args reportArgs) (result, error) {
	task := u.tx.Task(u.agent)
	status, known := reportStatuses[args.Status]
	switch {
	case !known:
		return result{}, fmt.Errorf("the status %q is not one of progress, question, done, failed or discard", args.Status)
	case strings.TrimSpace(args.Text) == "":
		return result{}, errors.New("the text is empty")
	case task.Status != store.Active:
		return result{}, errors.New("the task has already ended")
	case task.Parent != "" && status != store.Done && status != store.Failed:
		return result{}, errors.New("a subagent reports only done or failed")
	case status != store.Progress && status != store.Question && u.queued:
		return result{}, errors.New("not sent: read the results of your other calls first, then report")
	case task.Speculative && (status == store.Progress || status == store.Question):
		return result{}, work.ErrSilent
	case task.Speculative && status == store.Done:
		if err := work.Deliver(u.tx, task); err != nil {
			return result{}, err
		}
		task = u.tx.Task(u.agent)
	}
	if err := work.MayReport(u.tx, task, status); err != nil {
		return result{}, err
	}
	work.Report(u.tx, task, status, args.Text)
	outcome, err := done(args.Status)
	outcome.quiet = status != store.Progress
	return outcome, err
}

func deliver(u *use, _ struct{}) (result, error) {
	if u.queued {
		return result{}, errors.New("read the results of your other calls first")
	}
	if err := work.Deliver(u.tx, u.tx.Task(u.agent)); err != nil {
		return result{}, err
	}
	return carryOn("")
}

func notSubagent(_ *store.Tx, task store.Task) error {
	if task.Parent != "" {
		return errors.New("a subagent cannot do that; leave it to the task that you report to")
	}
	return nil
}

type delegateArgs struct {
	Title string `json:"title"`
	Brief string `json:"brief" jsonschema:"All that it needs to know: it sees nothing else."`
}

// delegate is quiet, since the subagent's report follows.
func delegate(u *use, args delegateArgs) (result, error) {
	child, err := work.Delegate(u.tx, u.tx.Task(u.agent), args.Title, args.Brief)
	u.queued = u.queued || err == nil
	return result{text: view.TaskStub(child).String(), quiet: true, object: child.ID}, err
}

type threadArgs struct {
	Thread string `json:"thread"`
}

func subscribe(u *use, args threadArgs) (result, error) {
	if thread, found := u.tx.FindThread(args.Thread); !found || !u.scope().Sees(thread) {
		return result{}, fmt.Errorf("no thread that you may hear has the id %q", args.Thread)
	}
	u.tx.Subscribe(u.agent, args.Thread)
	return carryOn(args.Thread)
}

func unsubscribe(u *use, args threadArgs) (result, error) {
	if _, found := u.tx.FindThread(args.Thread); !found {
		return result{}, fmt.Errorf("no thread has the id %q", args.Thread)
	}
	u.tx.Unsubscribe(u.agent, args.Thread)
	return carryOn(args.Thread)
}

type handBackArgs struct {
	Triggers []string `json:"triggers"`
	Reason   string   `json:"reason,omitempty"`
}

func handBack(u *use, args handBackArgs) (result, error) {
	if err := work.HandBack(u.tx, u.agent, args.Triggers, cmp.Or(args.Reason, "it is separate work")); err != nil {
		return result{}, err
	}
	return carryOn("")
}

// carryOn is done for a tool after which a task still has its work to do.
func carryOn(object string) (result, error) {
	return result{text: `{"ok":true}`, object: object}, nil
}
