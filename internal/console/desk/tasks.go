package desk

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"superagent/internal/api"
	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/view"
	"superagent/internal/work"
)

// maxNeeds is how many of the tasks that need someone are listed and counted.
const maxNeeds = 30

func (d *Desk) taskOf(t store.Task) api.Task {
	pull, _ := d.tx.PullOf(t.ID)
	return api.Task{
		Seq: t.Seq, ID: t.ID, Title: t.Title, Thread: t.Thread(), Status: string(t.Status), Waiting: work.Waiting(d.tx, t),
		Requester: t.Requester(), Name: d.name(t.Requester()), Where: d.where(d.thread(t.Thread())), Machine: t.Machine,
		Usage: api.Usage(d.tx.Usage(t.ID)), Spent: amountOf(d.tx.Spent(t.ID, "")), At: t.At.UTC(),
		Pull: pull.URL, PausedBy: t.PausedBy, Parent: t.Parent, Rule: t.Rule.V.Name, Speculative: t.Speculative,
		Plan: convert(d.tx.PlanOf(t.ID), func(s store.PlanStep) api.PlanStep { return api.PlanStep(s) }),
	}
}

// Tasks lists the tasks that match a query.
func (d *Desk) Tasks(q store.TaskQuery, p api.Page) (api.Tasks, error) {
	if !slices.Contains([]store.Status{"", store.Active, store.Ended, store.Done, store.Failed, store.Cancelled, store.Discarded}, q.Status) {
		return api.Tasks{}, errors.New("status must be active, ended, done, failed, cancelled or discarded")
	}
	rows, more := paged(p, func(before int64, limit int) []store.Task {
		q.Before = before
		return d.tx.TasksFor(d.viewer, q, limit)
	}, func(t store.Task) int64 { return t.Seq })
	return api.Tasks{Tasks: convert(rows, d.taskOf), More: more}, nil
}

// Inbox lists what waits for the viewer.
func (d *Desk) Inbox() api.Inbox {
	return api.Inbox{Approvals: d.Approvals().Approvals, Tasks: convert(d.tx.TasksNeeding(d.viewer, d.maintains(), maxNeeds), d.needOf)}
}

func (d *Desk) needOf(t store.Task) api.Need {
	need := api.Need{Task: d.taskOf(t)}
	switch account := d.tx.Agent(t.ID).OverBudget; {
	case t.Status != store.Active:
	case t.PausedBy != "":
		need.Needs = api.NeedsResume
	case account != "":
		need.Needs, need.Account = api.NeedsBudget, account
	case t.Asking:
		need.Needs = api.NeedsAnswer
		reports := d.tx.Reports(t.ID, 10)
		if i := slices.IndexFunc(reports, func(r store.Report) bool { return r.Status == store.Question }); i >= 0 {
			need.Question = view.Clip(reports[i].Text, listedText)
		}
	}
	return need
}

// Approvals lists the open ones that the viewer may decide.
func (d *Desk) Approvals() api.Approvals {
	return api.Approvals{Approvals: convert(d.tx.OpenApprovals(d.viewer.Person), func(a store.Approval) api.Approval {
		task, _ := d.tx.FindTask(a.Task)
		about, _ := d.tx.FindHostQuestion(a.ID)
		return api.Approval{
			ID: a.ID, Task: task.ID, Title: task.Title, Thread: task.Thread(),
			Machine: a.Machine, Reason: a.Reason, Action: a.Action, Host: about.Host, People: a.People, At: a.At.UTC(),
		}
	})}
}

func (d *Desk) approvalsOf(tasks ...api.Task) []api.Approval {
	return slices.DeleteFunc(d.Approvals().Approvals, func(a api.Approval) bool {
		return !slices.ContainsFunc(tasks, func(t api.Task) bool { return t.ID == a.Task })
	})
}

// Decide answers an approval.
func (d *Desk) Decide(id string, decision api.Decision) error {
	if decision.Approve == nil {
		return errors.New("approve must be true or false")
	}
	scope, err := machine.ParseScope(decision.For)
	switch {
	case err != nil:
		return err
	case *decision.Approve:
		return work.Allow(d.tx, id, d.viewer.Person, scope)
	}
	return work.Decide(d.tx, id, d.viewer.Person, false)
}

// ActOnTask steers, pauses, resumes or cancels a task. As in any other place,
// whoever sees it may steer it, and its machine decides whether to act for them.
func (d *Desk) ActOnTask(id, verb string, words api.Words) error {
	task, found := d.tx.TaskFor(d.viewer, id)
	person := d.viewer.Person
	switch {
	case !found:
		return notFound("task", id)
	case verb == "steer":
		return d.steer(task, words)
	case task.Status != store.Active:
		return fmt.Errorf("%s has already ended: it is %s", task.ID, task.Status)
	case !work.HasSay(d.tx, task, person):
		return only(false, "those who directed a task, its machine's owner and the operator can stop it or set it going")
	case verb == "pause":
		return work.PauseTask(d.tx, task, person)
	case verb == "resume":
		return d.resume(task, words)
	case verb == "cancel":
		work.Cancel(d.tx, task, "It was cancelled by "+person+".")
		return nil
	}
	return errors.New("a task can be told to steer, pause, resume or cancel")
}

// resume passes on a short word from someone whom the task acts for already.
// Any other is steering, so that its machine knows who is speaking, and nothing is cut off.
func (d *Desk) resume(task store.Task, words api.Words) error {
	person, text := d.viewer.Person, strings.TrimSpace(words.Text)
	if text == "" || (slices.Contains(task.People, person) && len(text) <= listedText) {
		return work.ResumeTask(d.tx, task, person, text)
	}
	if err := work.ResumeTask(d.tx, task, person, ""); err != nil {
		return err
	}
	return d.steer(d.tx.Task(task.ID), words)
}

// steer speaks to the audience through which the viewer sees the task, so that the same people see what follows.
func (d *Desk) steer(task store.Task, words api.Words) error {
	if err := checkWords(words.Text, words.Key); err != nil {
		return err
	}
	word := work.Word{Person: d.viewer.Person, Text: words.Text, Key: cmp.Or(words.Key, store.NewID("")), Audience: store.PersonAudience(d.viewer.Person)}
	for _, id := range slices.Backward(task.Askers) {
		if thread, sees := d.tx.ThreadFor(d.viewer, id); sees {
			word.Audience = thread.Audience
		}
	}
	return d.rules.Direct(d.tx, task, word)
}
