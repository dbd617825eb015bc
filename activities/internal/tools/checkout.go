package tools

import (
	"context"
	"errors"
	"slices"
	"strings"

	"superagent/internal/identity"
	"superagent/internal/machine"
	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/work"
)

// checkout decides what the machine fetches, and where the task may then push.
func (k Kit) checkout(ctx context.Context, call store.Call, args machine.CheckoutArgs) (string, error) {
	task, err := k.taskOf(ctx, call)
	if err != nil {
		return "", err
	}
	git := machine.Git{Branch: task.Git.V.Branch, Pull: args.PullRequest, NoForge: len(k.Forges) == 0}
	var pull service.Pull
	repo, err := k.repoFor(task, args.Repo)
	switch {
	case task.Confined() && args.Uncommitted:
		return "", errors.New("work that nobody asked for cannot start from the owner's uncommitted changes")
	case err != nil && (args.PullRequest != 0 || task.Confined()):
		return "", err
	case err != nil: // one of the machine's own folders
	default:
		git.Repo = repo.name
		if git.URL, err = repo.CloneURL(ctx, repo.name); err == nil && args.PullRequest != 0 {
			pull, err = repo.GetPull(ctx, repo.name, args.PullRequest)
		}
		if err != nil {
			return "", err
		}
	}
	var asked bool
	if args.PullRequest != 0 {
		if err := k.change(ctx, func(tx *store.Tx) { asked = k.authorAsked(tx, task, repo, pull) }); err != nil {
			return "", err
		}
	}
	fork := !strings.EqualFold(pull.HeadRepo, repo.name)
	if args.PullRequest != 0 && fork && !asked {
		writes, err := repo.CanWrite(ctx, repo.name, pull.Author)
		if err != nil {
			return "", err
		}
		git.Stranger = !writes
	}
	if pull.Open && !task.Confined() && asked && (fork || !pull.FromDefault) {
		git.PushBranch = pull.Branch
		if fork {
			git.PushURL = pull.HeadURL
		}
	}
	return "", k.change(ctx, func(tx *store.Tx) {
		task := tx.Tasks.Get(task.ID)
		task.Git.V = git
		tx.Tasks.Save(task)
		if git.PushBranch != "" {
			work.Adopt(tx, task.ID, tx.Threads.Ensure(repo.pullThread(pull.Number)), pull.URL)
		}
	})
}

// authorAsked reports whether a pull request's author directs a task, or is a private task of ours.
// That cannot answer its reviewers, so the team's may.
func (k Kit) authorAsked(tx *store.Tx, task store.Task, in repo, pull service.Pull) bool {
	author := identity.People(k.Config.People).Linked(tx).Identify(identity.Handle(in.Source(), pull.Author))
	at := in.pullThread(pull.Number)
	thread, _ := tx.Threads.At(at.Source, at.Place, at.Ref)
	return slices.Contains(task.People, author) || slices.ContainsFunc(tx.Pulls.In(thread.ID), func(p store.Pull) bool {
		opener := tx.Tasks.Get(p.Task)
		return opener.Audience != store.Team && opener.Git.V.Branch == pull.Branch
	})
}
