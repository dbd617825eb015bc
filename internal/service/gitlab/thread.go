package gitlab

import (
	"context"
	"fmt"
	"slices"

	gitlab "gitlab.com/gitlab-org/api/client-go/v3"
)

// issuesFrom is added to an issue's number. GitLab has both an issue 7 and a merge request 7, and the core has one
// space for them. Merge requests keep their own, because git fetches them by it.
const issuesFrom = 1_000_000

// thread is an issue or a merge request. It hides that the API has two of everything.
type thread struct {
	api     *gitlab.Client
	project string
	iid     int64
	isIssue bool
}

func (c *client) thread(repo string, number int) thread {
	if number > issuesFrom {
		return thread{c.api, c.Path(repo), int64(number - issuesFrom), true}
	}
	return thread{c.api, c.Path(repo), int64(number), false}
}

func (t thread) String() string {
	if t.isIssue {
		return fmt.Sprintf("issue %s#%d", t.project, t.iid)
	}
	return fmt.Sprintf("merge request %s!%d", t.project, t.iid)
}

// discussions leaves out internal ones, which not everyone who reads the thread may see.
func (t thread) discussions(ctx context.Context) (open []*gitlab.Discussion, err error) {
	found, err := all(ctx, "read the comments on "+t.String(),
		func(page gitlab.ListOptions, with option) ([]*gitlab.Discussion, *gitlab.Response, error) {
			if t.isIssue {
				return t.api.Discussions.ListIssueDiscussions(t.project, t.iid,
					&gitlab.ListIssueDiscussionsOptions{ListOptions: page}, with)
			}
			return t.api.Discussions.ListMergeRequestDiscussions(t.project, t.iid,
				&gitlab.ListMergeRequestDiscussionsOptions{ListOptions: page}, with)
		})
	for _, d := range found {
		if len(d.Notes) > 0 && !slices.ContainsFunc(d.Notes, isInternal) {
			open = append(open, d)
		}
	}
	return open, err
}

func isInternal(n *gitlab.Note) bool {
	return n.Internal || n.Confidential //nolint:staticcheck // it is all that an older GitLab says
}

func (t thread) addNote(ctx context.Context, body string) (note *gitlab.Note, err error) {
	if with := gitlab.WithContext(ctx); t.isIssue {
		note, _, err = t.api.Notes.CreateIssueNote(t.project, t.iid, &gitlab.CreateIssueNoteOptions{Body: &body}, with)
	} else {
		note, _, err = t.api.Notes.CreateMergeRequestNote(t.project, t.iid,
			&gitlab.CreateMergeRequestNoteOptions{Body: &body}, with)
	}
	return note, err
}

func (t thread) addReply(ctx context.Context, discussion, body string) (note *gitlab.Note, err error) {
	if with := gitlab.WithContext(ctx); t.isIssue {
		note, _, err = t.api.Discussions.AddIssueDiscussionNote(t.project, t.iid, discussion,
			&gitlab.AddIssueDiscussionNoteOptions{Body: &body}, with)
	} else {
		note, _, err = t.api.Discussions.AddMergeRequestDiscussionNote(t.project, t.iid, discussion,
			&gitlab.AddMergeRequestDiscussionNoteOptions{Body: &body}, with)
	}
	return note, err
}

func (t thread) editNote(ctx context.Context, id int64, body string) (err error) {
	if with := gitlab.WithContext(ctx); t.isIssue {
		_, _, err = t.api.Notes.UpdateIssueNote(t.project, t.iid, id, &gitlab.UpdateIssueNoteOptions{Body: &body}, with)
	} else {
		_, _, err = t.api.Notes.UpdateMergeRequestNote(t.project, t.iid, id,
			&gitlab.UpdateMergeRequestNoteOptions{Body: &body}, with)
	}
	return err
}

// award puts an emoji on a note or, for the id zero, on the thread itself.
func (t thread) award(ctx context.Context, note int64, name string) (err error) {
	api, emoji, with := t.api.AwardEmoji, &gitlab.CreateAwardEmojiOptions{Name: name}, gitlab.WithContext(ctx)
	switch {
	case t.isIssue && note == 0:
		_, _, err = api.CreateIssueAwardEmoji(t.project, t.iid, emoji, with)
	case t.isIssue:
		_, _, err = api.CreateIssuesAwardEmojiOnNote(t.project, t.iid, note, emoji, with)
	case note == 0:
		_, _, err = api.CreateMergeRequestAwardEmoji(t.project, t.iid, emoji, with)
	default:
		_, _, err = api.CreateMergeRequestAwardEmojiOnNote(t.project, t.iid, note, emoji, with)
	}
	return err
}
