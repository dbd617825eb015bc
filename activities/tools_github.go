package activities

import (
	"context"
	"fmt"

	"superagent/internal/githubapp"
	"superagent/internal/store"
)

// inRepo is the argument that names a repository.
type inRepo struct {
	Repo string `json:"repo,omitempty" jsonschema:"owner/name. Default: the one that you work on."`
}

func (a *Activities) repoOf(ctx context.Context, call store.Call, in inRepo) (string, error) {
	task, err := a.taskOf(ctx, call)
	if err != nil {
		return "", err
	}
	return a.repoFor(task, in.Repo)
}

type readGitHubArgs struct {
	Number int    `json:"number"`
	Part   string `json:"part" jsonschema:"conversation (with reviews), diff, or failures (failed checks and their logs)."`
	inRepo
}

func (a *Activities) readGitHub(ctx context.Context, call store.Call, args readGitHubArgs) (string, error) {
	repo, err := a.repoOf(ctx, call, args.inRepo)
	switch {
	case err != nil:
		return "", err
	case args.Part == "conversation":
		return a.services.GitHub.ReadIssue(ctx, repo, args.Number)
	case args.Part == "diff":
		return a.services.GitHub.ReadDiff(ctx, repo, args.Number)
	case args.Part == "failures":
		return a.services.GitHub.ReadFailures(ctx, repo, args.Number)
	}
	return "", fmt.Errorf("the part %q is not one of conversation, diff or failures", args.Part)
}

type reviewArgs struct {
	Number   int    `json:"number"`
	Summary  string `json:"summary"`
	Comments []struct {
		Path string `json:"path"`
		Line int    `json:"line" jsonschema:"A line of the new file that the diff shows."`
		Body string `json:"body"`
	} `json:"comments,omitempty"`
	inRepo
}

func (a *Activities) review(ctx context.Context, call store.Call, args reviewArgs) (string, error) {
	repo, err := a.repoOf(ctx, call, args.inRepo)
	if err != nil {
		return "", err
	}
	var comments []githubapp.Comment
	for _, c := range args.Comments {
		comments = append(comments, githubapp.Comment{Path: c.Path, Line: c.Line, Body: c.Body})
	}
	return a.services.GitHub.Review(ctx, call.ID, repo, args.Number, args.Summary, comments)
}

type issueArgs struct {
	Title string `json:"title"`
	Body  string `json:"body"`
	inRepo
}

func (a *Activities) fileIssue(ctx context.Context, call store.Call, args issueArgs) (string, error) {
	repo, err := a.repoOf(ctx, call, args.inRepo)
	if err != nil {
		return "", err
	}
	_, url, err := a.services.GitHub.FileIssue(ctx, call.ID, repo, args.Title, args.Body)
	return url, err
}
