package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"superagent/internal/identity"
	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/work"
)

type pullArgs struct {
	Title        string `json:"title"`
	Background   string `json:"background" jsonschema:"The problem, for a reviewer who missed the conversation."`
	Change       string `json:"change" jsonschema:"What you changed, and why this way."`
	Verification string `json:"verification" jsonschema:"What you ran and saw, and what you did not check."`
	Template     string `json:"template,omitempty" jsonschema:"Whatever else the repository's template asks for, filled in."`
	Draft        bool   `json:"draft,omitempty"`
}

func (k Kit) openPull(ctx context.Context, call store.Call, args pullArgs) (string, error) {
	task, err := k.taskOf(ctx, call)
	switch {
	case err != nil:
		return "", err
	case task.Git.V.PushBranch != "":
		return "", fmt.Errorf("you are adding to pull request %d; push, then report", task.Git.V.Pull)
	case task.Pushed.V.Commit == "":
		return "", errors.New("you have pushed nothing; commit, then push")
	}
	repo, err := k.repoFor(task, "")
	if err != nil {
		return "", err
	}
	requester, id := "", task.ID
	err = k.change(ctx, func(tx *store.Tx) {
		requester = k.credit(tx, repo, task)
		if last, found := tx.Pulls.Of(task.ID); found && !last.Open {
			id = call.ID // work asked for after a merge needs a pull request of its own
		}
	})
	if err != nil {
		return "", err
	}
	body := strings.TrimSpace(
		fmt.Sprintf("Requested by %s.\n\n## Background\n%s\n\n## Change\n%s\n\n## Verification\n%s\n\n%s",
			requester, args.Background, args.Change, args.Verification, args.Template))
	pull, err := repo.OpenPull(ctx, service.NewPull{
		ID: id, Repo: repo.name, Branch: task.Git.V.Branch, Title: args.Title, Body: body, Draft: args.Draft,
	})
	if err != nil {
		return "", err
	}
	if !pull.Open {
		return "", fmt.Errorf("%s has been merged or closed, so it was not changed", pull.URL)
	}
	return pull.URL + " is open. Its reviews and failed checks will reach you.", k.change(ctx, func(tx *store.Tx) {
		work.Opened(tx, tx.Tasks.Get(task.ID), repo.pullThread(pull.Number), pull.URL, args.Title+"\n\n"+body)
	})
}

// credit names a task's requester as the forge knows them, or else as they call themselves.
func (k Kit) credit(tx *store.Tx, on repo, task store.Task) string {
	for _, handle := range identity.People(k.Config.People).Linked(tx).Handles(task.Requester()) {
		if login, found := strings.CutPrefix(handle, on.Source()+":"); found {
			return "@" + login
		}
	}
	for _, t := range tx.Triggers.Last(task.Thread(), 100) {
		if t.Person == task.Requester() && t.Name != "" {
			return "`" + strings.ReplaceAll(t.Name, "`", "") + "`"
		}
	}
	return task.Requester()
}
