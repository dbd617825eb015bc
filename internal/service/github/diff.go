package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/google/go-github/v62/github"
)

const (
	noPatch = "[Left out: GitHub gives no patch for a file that is binary, empty or too large.]\n"
	noRoom  = "[Left out: it does not fit in 1 MB.]\n"
	// summaryRoom is kept for the lines that say what was left out.
	summaryRoom = 1000
)

// ReadDiff returns a pull request's unified diff. If that is too large, it begins with what was left out.
func (c *Client) ReadDiff(ctx context.Context, repo string, number int) (string, error) {
	t := c.thread(repo, number)
	diff, _, err := t.api.PullRequests.GetRaw(ctx, t.owner, t.name, number, github.RawOptions{Type: github.Diff})
	// GitHub answers 406 beyond 300 files or 20,000 lines, and 422 if the diff takes too long to make.
	code := status(err)
	if code == http.StatusNotAcceptable || code == http.StatusUnprocessableEntity || len(diff) > maxRead {
		diff, err = t.diffByFile(ctx)
	}
	return clip(diff), Failure(fmt.Sprintf("read the diff of %s#%d", repo, number), err)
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

// joinPatches names every file, and gives as many whole patches as fit. There are changed files in all.
func joinPatches(files []*github.CommitFile, changed int) string {
	room := maxRead - summaryRoom
	for _, file := range files {
		room -= len(fileHeader(file)) + len(noPatch)
	}
	var diff strings.Builder
	leftOut := 0
	for _, file := range files {
		diff.WriteString(fileHeader(file))
		switch patch := file.GetPatch(); {
		case patch == "" && file.GetStatus() == "renamed" && file.GetChanges() == 0:
		case patch == "":
			diff.WriteString(noPatch)
			leftOut++
		case len(patch) > room:
			diff.WriteString(noRoom)
			leftOut++
		default:
			diff.WriteString(patch + "\n")
			room -= len(patch)
		}
	}
	return diffSummary(len(files), leftOut, changed-len(files)) + diff.String()
}

func diffSummary(listed, leftOut, unlisted int) string {
	summary := fmt.Sprintf("This diff is too large to read in one piece, so its %d files were read one by one.", listed)
	if leftOut > 0 {
		summary += fmt.Sprintf(` Patches left out: %d, each marked "[Left out".`, leftOut)
	}
	if unlisted > 0 {
		summary += fmt.Sprintf(" Further files, which GitHub does not list: %d.", unlisted)
	}
	if leftOut > 0 || unlisted > 0 {
		summary += " To see those, check out the pull request and run git diff."
	}
	return summary + "\n\n"
}

func fileHeader(file *github.CommitFile) string {
	before := cmp.Or(file.GetPreviousFilename(), file.GetFilename())
	return fmt.Sprintf("diff --git %s %s\n%s, +%d -%d\n", quotePath("a/"+before), quotePath("b/"+file.GetFilename()),
		file.GetStatus(), file.GetAdditions(), file.GetDeletions())
}

// quotePath keeps an odd name on one line, as git does.
func quotePath(path string) string {
	if quoted := strconv.Quote(path); quoted != `"`+path+`"` {
		return quoted
	}
	return path
}
