package work

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"superagent/internal/machine"
	"superagent/internal/store"
)

// answer commits a task's step with one call, or none if it is only waiting.
func (c talk) answer(task string, calls ...store.Call) {
	agent := c.tx.Agents.Get(task)
	Advance(c.tx, agent, store.Step{Agent: task, N: agent.Step + 1})
	for _, call := range calls {
		call.Agent, call.Step = task, agent.Step+1
		c.tx.Calls.Add(call)
	}
	Conclude(c.tx, task, len(calls), len(calls) > 0)
}

// rerun has a task make one call up to 30 times, and returns how many it made. The nth result
// comes after lag more calls, and a slow one as mail that the task waits for.
func (c talk) rerun(slow bool, lag int, output func(n int) string) int {
	task := c.start()
	var jobs []string
	for len(jobs) < 30 && len(c.active()) > 0 {
		call := store.Call{ID: store.NewID(store.CallPrefix), Tool: machine.RunTool, Args: "test", State: store.Running}
		if slow {
			call.Told = fmt.Sprint("started, and so far: ", len(jobs))
		}
		jobs = append(jobs, call.ID)
		c.answer(task.ID, call)
		if slow {
			c.answer(task.ID)
		}
		if n := len(jobs) - 1 - lag; n >= 0 {
			finish(c.tx, c.tx.Calls.Get(jobs[n]), "exit 1", output(n), true)
		}
	}
	return len(jobs)
}

func TestALoopIsTheSameCallsWithTheSameResults(t *testing.T) {
	for name, test := range map[string]struct {
		output func(n int) string
		calls  int
	}{
		"the same":         {func(int) string { return "FAIL" }, 9},
		"other timings":    {func(n int) string { return fmt.Sprintf("FAIL shop/cart 0.%ds", n) }, 9},
		"a cold first run": {func(n int) string { return []string{"downloading\nFAIL", "FAIL"}[min(n, 1)] }, 10},
		"fewer failures":   {func(n int) string { return fmt.Sprintf("%d failed in 0.%ds", 40-n, n) }, 30},
		"a long output": {
			func(n int) string { return strings.Repeat("ok\n", 5000) + fmt.Sprint(40-n, " failed") }, 30,
		},
		"progress, then not": {func(n int) string { return fmt.Sprint(max(40-n, 30), " failed") }, 19},
	} {
		for _, slow := range []bool{false, true} {
			withTalk(t, func(c talk) {
				assert.Equal(t, test.calls, c.rerun(slow, 0, test.output), "%s, slow %v", name, slow)
			})
		}
	}
}

func TestATaskThatNeverWaitsForItsJobsIsCaught(t *testing.T) {
	for _, lag := range []int{2, 100} {
		withTalk(t, func(c talk) { assert.Equal(t, 9, c.rerun(false, lag, func(int) string { return "FAIL" })) })
	}
}

func TestASubagentsReportIsTheResultOfItsCall(t *testing.T) {
	for step, want := range map[int]store.Status{0: store.Failed, 1: store.Active} {
		withTalk(t, func(c talk) {
			task := c.start()
			for n := range 9 {
				child, _ := Delegate(c.tx, task, "Next", "Mend the next test.")
				Report(c.tx, child, store.Done, fmt.Sprint("Mended test ", n*step))
				c.answer(task.ID, store.Call{
					ID:   store.NewID(store.CallPrefix),
					Tool: "delegate", State: store.Finished, Told: `{"id":"` + child.ID + `"}`,
				})
			}
			assert.Equal(t, want, c.tx.Tasks.Get(task.ID).Status)
		})
	}
}

func TestOnlyTimingsAndIdsAreNoise(t *testing.T) {
	for a, b := range map[string]string{
		"--- FAIL: TestSum (0.00s)":                    "--- FAIL: TestSum (12.31s)",
		"real\t0m1.204s":                               "real\t1m11.9s",
		"1 failing (980ms)":                            "1 failing (2s)",
		"Time:        1.53 s":                          "Time:        12.1 s",
		"  duration_ms: 1.25":                          "  duration_ms: 31",
		"Total time:  01:02 min":                       "Total time:  58.1 s",
		"2031-01-05T10:00:59.120Z refused":             "2031-01-05T10:01:03.9Z refused",
		"_logs/2031-01-05T10_00_59_120Z-debug-0.log":   "_logs/2031-01-05T10_02_11_004Z-debug-0.log",
		"at 1925373659120":                             "at 1925373661004",
		"goroutine 7: 0xc000012345, pid 81":            "goroutine 19: 0xc0000a4f00, pid 4410",
		"request 3f2b8c1e-0a4d-4e6f-9b21-7c5d1e8a9f00": "request 11111111-2222-4333-8444-555555555555",
		"[main 4f2a9c1] Try":                           "[main 09be77d] Try",
		`{"id":"job_abcde23456"}`:                      `{"id":"job_zzzzz77777"}`,
		"/tmp/TestSum123456789/001 on 127.0.0.1:40311": "/tmp/TestSum98765432/001 on 127.0.0.1:39002",
		"PASS a.test.js\nFAIL b.test.js":               "FAIL b.test.js\nPASS a.test.js",
	} {
		assert.Equal(t, gist(a), gist(b))
	}
	for a, b := range map[string]string{
		"4 failed, 2 skipped in 0.5s": "3 failed, 2 skipped in 0.5s",
		"sum.go:12:34: undefined":     "sum.go:15:34: undefined",
		"got 2.5, want 3":             "got 2.75, want 3",
		"--- FAIL: TestCase1":         "--- FAIL: TestCase2",
		"migrated 1200000 rows":       "migrated 1300000 rows",
		"processed 10 items":          "processed 20 items",
		"5 suites left":               "4 suites left",
	} {
		assert.NotEqual(t, gist(a), gist(b))
	}
}
