package tools

import (
	"context"

	"superagent/internal/service"
	"superagent/internal/store"
)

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

func (k Kit) review(ctx context.Context, call store.Call, args reviewArgs) (string, error) {
	repo, err := k.repoOf(ctx, call, args.inRepo)
	if err != nil {
		return "", err
	}
	var comments []service.Comment
	for _, c := range args.Comments {
		comments = append(comments, service.Comment{Path: c.Path, Line: c.Line, Body: c.Body})
	}
	return repo.Review(ctx, call.ID, repo.name, args.Number, args.Summary, comments)
}
