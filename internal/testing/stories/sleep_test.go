package stories

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/history/v1"

	"superagent/internal/machine"
	"superagent/internal/machine/gateway"
	"superagent/internal/machine/uplink"
	"superagent/internal/store"
	"superagent/internal/temporal/wire"
	"superagent/internal/work"
)

func TestWorkWaitsForASleepingMachineThroughARestart(t *testing.T) {
	tm := prepare(t, mortalTemporal(), settings{"gateway.addr": spareAddr(t)})
	code := tm.machineCommand("add", "laptop", "--owner", ana) // before the server has ever run
	server := tm.serve()
	laptop := tm.newComputer("laptop", nil)
	laptop.must("join", code)

	wanted := tm.mention(ana, "run: echo once >> ran; echo awake")
	dropped := tm.mention(ana, "run: echo cancelled >> ran")
	tm.awaitReply(wanted, "waiting for the machine laptop, which is offline")
	tm.awaitReply(dropped, "offline")
	tm.followUp(dropped, ana, "stop")
	tm.requireOnly(dropped, "offline", "Stopped")

	server.kill()
	tm.serve()
	daemon := laptop.switchOn()
	tm.requireOnly(wanted, "offline", "exit 0: awake")
	assert.Equal(t, "once", laptop.written("ran"))
	assert.Empty(t, tm.written("ran"))

	binary, err := os.Stat(program(t, "superagent-machine"))
	require.NoError(t, err)
	t.Logf("superagent-machine: %.1f MB on disk, at most %d MB resident",
		float64(binary.Size())/(1<<20), daemon.peakMemory(t))
	assert.Less(t, binary.Size(), int64(30e6))
	assert.Less(t, daemon.peakMemory(t), 40)
}

func TestAJobOutlivesItsConnectionAndItsDaemon(t *testing.T) {
	tm := prepare(t)
	network := tm.behindNetwork()
	tm.start()
	laptop := tm.joinComputer("laptop", ana, nil)
	daemon := laptop.switchOn()
	job := func(word string) message {
		require.NoError(t, os.RemoveAll(filepath.Join(laptop.root, "released")))
		thread := tm.mention(ana,
			"run: echo "+word+" >> ran; echo before; "+untilReleased+"; echo after; echo "+word+" > ended")
		tm.awaitWaiting("the job")
		return thread
	}
	finish := func(word string) {
		laptop.release()
		tm.await("the job to end unwatched", func() bool { return laptop.written("ended") == word })
	}

	thread := job("cut")
	network.setDown(true)
	finish("cut")
	tm.awaitMachine("laptop", store.Offline)
	network.setDown(false)
	tm.requireOnly(thread, "exit 0: before\nafter")

	tm.awaitMachine("laptop", store.Online)
	thread = job("killed")
	daemon.kill()
	finish("killed")
	laptop.switchOn()
	tm.requireOnly(thread, "exit 0: before\nafter")
	assert.Equal(t, []string{"cut", "killed"}, strings.Fields(laptop.written("ran")))
}

func TestALaptopWakesAsItself(t *testing.T) {
	tm := prepare(t)
	network := tm.behindNetwork()
	tm.start()
	laptop := tm.joinComputer("laptop", ana, nil)
	laptop.switchOn()
	tm.requireOnly(tm.mention(ana, "run: echo first"), "first")
	laptop.refuses("already running", "run")

	network.vanish() // its old polls stay open at the gateway, and are handed the call
	tm.requireOnly(tm.mention(ana, "run: echo once >> ran; echo woke"), "woke")
	assert.Equal(t, "once", laptop.written("ran"))

	var machines []gateway.Listing
	require.NoError(t, json.Unmarshal([]byte(tm.machineCommand("list", "--json")), &machines))
	require.Len(t, machines, 2)
	assert.Equal(t, []string{"laptop", "slack:" + ana, "online"},
		[]string{machines[1].Name, machines[1].Owner, machines[1].State})
}

func TestWorkWaitsForAPausedMachineWhichNeverShowsItsToken(t *testing.T) {
	tm := newTeam(t)
	laptop := tm.joinComputer("laptop", ana, nil)
	laptop.switchOn()
	laptop.must("pause")
	tm.awaitMachine("laptop", store.Paused)
	thread := tm.mention(ana, "run: touch ran; cat "+filepath.Join(laptop.data(), "membership.json"))
	tm.awaitReply(thread, "which is paused")
	assert.NoFileExists(t, filepath.Join(laptop.root, "ran"))
	laptop.must("resume")
	tm.requireOnly(thread, "paused", `"name":"laptop"`)
	member, err := uplink.Load(laptop.data())
	require.NoError(t, err)
	assert.NotContains(t, fmt.Sprint(tm.model.Requests()), member.Token)
}

func TestACallThatWaitsAWeekIsGivenUpWithNotice(t *testing.T) {
	tm := newTeam(t)
	tm.joinComputer("laptop", ana, nil)
	thread := tm.mention(ana, "run: echo never")
	task := tm.awaitWaiting("the machine laptop")
	tm.await("Temporal to hold the call for a week", func() bool {
		return slices.ContainsFunc(tm.history(task.ID), func(e *history.HistoryEvent) bool {
			scheduled := e.GetActivityTaskScheduledEventAttributes()
			return scheduled.GetTaskQueue().GetName() == machine.Queue("laptop") &&
				scheduled.GetScheduleToCloseTimeout().AsDuration() == 7*24*time.Hour
		})
	})
	// This is what the workflow does when that timeout fires.
	require.NoError(t, tm.store.Do(t.Context(), func(tx *store.Tx) {
		work.Abandon(tx, tx.Calls.On("laptop")[0], true)
		tx.Wake(task.ID, "", wire.FailCallActivity)
	}))
	tm.requireOnly(thread, "offline", "after 7 days", "not run")
}

func TestAMachineIsMadeForATaskAndRemovedAfterIt(t *testing.T) {
	tm := prepare(t)
	vm := tm.newComputer("vm", settings{"allow": []string{"everyone"}})
	daemon := "env HOME=" + vm.dir + " " + program(t, "superagent-machine") + " --config " + vm.file()
	tm.set(settings{
		// The first attempt fails after it has passed the code on.
		"machines.create": `cd ` + tm.root + `; echo "$JOIN_CODE" >> codes; [ -e tried ] || { touch tried; exit 1; }
			` + daemon + ` join "$JOIN_CODE" || exit 1
			` + daemon + ` run >daemon.log 2>&1 &`,
		"machines.remove": `echo "$MACHINE_NAME" >> ` + tm.root + `/removed`,
	})
	tm.start()
	tm.requireOnly(tm.mention(ana, "run: echo here > ran; echo made"), "exit 0: made")
	task := tm.tasks()[0]
	tm.awaitClosed(task.ID)
	assert.Equal(t, "here", vm.written("ran"))
	assert.Equal(t, task.Machine, tm.written("removed"))
	codes := strings.Fields(tm.written("codes"))
	assert.Equal(t, []string{codes[0], codes[0]}, codes)
	assert.NotContains(t, tm.historyText(task.ID), codes[0])
	tm.await("its daemon to be shut out", func() bool { return strings.Contains(tm.written("daemon.log"), "revoked") })
}

func TestAMachineThatCannotBeMadeFailsTheCallAndIsClearedUp(t *testing.T) {
	tm := prepare(t)
	tm.set(settings{
		"machines.create": "echo no quota; exit 3", "machines.remove": "echo yes >> " + tm.root + "/removed",
	})
	tm.start()
	tm.requireOnly(tm.mention(ana, "run: true"), "machines.create failed (exit status 3)")
	tm.awaitClosed(tm.tasks()[0].ID)
	assert.Equal(t, "yes", tm.written("removed"))
}
