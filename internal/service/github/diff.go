package github

import (
	"context"
	"fmt"
	"net/http"

	"github.com/google/go-github/v62/github"

	"superagent/internal/service/forgekit"
)

// ReadDiff returns a pull request's unified diff. If that is too large, it begins with what was left out.
func (c *Client) ReadDiff(ctx context.Context, repo string, number int) (string, error) {
	t := c.thread(repo, number)
	diff, _, err := t.api.PullRequests.GetRaw(ctx, t.owner, t.name, number, github.RawOptions{Type: github.Diff})
	// GitHub answers 406 beyond 300 files or 20,000 lines, and 422 if the diff takes too long to make.
	code := status(err)
	if code == http.StatusNotAcceptable || code == http.StatusUnprocessableEntity || len(diff) > forgekit.MaxRead {
		diff, err = t.diffByFile(ctx)
	}
	return forgekit.Clip(diff), Failure(fmt.Sprintf("read the diff of %s#%d", repo, number), err)
}

func (t thread) diffByFile(ctx context.Context) (string, error) {
	pull, _, err := t.api.PullRequests.Get(ctx, t.owner, t.name, t.number)
	if err != nil {
		return "", err
	}
	files, err := t.files(ctx)
	if err != nil {
		return "", err
	}
	return joinPatches(files, pull.GetChangedFiles()), nil
}

func joinPatches(listed []*github.CommitFile, changed int) string {
	return forgekit.JoinPatches("GitHub", filesOf(listed), changed)
}

func filesOf(listed []*github.CommitFile) (files []forgekit.File) {
	for _, f := range listed {
		files = append(files, forgekit.File{
			Path: f.GetFilename(), OldPath: f.GetPreviousFilename(), Status: f.GetStatus(), Patch: f.GetPatch(),
			Added: f.GetAdditions(), Removed: f.GetDeletions(),
		})
	}
	return files
}
