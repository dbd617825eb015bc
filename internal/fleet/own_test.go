package fleet_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/fleet"
	"superagent/internal/machine"
	"superagent/internal/store"
)

func (f fixture) ask(person, word string) (name, command string) {
	name, command, err := fleet.OwnJoinCommand(f.tx, person, word, store.NewID(""))
	require.NoError(f, err)
	return name, command
}

func (f fixture) refusal(person, word string) string {
	_, _, err := fleet.OwnJoinCommand(f.tx, person, word, "seed")
	require.Error(f, err, word)
	return err.Error()
}

func (f fixture) run(command string) (token string, err error) {
	code, err := machine.ParseJoinCode(strings.Fields(command)[2])
	require.NoError(f, err)
	_, token, err = fleet.Join(f.tx, nil, code.Secret, machine.Profile{})
	return token, err
}

func (f fixture) connect(person, word string) (name, token string) {
	name, command := f.ask(person, word)
	token, err := f.run(command)
	require.NoError(f, err)
	return name, token
}

func TestASecondComputerNeverTakesTheFirstOnesPlace(t *testing.T) {
	withMachines(t, func(f fixture) {
		_, first := f.connect("ana", "laptop")
		_, second := f.connect("ana", "Laptop")
		assert.Equal(t, "ana-laptop", f.tx.Machines.ByToken(store.Hash(first)))
		assert.Equal(t, "ana-laptop-2", f.tx.Machines.ByToken(store.Hash(second)))
		_, err := fleet.AddMachine(f.tx, fleet.NewMachine{Name: "ana-laptop", Owner: "ana"}, time.Hour)
		require.ErrorContains(t, err, "has already joined")

		_, err = fleet.RotateMachine(f.tx, "ana-laptop", time.Hour)
		require.NoError(t, err)
		third, command := f.ask("ana", "laptop")
		assert.Equal(t, "ana-laptop-3", third, "a rotated machine keeps its name")
		fourth, _ := f.ask("ana", "laptop")
		_, err = f.run(command)
		require.NoError(t, err, "a second code leaves the first good")
		f.tx.Now = f.tx.Now.Add(fleet.CodeLife)
		again, _ := f.ask("ana", "laptop")
		assert.Equal(t, fourth, again, "a code that has expired gives its name back")
		name, _ := f.ask("ana-laptop", "2")
		assert.Equal(t, "ana-laptop-2-2", name, "nor does a colleague's")
	})
}

func TestNamesKeepTheirScript(t *testing.T) {
	withMachines(t, func(f fixture) {
		for _, c := range [][3]string{
			{"ana", "Ноутбук", "ana-ноутбук"},
			{"ana", "办公室 电脑", "ana-办公室-电脑"},
			{"ana", "लैपटॉप", "ana-लैपटॉप"},
			{"ben", "Cafe\u0301", "ben-caf\u00e9"},
			{"ben", "ＰＣ\u3164", "ben-pc"},
			{"李明", "laptop", "李明-laptop"},
			{"王芳", "laptop", "王芳-laptop"},
		} {
			name, _ := f.connect(c[0], c[1])
			assert.Equal(t, c[2], name)
		}
		assert.Contains(t, f.refusal("ana", "💻"), "needs a letter or a digit")
		assert.Contains(t, f.refusal("ana", strings.Repeat("я", 60)), "over 63 letters")
		assert.Contains(t, f.refusal("on", "demand"), "reserved")

		for name, good := range map[string]bool{"сервер": true, "Сервер": false, "a\u3164": false, "a/b": false} {
			_, err := fleet.AddMachine(f.tx, fleet.NewMachine{Name: name, Owner: machine.Operator}, time.Hour)
			assert.Equal(t, good, err == nil, name)
		}
	})
}

func TestOnlyMachinesThatHaveJoinedCountTowardsTheCap(t *testing.T) {
	withMachines(t, func(f fixture) {
		var commands []string
		for i := range 7 {
			_, command := f.ask("ana", fmt.Sprint("pc", i))
			commands = append(commands, command)
		}
		for _, command := range commands[:5] {
			_, err := f.run(command)
			require.NoError(t, err)
		}
		_, err := f.run(commands[5])
		require.ErrorContains(t, err, "revoked one of your 5 machines")
		assert.Contains(t, f.refusal("ana", "more"), "5 machines")

		require.NoError(t, fleet.RevokeMachine(f.tx, "ana-pc0", "ana"))
		f.connect("ana", "more")
		f.join(fleet.NewMachine{Name: "sixth", Owner: "ana"}, machine.Profile{})
	})
}

func TestACommandIsShownAgainOnlyForItsSeedAndWhileItWorks(t *testing.T) {
	withMachines(t, func(f fixture) {
		name, command, err := fleet.OwnJoinCommand(f.tx, "ana", "laptop", "her session")
		require.NoError(t, err)
		again := func(seed string, later time.Duration) string {
			f.tx.Now = f.tx.Now.Add(later)
			m, _ := f.tx.Machines.Find(name)
			return fleet.JoinCommandAgain(f.tx, m, seed)
		}
		assert.Equal(t, command, again("her session", time.Minute))
		assert.Empty(t, again("another", 0))
		assert.Empty(t, again("her session", fleet.CodeLife))

		_, next, err := fleet.OwnJoinCommand(f.tx, "ana", "laptop", "her session")
		require.NoError(t, err)
		assert.NotEqual(t, command, next)
		_, err = f.run(again("her session", 0))
		require.NoError(t, err)
		assert.Empty(t, again("her session", 0))
	})
}

func TestAnOwnerCanUndoOnlyTheirOwnRevocation(t *testing.T) {
	withMachines(t, func(f fixture) {
		name, _ := f.connect("ana", "laptop")
		task := f.tx.Tasks.Add(f.task("ana", ""))
		f.tx.Calls.Add(store.Call{ID: "job_1", Agent: task.ID, Machine: name, State: store.Queued})
		require.NoError(t, fleet.RevokeMachine(f.tx, name, "ana"))
		assert.Contains(t, f.tx.Calls.Get("job_1").Output, "revoked by its owner")
		again, _ := f.connect("ana", "laptop")
		assert.Equal(t, name, again)

		require.NoError(t, fleet.RevokeMachine(f.tx, name, machine.Operator))
		require.NoError(t, fleet.RevokeMachine(f.tx, name, "ana"))
		assert.Equal(t, "the operator revoked ana-laptop, and only they can add it again", f.refusal("ana", "laptop"))

		f.connect("ben", "laptop")
		fleet.Depart(f.tx, "ben")
		assert.Contains(t, f.refusal("ben", "laptop"), "ben-laptop was revoked;")
	})
}
