package activities

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/view"
	"superagent/internal/work"
)

// ask has someone address the Router, in a new thread.
func (d *rig) ask(text string) (thread string) {
	d.do(func(tx *store.Tx) {
		key := store.NewID("")
		thread = work.Settings{}.Admit(tx, work.Event{
			Key: key, Kind: store.Message, Text: text, Addressed: true, At: tx.Now,
			Thread: store.Thread{Source: "slack", Place: "C1", Ref: key}, Author: work.Author{Handle: "slack:" + key},
		}).Thread
	})
	return thread
}

// settle takes the Router's steps and the tasks', until none is due.
func (d *rig) settle() {
	for moved := true; moved; {
		moved = false
		var agents []string
		d.do(func(tx *store.Tx) {
			for _, task := range tx.Tasks.Active(1000) {
				tx.Tasks.MarkStarted(task.ID, task.Wanted)
				agents = append(agents, task.ID)
			}
			agents = slices.DeleteFunc(append(agents, store.Router), func(id string) bool {
				return work.Agenda(tx, id, "any").StepOn == ""
			})
		})
		for _, agent := range agents {
			require.NoError(d, d.try(agent))
			moved = true
		}
	}
}

// archivist answers a question about an old task from what search and recall give it.
func archivist(_ context.Context, r fakemodel.Request) fakemodel.Response {
	t := scripted.Read(r)
	asked := slices.IndexFunc(t.All, func(l view.Line) bool { return strings.Contains(l.Text, "which pull request") })
	found, searched := t.Heard("search", "")
	task, recalled := t.Heard("task", "")
	switch {
	case t.IsTask():
		return scripted.Do(scripted.Report("done", "Finished."))
	case asked < 0 || !t.IsRouter():
		return scripted.Plain(t)
	case recalled:
		return scripted.Do(scripted.Reply(t.All[asked], task.Pull))
	case searched:
		return scripted.Do(scripted.Use("recall", scripted.Args{"id": found.Found[0].Tasks[0].ID}))
	}
	return scripted.Do(scripted.Use("search", scripted.Args{"query": "invoices rounded wrongly"}))
}

func TestAnEarlyTaskIsFoundAfterFiveHundredMore(t *testing.T) {
	t.Parallel()
	const url = "https://github.example/acme/shop/pull/7"
	d := newRig(t, 30_000)
	model := d.useModel(config.Budget{}, archivist)
	d.ask("run: fix the invoice rounding")
	d.settle()
	var early string
	d.do(func(tx *store.Tx) {
		early = tx.Tasks.Page(store.Latest, 1)[0].ID
		work.Adopt(tx, early, tx.Threads.Ensure(store.Thread{Source: "github", Place: "acme/shop", Ref: "7"}), url)
	})
	for week := range 10 {
		for i := range 50 {
			d.ask(fmt.Sprintf("run: chore %d of week %d", i, week))
		}
		d.settle()
	}
	before := model.Requests()
	summaries := slices.DeleteFunc(slices.Clone(before), func(r fakemodel.Request) bool { return len(r.Tools) > 0 })
	require.Greater(t, len(summaries), 2)

	thread := d.ask("which pull request was that?")
	d.settle()
	d.do(func(tx *store.Tx) {
		assert.Len(t, tx.Tasks.Page(store.Latest, 1000), 502, "with the rig's own")
		assert.Zero(t, tx.Backlog().Tasks)
		assert.Equal(t, url, tx.Posts.Last(thread, 1)[0].Text)
	})
	steps := slices.DeleteFunc(model.Requests()[len(before):], func(r fakemodel.Request) bool {
		return len(r.Tools) == 0
	})
	require.Len(t, steps, 3, "a search, a recall and the reply")
	assert.NotContains(t, fmt.Sprint(steps[0].Messages), early)
}
