package activities

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"superagent/internal/channel"
	"superagent/internal/heartbeat"
	"superagent/internal/store"
	"superagent/internal/work"
)

const serveTime = 2 * time.Minute

// withService gives a tool a part that the server does outside the step. Its errors go
// to the model, except those of a service or the store that may pass, which are retried.
func withService[Args any](t tool, serve func(context.Context, store.Call, Args) (string, error)) tool {
	t.serve = func(ctx context.Context, call store.Call) (string, error) {
		var args Args
		if err := json.Unmarshal([]byte(call.Args), &args); err != nil {
			return "", err
		}
		return serve(ctx, call, args)
	}
	return t
}

// service defines a tool that is all the server's.
func service[Args any](name, description string, serve func(context.Context, store.Call, Args) (string, error)) tool {
	return withService(define(name, description, func(*use, Args) (result, error) { return result{}, nil }), serve)
}

// Serve does the server's part of a call, such as a request to GitHub.
func (a *Activities) Serve(ctx context.Context, id string) error {
	defer heartbeat.Keep(ctx)()
	var call store.Call
	err := a.store.Do(ctx, func(tx *store.Tx) {
		if call = tx.Call(id); call.Service && call.State == store.Queued {
			call.State = store.Starting
			tx.SaveCall(call)
		}
	})
	if err != nil || !call.Service || call.State == store.Finished {
		return err
	}
	output, failure := "", errors.New("it was stopped, and may or may not have taken effect")
	switch serve := toolNamed(a.task.tools, call.Tool, 0).serve; {
	case serve == nil:
		failure = errors.New("this server no longer has that tool")
	case !call.Stopping:
		ctx, cancel := context.WithTimeout(ctx, serveTime)
		defer cancel()
		output, failure = serve(ctx, call)
	}
	if passing, ok := errors.AsType[*channel.Error](failure); ok && !passing.Final {
		return retryIn(passing.RetryAfter, passing.Error())
	}
	return a.store.Do(context.WithoutCancel(ctx), func(tx *store.Tx) { work.Served(tx, id, output, failure) })
}

// change writes to the store for a service, whose call is retried if that fails.
func (a *Activities) change(ctx context.Context, fn func(*store.Tx)) error {
	if err := a.store.Do(context.WithoutCancel(ctx), fn); err != nil {
		return &channel.Error{Err: err}
	}
	return nil
}

// taskOf returns the task on whose behalf a call is made.
func (a *Activities) taskOf(ctx context.Context, call store.Call) (store.Task, error) {
	task, err := store.Get(ctx, a.store, func(tx *store.Tx) store.Task { return tx.Principal(tx.Task(call.Agent)) })
	if err != nil {
		return task, &channel.Error{Err: err}
	}
	return task, nil
}
