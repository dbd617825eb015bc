package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"superagent/internal/githubapp"
	"superagent/internal/machine"
	"superagent/internal/policy"
	"superagent/internal/store"
	"superagent/internal/work"
)

func (a *Activities) codingTools() []tool {
	tools := []tool{
		guarded(withService(onMachine[machine.CheckoutArgs](machine.CheckoutTool,
			"Move to a fresh worktree: of another repository, of a pull request, or with the owner's uncommitted changes."), a.checkout), notSubagent),
		onMachine[machine.Target](machine.DiffTool, "Show all that you have changed. The Router can attach it by its id."),
	}
	const (
		approved = " Only when asked to. The owner is shown the commits and approves, so do not ask first."
		merge    = "Put your commits on one of the owner's local branches, such as main, in their checkout. It never overwrites their work." + approved
	)
	if a.services.GitHub == nil {
		return append(tools,
			guarded(onMachine[machine.MergeAndPushArgs](machine.MergeTool, merge), mayMerge),
			guarded(onMachine[machine.PushToArgs](machine.PushTool, "Push your commits to the repository's remote."+approved), a.mayPush),
		)
	}
	return append(tools,
		guarded(onMachine[machine.MergeArgs](machine.MergeTool, merge), mayMerge),
		guarded(onMachine[machine.PushArgs](machine.PushTool, "Push your commits to your branch, or to the pull request whose author asked for them."), a.mayPush),
		guarded(service(work.OpenPullTool, "Open your one pull request from what you pushed, or rewrite its description.", a.openPull), mayPublish),
		service("read_github", "Read an issue or pull request.", a.readGitHub),
		guarded(service("review", "Post one review of someone's pull request. Only when asked to.", a.review), mayPublish),
		guarded(service("file_issue", "File an issue. Only when asked to.", a.fileIssue), mayPublish),
	)
}

func mayPublish(tx *store.Tx, task store.Task) error {
	if task.Speculative {
		return work.ErrSilent
	}
	return cmp.Or(notSubagent(tx, task), work.MayPush(tx, task.ID))
}

func mayMerge(tx *store.Tx, task store.Task) error {
	if task.Confined() {
		return errors.New("work that nobody asked for stays on its own branch")
	}
	return notSubagent(tx, task)
}

// mayPush also leaves word for the machine of whether a pull request can follow.
func (a *Activities) mayPush(tx *store.Tx, task store.Task) error {
	task.Git.V.NoForge = a.services.GitHub == nil
	tx.SaveTask(task)
	if pull, _ := tx.PullOf(task.ID); task.Git.V.PushBranch != "" && !pull.Open {
		return fmt.Errorf("%s has been merged or closed, so commits there would be lost; use checkout to start on your own branch", pull.URL)
	}
	return mayPublish(tx, task)
}

// repoFor returns the repository that a call names or implies, if the agent serves it.
func (a *Activities) repoFor(task store.Task, named string) (string, error) {
	served := a.cfg.GitHub.Repos
	if named = cmp.Or(named, task.Git.V.Repo, task.Pushed.V.Repo); named == "" && len(served) == 1 {
		named = served[0]
	}
	repo, found := a.cfg.GitHub.Serves(named)
	if !found {
		return "", fmt.Errorf("%q is not one of the GitHub repositories that I serve: %s", named, strings.Join(served, ", "))
	}
	if !work.Grants(task, repo) && (len(served) > 1 || len(task.Rule.V.Repos) > 0) {
		return "", fmt.Errorf("the rule %s does not grant %s", task.Rule.V.Name, repo)
	}
	return repo, nil
}

func pullThread(repo string, number int) store.Thread {
	return store.Thread{Source: store.GitHub, Place: repo, Ref: strconv.Itoa(number)}
}

// checkout decides what the machine fetches, and where the task may then push.
func (a *Activities) checkout(ctx context.Context, call store.Call, args machine.CheckoutArgs) (string, error) {
	task, err := a.taskOf(ctx, call)
	if err != nil {
		return "", err
	}
	git := machine.Git{Branch: task.Git.V.Branch, Pull: args.PullRequest, NoForge: a.services.GitHub == nil}
	var pull githubapp.Pull
	repo, err := a.repoFor(task, args.Repo)
	switch {
	case task.Confined() && args.Uncommitted:
		return "", errors.New("work that nobody asked for cannot start from the owner's uncommitted changes")
	case err != nil && (args.PullRequest != 0 || task.Confined()):
		return "", err
	case err != nil: // one of the machine's own folders
	default:
		git.Repo = repo
		if git.URL, err = a.services.GitHub.CloneURL(ctx, repo); err == nil && args.PullRequest != 0 {
			pull, err = a.services.GitHub.GetPull(ctx, repo, args.PullRequest)
		}
		if err != nil {
			return "", err
		}
	}
	author := policy.People(a.cfg.People).Identify(policy.Handle(store.GitHub, pull.Author))
	asked, fork := slices.Contains(task.People, author), !strings.EqualFold(pull.HeadRepo, repo)
	if args.PullRequest != 0 && fork && !asked {
		writes, err := a.services.GitHub.CanWrite(ctx, repo, pull.Author)
		if err != nil {
			return "", err
		}
		git.Stranger = !writes
	}
	if pull.Open && !task.Confined() && asked && (fork || !pull.FromDefault) {
		if git.PushBranch = pull.Branch; fork {
			git.PushURL = pull.HeadURL
		}
	}
	return "", a.change(ctx, func(tx *store.Tx) {
		task := tx.Task(task.ID)
		task.Git.V = git
		if tx.SaveTask(task); git.PushBranch != "" {
			work.Adopt(tx, task.ID, tx.EnsureThread(pullThread(repo, pull.Number)), pull.URL)
		}
	})
}

type pullArgs struct {
	Title        string `json:"title"`
	Background   string `json:"background" jsonschema:"The problem, for a reviewer who missed the conversation."`
	Change       string `json:"change" jsonschema:"What you changed, and why this way."`
	Verification string `json:"verification" jsonschema:"What you ran and saw, and what you did not check."`
	Template     string `json:"template,omitempty" jsonschema:"Whatever else the repository's template asks for, filled in."`
	Draft        bool   `json:"draft,omitempty"`
}

func (a *Activities) openPull(ctx context.Context, call store.Call, args pullArgs) (string, error) {
	task, err := a.taskOf(ctx, call)
	switch {
	case err != nil:
		return "", err
	case task.Git.V.PushBranch != "":
		return "", fmt.Errorf("you are adding to pull request %d; push, then report", task.Git.V.Pull)
	case task.Pushed.V.Commit == "":
		return "", errors.New("you have pushed nothing; commit, then push")
	}
	repo, err := a.repoFor(task, "")
	if err != nil {
		return "", err
	}
	requester, id := "", task.ID
	err = a.change(ctx, func(tx *store.Tx) {
		requester = a.credit(tx, task)
		if last, found := tx.PullOf(task.ID); found && !last.Open {
			id = call.ID // work asked for after a merge needs a pull request of its own
		}
	})
	if err != nil {
		return "", err
	}
	body := strings.TrimSpace(fmt.Sprintf("Requested by %s.\n\n## Background\n%s\n\n## Change\n%s\n\n## Verification\n%s\n\n%s",
		requester, args.Background, args.Change, args.Verification, args.Template))
	pull, err := a.services.GitHub.OpenPull(ctx, githubapp.NewPull{
		ID: id, Repo: repo, Branch: task.Git.V.Branch, Title: args.Title, Body: body, Draft: args.Draft,
	})
	if err != nil {
		return "", err
	}
	if !pull.Open {
		return "", fmt.Errorf("%s has been merged or closed, so it was not changed", pull.URL)
	}
	return pull.URL + " is open. Its reviews and failed checks will reach you.", a.change(ctx, func(tx *store.Tx) {
		work.Opened(tx, tx.Task(task.ID), pullThread(repo, pull.Number), pull.URL, args.Title+"\n\n"+body)
	})
}

// credit names a task's requester as GitHub knows them, or else as they call themselves.
func (a *Activities) credit(tx *store.Tx, task store.Task) string {
	for _, handle := range policy.People(a.cfg.People).Handles(task.Requester()) {
		if login, found := strings.CutPrefix(handle, store.GitHub+":"); found {
			return "@" + login
		}
	}
	for _, t := range tx.LastTriggers(task.Thread(), 100) {
		if t.Person == task.Requester() && t.Name != "" {
			return "`" + strings.ReplaceAll(t.Name, "`", "") + "`"
		}
	}
	return task.Requester()
}
