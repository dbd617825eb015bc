package tools

import (
	"context"
	"encoding/json"
	"errors"

	"superagent/internal/service"
	"superagent/internal/store"
)

// withService gives a tool a part that the server does outside the step. Its errors go
// to the model, except those of a service or the store that may pass, which are retried.
func withService[Args any](t Tool, serve func(context.Context, store.Call, Args) (string, error)) Tool {
	t.serve = func(ctx context.Context, call store.Call) (string, error) {
		var args Args
		if err := json.Unmarshal([]byte(call.Args), &args); err != nil {
			return "", err
		}
		return serve(ctx, call, args)
	}
	return t
}

// onServer defines a tool that is all the server's.
func onServer[Args any](name string, serve func(context.Context, store.Call, Args) (string, error)) Tool {
	return withService(define(name, func(*use, Args) (result, error) { return result{}, nil }), serve)
}

// change writes to the store for a service, whose call is retried if that fails.
func (k Kit) change(ctx context.Context, fn func(*store.Tx)) error {
	if err := k.Store.Do(context.WithoutCancel(ctx), fn); err != nil {
		return &service.Error{Err: err}
	}
	return nil
}

// taskOf returns the task on whose behalf a call is made.
func (k Kit) taskOf(ctx context.Context, call store.Call) (store.Task, error) {
	task, err := store.Get(ctx, k.Store, func(tx *store.Tx) store.Task {
		return tx.Tasks.Principal(tx.Tasks.Get(call.Agent))
	})
	if err != nil {
		return task, &service.Error{Err: err}
	}
	return task, nil
}

// Serve does the server's part of a call to one of some tools. It may run twice.
func Serve(ctx context.Context, tools []Tool, call store.Call) (string, error) {
	serve := toolNamed(tools, call.Tool, 0).serve
	if serve == nil {
		return "", errors.New("this server no longer has that tool")
	}
	return serve(ctx, call)
}
