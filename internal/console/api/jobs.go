package api

import (
	"context"
	"net/http"
	"net/url"
)

// Job is something that a task's machine was told to do by hand. It answers GET /jobs/{id}.
type Job struct {
	ID   string `json:"id"`
	Task string `json:"task"`
	// Waiting says what it waits for, until it has ended. Outcome is set from then on.
	Waiting string `json:"waiting,omitempty"`
	Outcome string `json:"outcome,omitempty"`
	Failed  bool   `json:"failed,omitempty"`
	Output  string `json:"output,omitempty"`
}

// Merge is the body of POST /tasks/{id}/merge.
type Merge struct {
	Into    string `json:"into,omitempty"`
	AsEdits bool   `json:"as_edits,omitempty"`
}

// Clean is the body of POST /tasks/{id}/clean.
type Clean struct {
	Force bool `json:"force,omitempty"`
}

// DiffTask has a task's machine show all that the task changed.
func (c *Client) DiffTask(ctx context.Context, id string) (Job, error) {
	return call[Job](ctx, c, http.MethodPost, "/tasks/"+url.PathEscape(id)+"/diff", nil)
}

// MergeTask has it put the task's commits in its owner's checkout.
func (c *Client) MergeTask(ctx context.Context, id string, m Merge) (Job, error) {
	return call[Job](ctx, c, http.MethodPost, "/tasks/"+url.PathEscape(id)+"/merge", m)
}

// CleanTask has it clear away what a task that has ended left behind.
func (c *Client) CleanTask(ctx context.Context, id string, how Clean) (Job, error) {
	return call[Job](ctx, c, http.MethodPost, "/tasks/"+url.PathEscape(id)+"/clean", how)
}
