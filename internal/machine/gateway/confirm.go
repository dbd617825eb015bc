package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"superagent/internal/machine"
	"superagent/internal/machine/uplink"
)

// confirm hands a machine its call, unless the machine would misread it. A worker of protocol 1 passes
// over the arguments that it does not know, and so would give a wrong result. Later ones refuse them.
func confirm(ctx context.Context, l Link, r uplink.Request) (uplink.Response, error) {
	call, err := l.Confirm(ctx, r.Call)
	if err != nil || !call.Wanted || callerOf(ctx).protocol > 1 {
		return uplink.Response{Call: call}, err
	}
	if unknown := beyondProtocol1(call); unknown != "" {
		call.Wanted = false
		err = l.Update(ctx, call.ID, machine.Update{
			State: machine.Done, Outcome: "refused", Failed: true,
			Output: fmt.Sprintf("The worker on %s is too old for %s. Do without, or ask its owner to upgrade it.",
				l.Machine, unknown),
		})
	}
	return uplink.Response{Call: call}, err
}

// beyondProtocol1 names what a call uses that came later, if anything.
func beyondProtocol1(call machine.Call) string {
	var (
		run  machine.RunArgs
		edit machine.EditFileArgs
		grep machine.GrepArgs
		push machine.PushToArgs
	)
	is := func(tool string, args any) bool { return call.Tool == tool && json.Unmarshal(call.Args, args) == nil }
	switch {
	case call.Tool == machine.GuideTool, call.Tool == machine.MergeTool, call.Chore && call.Ended:
		// it would make a folder first
		return call.Tool
	case is(machine.PushTool, &push) && (call.Git.NoForge || push.WithUncommitted):
		return "this kind of push"
	case is(machine.RunTool, &run) && (run.Background || run.Timeout != 0):
		return "background and timeout_seconds"
	case is(machine.RunTool, &run) && len(run.Readable)+len(run.Writable) > 0:
		return "readable and writable"
	case is(machine.EditFileTool, &edit) && len(edit.Edits) > 0:
		return "edits"
	case is(machine.GrepTool, &grep) &&
		(grep.Context != 0 || grep.IgnoreCase || grep.NamesOnly || strings.ContainsAny(grep.Glob, "/{!")):
		return "context, ignore_case, names_only and a glob with /, { or !"
	}
	return ""
}
