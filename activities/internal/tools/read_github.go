package tools

import (
	"context"
	"fmt"

	"superagent/internal/store"
)

type readForgeArgs struct {
	Number int    `json:"number"`
	Part   string `json:"part" jsonschema:"conversation (with reviews), diff, or failures (failed checks and their logs)."`
	inRepo
}

func (k Kit) readForge(ctx context.Context, call store.Call, args readForgeArgs) (string, error) {
	repo, err := k.repoOf(ctx, call, args.inRepo)
	switch {
	case err != nil:
		return "", err
	case args.Part == "conversation":
		return repo.ReadIssue(ctx, repo.name, args.Number)
	case args.Part == "diff":
		return repo.ReadDiff(ctx, repo.name, args.Number)
	case args.Part == "failures":
		return repo.ReadFailures(ctx, repo.name, args.Number)
	}
	return "", fmt.Errorf("the part %q is not one of conversation, diff or failures", args.Part)
}
