package tools

import (
	"context"

	"superagent/internal/store"
)

type issueArgs struct {
	Title string `json:"title"`
	Body  string `json:"body"`
	inRepo
}

func (k Kit) fileIssue(ctx context.Context, call store.Call, args issueArgs) (string, error) {
	repo, err := k.repoOf(ctx, call, args.inRepo)
	if err != nil {
		return "", err
	}
	_, url, err := repo.FileIssue(ctx, call.ID, repo.name, args.Title, args.Body)
	return url, err
}
