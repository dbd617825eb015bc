package stories

import (
	"fmt"
	"time"

	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/work"
)

// outOfBudget adds a task that has spent all that an account allows.
func (tm *team) outOfBudget(title, account string) (task store.Task) {
	tm.tamper(func(tx *store.Tx) {
		task = sample{tx}.task(title, "ben", general, "please")
		spend := store.Spend{Account: task.ID, Steps: 200}
		if account != "" {
			spend = store.Spend{Account: account, Day: tx.Now.Day(), Steps: 12_500, Tokens: 900_000, Cost: 62_500}
		}
		tx.Spend.Add(spend)
	})
	return task
}

func (tm *team) stopAtBudget(tasks ...store.Task) {
	budgets := tm.config().Budgets
	tm.tamper(func(tx *store.Tx) {
		for _, task := range tasks {
			assert.False(tm, work.Afford(tx, budgets, task.ID))
		}
	})
}

var pageChecks = []check{
	{"schedules are in words, by the clock of the browser", func(b tab) {
		b.tamper(func(tx *store.Tx) {
			thread := sample{tx}.says("ana", general, "remind me", store.Explicit, "addressed").Thread
			tx.Schedules.Add(store.Schedule{Thread: thread, Person: "ben", Cron: "0 23 * * 0-4", Zone: "UTC", Text: "Plan."})
			due := store.At(time.Date(2099, 5, 1, 20, 30, 0, 0, time.UTC))
			tx.Schedules.Add(store.Schedule{Thread: thread, Person: "ben", Due: due, Zone: "UTC", Text: "Renew."})
		})
		require.NoError(b, proto.EmulationSetTimezoneOverride{TimezoneID: "Asia/Tokyo"}.Call(b.page))
		b.open("/notes")
		b.press("Schedules")
		b.see(".due", "Weekdays at 08:00, next ")
		b.see(".due", "Once, on Sat 2 May 2099 at 05:30")
		b.lacks("main", "* *")
	}},
	{"nobody is offered what they may not do", func(b tab) {
		task := b.outOfBudget("Dig deep", "")
		b.stopAtBudget(task)
		b.signInAs("ana")
		defer b.signInAs(machine.Operator)
		b.open("/tasks/" + task.ID)
		b.see("#budget", "A maintainer can raise that")
		b.see("#limit", "of 200 calls")
		assert.Equal(b, "1", b.countOf("main button"), "to send a word")
		b.write("stop")
		b.see("#toast", "only those who directed a task")
		assert.Equal(b, "stop", b.valueOf("[data-send]"))
		b.picture("trust-member")
		for _, path := range []string{"/", "/policy", "/policy/history", "/policy/filters", "/schedules", "/spend"} {
			b.open(path)
			assert.Equal(b, "0", b.countOf("main button:enabled"), path)
		}
		require.NoError(b, b.api.ActOnTask(b.Context(), task.ID, "cancel", ""))
	}},
	{"a used-up day is flagged beside its limit, and raised once", func(b tab) {
		b.keepToOneDay()
		b.stopAtBudget(b.outOfBudget("One", work.EverythingAccount), b.outOfBudget("Two", work.EverythingAccount))
		b.open("/spend")
		b.see("#account-everything", "Used up")
		b.see("#account-everything", "25k of 25k calls")
		b.picture("trust-spend")
		b.open("/")
		b.see(".used-up", "The team's budget for today is used up")
		assert.Equal(b, "1", b.countOf("[action='/budgets/raise']"))
		b.see(".menu .badge", "1")
		b.picture("trust-board")
		b.press("Give it as much again")
		b.await("the banner to go", func() bool { return b.countOf(".used-up") == "0" })
		late := b.signedIn("ben").submit("/budgets/raise", "account", "everything", "raises", "0")
		require.Equal(b, 200, late, "a colleague's page still had the button")
		b.open("/spend")
		b.see("#account-everything", "25k of 50k calls")
	}},
	{"money is rounded one way", func(b tab) {
		b.keepToOneDay()
		b.tamper(func(tx *store.Tx) {
			for account, cost := range map[string]int64{"everything": 0, "person:ana": 4000, "person:ben": 135_000} {
				tx.Spend.Add(store.Spend{Account: account, Day: tx.Now.Day(), Steps: 1, Tokens: 1, Cost: cost})
			}
		})
		b.open("/spend")
		b.see("#account-everything", "cost 0.13 of") // 0.125
		b.see("[id='account-person:ben']", "cost 0.14 of")
		b.see("[id='account-person:ana']", "cost <0.01 of")
	}},
	{"incidents and errors have names, not ids", func(b tab) {
		var task store.Task
		b.tamper(func(tx *store.Tx) {
			task = sample{tx}.task("Mend the build", "ana", bugs, "mend it")
			work.Escalate(tx, task, true)
			tx.Incidents.Add(store.Incident{
				Kind: "refused", Subject: "post_abcdefghij", ClosedAt: tx.Now,
				Text: fmt.Sprintf("post_abcdefghij in %s was refused for good.", task.Thread()),
			})
		})
		b.open("/tasks/" + task.ID)
		// A stale form, which is sent before a refresh can mend it.
		b.eval(`() => {
			const form = document.querySelector("#pause")
			form.setAttribute("action", location.pathname + "/resume")
			form.requestSubmit()
		}`)
		b.see("#toast", "“Mend the build” is not paused")
		b.open("/tasks/task_abcdefghij")
		b.see("#problem", "There is no such task")
		b.open("/incidents")
		b.see("#list", "“Mend the build” is going round in circles")
		b.see("#list", "A post in Slack #bugs was refused")
		for _, wrong := range []string{"task_", "thr_", "post_", "Cleared"} {
			b.lacks("#list", wrong)
		}
	}},
}
