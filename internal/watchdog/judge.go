package watchdog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"superagent/internal/llm"
	"superagent/internal/policy/prompts"
	"superagent/internal/store"
	"superagent/internal/view"
	"superagent/internal/work"
)

const (
	// A task is judged once it has taken busySteps since its last verdict, on its last shownSteps
	// and the last shownWords things that it was told.
	busySteps  = 8
	shownSteps = 16
	shownWords = 10
	maxJudged  = 5
	judgeTime  = 30 * time.Second
)

type verdictArgs struct {
	Reason  string `json:"reason" jsonschema:"One sentence on what the last steps did for the goal."`
	Verdict string `json:"verdict" jsonschema:"advancing, looping or drifting"`
}

var verdictTool, readVerdict = llm.Define[verdictArgs]("verdict", "Say how the task is getting on.")

// judgeBusy has the model judge the tasks that have been busy since the last look.
// One that only waits takes no steps, so it never is.
func (l *look) judgeBusy(ctx context.Context) error {
	busy, err := store.Get(ctx, l.Store, l.toJudge)
	failures := make([]error, len(busy))
	var judging sync.WaitGroup
	for i, task := range busy {
		judging.Go(func() { failures[i] = l.judge(ctx, task.ID) })
	}
	judging.Wait()
	return errors.Join(err, errors.Join(failures...))
}

func (l *look) toJudge(tx *store.Tx) []store.Task {
	if !work.WatchdogAffords(tx, l.Settings.Budgets) {
		return nil
	}
	tasks := tx.Tasks.Busy(tx.Now.Add(-2*l.interval()), l.last.At, busySteps, maxJudged)
	return slices.DeleteFunc(tasks, func(t store.Task) bool { return !atWork(tx, t) })
}

func atWork(tx *store.Tx, task store.Task) bool {
	return work.Judgeable(tx, task) && !work.Halted(tx, task.ID)
}

func (l *look) judge(ctx context.Context, id string) error {
	var seen store.Agent
	evidence, err := store.Get(ctx, l.Store, func(tx *store.Tx) string {
		seen = tx.Agents.Get(id)
		goal := view.Clip(view.Recap(tx, id, ""), l.room()/4)
		return goal + "\n" + view.Join(append(toldLines(tx, id, l.room()/8),
			stepLines(tx, id, seen.Step, shownSteps, l.room()/2)...))
	})
	if err != nil {
		return err
	}
	message, err := l.think(ctx, llm.Request{
		System: prompts.Judge, Messages: []llm.Message{{Role: llm.User, Text: evidence}},
		Tools: []llm.Tool{verdictTool},
	}, judgeTime)
	if err != nil {
		return fmt.Errorf("judge %s: %w", id, err)
	}
	var said verdictArgs
	for _, call := range message.Calls {
		said, _ = readVerdict(call.Args) // what cannot be read is no verdict
	}
	l.Log.Debug("judged", "task", id, "verdict", said.Verdict, "reason", said.Reason)
	return l.Store.Do(ctx, func(tx *store.Tx) {
		task, agent := tx.Tasks.Get(id), tx.Agents.Get(id)
		if !atWork(tx, task) || agent.Judged != seen.Judged {
			return
		}
		agent.Judged = agent.Step // so that it has as many steps again in which to mend its ways
		tx.Agents.Save(agent)
		switch verdict := strings.ToLower(said.Verdict); verdict {
		case "looping", "drifting":
			work.Escalate(tx, task, verdict == "looping")
		case "advancing":
			if i, found := tx.Incidents.Last(work.ProgressIncident, id); found && i.ClosedAt == 0 {
				work.CloseIncident(tx, i)
			}
		}
	})
}

// toldLines shows what a task has been told since its brief, in about room bytes. Any of it may have changed the goal.
func toldLines(tx *store.Tx, task string, room int) (lines []view.Line) {
	for _, m := range slices.Backward(tx.Mail.InstructionsRead(task, shownWords)) {
		line := view.Line{ID: m.ID, Kind: string(m.Kind), Text: m.Note}
		if t, found := tx.Triggers.Find(m.Object); found && m.Kind == store.TriggerMail && !t.Withheld {
			line.From, line.Text = t.Person, t.Text
		}
		line.Text = view.Clip(line.Text, room/shownWords)
		lines = append(lines, line)
	}
	return lines
}

// stepLines shows the steps of an agent up to the last, in about room bytes: what each read, and its
// calls with their results.
func stepLines(tx *store.Tx, agent string, last, count, room int) (lines []view.Line) {
	const heard, called, told = 1000, 300, 500
	for n := last; n > max(0, last-count) && room > 0; n-- {
		step := tx.Steps.Get(agent, n)
		line := view.Line{ID: fmt.Sprint(n), Kind: "step", At: stamp(step.At), Text: ends(step.Input, heard)}
		calls := tx.Calls.OfStep(agent, n)
		for _, c := range calls[:min(len(calls), 10)] {
			line.Jobs = append(line.Jobs, view.Line{
				ID: c.ID, Kind: "call", Call: view.Clip(c.Tool+" "+c.Args, called), Text: ends(c.Told, told),
			})
		}
		lines, room = append(lines, line), room-len(line.String())
	}
	slices.Reverse(lines)
	return lines
}

// ends shortens a result to about size characters, mostly from its end, which is where two runs of a test differ.
func ends(text string, size int) string {
	runes := []rune(text)
	if len(runes) <= size {
		return text
	}
	return string(runes[:size/3]) + "[…]" + string(runes[len(runes)-size*2/3:])
}
