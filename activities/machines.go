package activities

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"go.temporal.io/sdk/activity"

	"superagent/internal/fleet"
	"superagent/internal/store"
	"superagent/internal/temporal/heartbeat"
)

const (
	provisionTime = 15 * time.Minute
	// A machine that is not removed costs money, so that gets more tries.
	createTries, removeTries = 3, 30
	loggedOutput             = 2000
)

// CreateMachine runs the operator's command that makes a machine for a task.
func (a *Activities) CreateMachine(ctx context.Context, name string) error {
	defer heartbeat.Keep(ctx)()
	var (
		code    string
		failure error
	)
	if err := a.store.Do(ctx, func(tx *store.Tx) { code, failure = fleet.BeginCreating(tx, name) }); err != nil {
		return err
	}
	if code != "" {
		failure = a.provision(ctx, "machines.create", a.cfg.Machines.Create, name, code)
		if failure != nil && activity.GetInfo(ctx).Attempt < createTries {
			return failure
		}
	}
	return a.store.Do(ctx, func(tx *store.Tx) { fleet.EndCreating(tx, name, failure) })
}

// RemoveMachine runs the operator's command that takes a task's machine away.
func (a *Activities) RemoveMachine(ctx context.Context, name string) error {
	defer heartbeat.Keep(ctx)()
	var wanted bool
	if err := a.store.Do(ctx, func(tx *store.Tx) { wanted = fleet.BeginRemoving(tx, name) }); err != nil || !wanted {
		return err
	}
	if err := a.provision(ctx, "machines.remove", a.cfg.Machines.Remove, name, ""); err != nil {
		if activity.GetInfo(ctx).Attempt < removeTries {
			return err
		}
		a.log.Error("gave up removing a machine; remove it by hand", "machine", name)
	}
	return a.store.Do(ctx, func(tx *store.Tx) { fleet.EndRemoving(tx, name) })
}

// provision runs a command from the settings. What it prints goes only to the log, as it may hold credentials.
func (a *Activities) provision(ctx context.Context, key, command, name, code string) error {
	if command == "" {
		return fmt.Errorf("%s is not set", key)
	}
	ctx, cancel := context.WithTimeout(ctx, provisionTime)
	defer cancel()
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, "SUPERAGENT_") })
	cmd.Env = append(cmd.Env, "MACHINE_NAME="+name, "JOIN_CODE="+code)
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, time.Second
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	out, err := cmd.CombinedOutput()
	if err == nil || errors.Is(err, exec.ErrWaitDelay) { // it may leave the machine running behind it
		return nil
	}
	printed := string(out)
	if code != "" {
		printed = strings.ReplaceAll(printed, code, "[join code]")
	}
	a.log.Warn(key+" failed", "machine", name, "error", err, "output", printed[max(0, len(printed)-loggedOutput):])
	return fmt.Errorf("%s failed (%w); the server's log has its output", key, err)
}
