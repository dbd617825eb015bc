package gitlab

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	gitlab "gitlab.com/gitlab-org/api/client-go/v3"

	"superagent/internal/service"
	"superagent/internal/service/forgekit"
)

// changes returns a merge request with its files.
func (t thread) changes(ctx context.Context) (merge *gitlab.MergeRequest, files []forgekit.File, err error) {
	if merge, err = t.merge(ctx); err != nil {
		return nil, nil, err
	}
	diffs, err := all(ctx, "read the diff of "+t.String(),
		func(page gitlab.ListOptions, with option) ([]*gitlab.MergeRequestDiff, *gitlab.Response, error) {
			page.PerPage = diffPageSize
			return t.api.MergeRequests.ListMergeRequestDiffs(t.project, t.iid,
				&gitlab.ListMergeRequestDiffsOptions{ListOptions: page}, with)
		})
	for _, d := range diffs {
		file := forgekit.File{Path: d.NewPath, OldPath: d.OldPath, Status: "modified"}
		if strings.HasPrefix(d.Diff, "@@") { // or else it only says that the file is binary
			file.Patch = strings.TrimSuffix(d.Diff, "\n")
		}
		switch {
		case d.NewFile:
			file.Status = "added"
		case d.DeletedFile:
			file.Status = "removed"
		case d.RenamedFile && !d.TooLarge && !d.Collapsed:
			file.Status = "renamed"
		}
		files = append(files, file.Counted())
	}
	return merge, files, err
}

// errUnready is for a new merge request, whose diff GitLab makes in the background.
var errUnready = &service.Error{Err: errors.New("GitLab has not made the diff yet"), Settled: true}

// ReadDiff returns a merge request's diff. If that lacks anything, it begins with what was left out.
func (c *client) ReadDiff(ctx context.Context, repo string, number int) (string, error) {
	merge, files, err := c.thread(repo, number).changes(ctx)
	if err != nil {
		return "", err
	}
	if merge.DiffRefs.HeadSha == "" {
		return "", errUnready
	}
	// It is such as "1000+" when there are more files than GitLab keeps.
	count, more := strings.CutSuffix(merge.ChangesCount, "+")
	changed, _ := strconv.Atoi(count)
	diff := forgekit.JoinPatches("GitLab", files, changed)
	if more {
		return forgekit.Clip("GitLab lists only some of the files. For the rest, run git diff. " + diff), nil
	}
	if summary, patches, _ := strings.Cut(diff, "\n\n"); !strings.Contains(summary, "git diff") {
		diff = patches // nothing was left out
	}
	return forgekit.Clip(diff), nil
}

// Review posts each comment as a thread on its line, and then the body, each once for an id. GitLab's API could
// send them together only along with every other draft of the account's. It only comments: approval is for people.
func (c *client) Review(
	ctx context.Context, id, repo string, number int, body string, comments []service.Comment,
) (url string, err error) {
	if body, err = compose(id, body); err != nil {
		return "", err
	}
	t := c.thread(repo, number)
	merge, files, err := t.changes(ctx)
	if err != nil {
		return "", err
	}
	earlier, err := c.posted(ctx, t)
	if err != nil {
		return "", err
	}
	note := forgekit.ParseRef(earlier[forgekit.Marker(id)]).ID
	if note == 0 {
		threads, err := place(id, merge.DiffRefs, files, comments)
		if err != nil {
			return "", err
		}
		for i, thread := range threads {
			if earlier[forgekit.MarkerOf(*thread.Body)] != "" {
				continue
			}
			_, _, err := c.api.Discussions.CreateMergeRequestDiscussion(t.project, t.iid, thread,
				gitlab.WithContext(ctx))
			if err != nil {
				return "", forgekit.Failure(fmt.Sprintf("post comment %d, after those before it", i+1), err)
			}
		}
		posted, err := t.addNote(ctx, body)
		if err != nil {
			return "", forgekit.Failure("post the review's body, after its comments", err)
		}
		note = posted.ID
	}
	return fmt.Sprintf("%s#note_%d", merge.WebURL, note), nil
}

// place gives each comment its position, or refuses them all.
func place(
	id string, refs gitlab.MergeRequestDiffRefs, files []forgekit.File, comments []service.Comment,
) (threads []*gitlab.CreateMergeRequestDiscussionOptions, err error) {
	if refs.HeadSha == "" && len(comments) > 0 {
		return nil, errUnready
	}
	if err := forgekit.Misplaced(files, comments); err != nil {
		return nil, err
	}
	for i, comment := range comments {
		text, err := compose(fmt.Sprint(id, " comment ", i+1), comment.Body)
		if err != nil {
			return nil, forgekit.Failure(fmt.Sprintf("%s:%d", comment.Path, comment.Line), err)
		}
		file := files[slices.IndexFunc(files, func(f forgekit.File) bool { return f.Path == comment.Path })]
		position := &gitlab.PositionOptions{
			PositionType: new("text"), BaseSHA: &refs.BaseSha, StartSHA: &refs.StartSha, HeadSHA: &refs.HeadSha,
			OldPath: &file.OldPath, NewPath: &file.Path, NewLine: new(int64(comment.Line)),
		}
		if old, _ := file.Locate(comment.Line); old != 0 { // a line that has not changed needs both its numbers
			position.OldLine = new(int64(old))
		}
		threads = append(threads, &gitlab.CreateMergeRequestDiscussionOptions{Body: &text, Position: position})
	}
	return threads, nil
}
