package gitlab

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	gitlab "gitlab.com/gitlab-org/api/client-go/v3"

	"superagent/internal/service"
	"superagent/internal/service/forgekit"
	"superagent/internal/store"
)

var (
	// handover matches GitLab's own note of one, which is always in English and its only record of who did it.
	handover = regexp.MustCompile(`^(assigned to|requested review from) (@[\w.-]+(?:(?:, and |, | and )@[\w.-]+)*)`)
	username = regexp.MustCompile(`@([\w.-]+)`)
	// rewrite matches its note of a change to an opening post. One that also ticks a box is noted only as that.
	rewrite = regexp.MustCompile(`^(<p[^>]*>)?(changed (the description|title from)|marked the (checklist item|task) )`)
	// verdicts are its notes of a review's outcome.
	verdicts    = map[string]string{"approved this merge request": "approved", "requested changes": "changes_requested"}
	shownUpload = regexp.MustCompile(`(?:!\[[^\]]*\]\(|<img\s[^>]*src=")[^)"\s]*/uploads/([\da-f]{32})/([^/)"\s]+)`)
)

func (c *client) Changed(ctx context.Context, repo string, since time.Time) (map[int]time.Time, error) {
	issues, issuesErr := all(ctx, "list issues",
		func(page gitlab.ListOptions, with option) ([]*gitlab.Issue, *gitlab.Response, error) {
			return c.api.Issues.ListProjectIssues(c.Path(repo),
				&gitlab.ListProjectIssuesOptions{ListOptions: page, UpdatedAfter: &since}, with)
		})
	merges, err := c.merges(ctx, repo, gitlab.ListProjectMergeRequestsOptions{UpdatedAfter: &since})
	changed := map[int]time.Time{}
	for _, issue := range issues {
		changed[issuesFrom+int(issue.IID)] = value(issue.UpdatedAt)
	}
	for _, merge := range merges {
		changed[int(merge.IID)] = value(merge.UpdatedAt)
	}
	switch { // a project may turn either off
	case forgekit.Status(issuesErr) == http.StatusForbidden:
		return changed, err
	case forgekit.Status(err) == http.StatusForbidden:
		return changed, issuesErr
	}
	return changed, cmp.Or(issuesErr, err)
}

func (c *client) Item(ctx context.Context, repo string, number int) (it forgekit.Item, err error) {
	t := c.thread(repo, number)
	read := t.mergeItem
	if t.isIssue {
		read = t.issueItem
	}
	// The opening post is read before the notes, which say who has changed it.
	if it, err = read(ctx); err != nil {
		return it, t.explain(forgekit.Failure("read "+t.String(), err))
	}
	discussions, err := t.discussions(ctx)
	if err == nil && t.isIssue { // no note may be from after the moment that it turned confidential
		_, err = read(ctx)
		err = forgekit.Failure("read "+t.String(), err)
	}
	if err != nil {
		return forgekit.Item{}, err
	}
	it.Posts, it.Handovers = append(it.Posts, t.withHunks(ctx, discussions)...), handovers(discussions)
	it.Posts[0].Author, err = c.answerable(ctx, repo, it.Posts[0].Author, discussions)
	return it, err
}

// answerable says whose words an opening post is. A reporter or an assignee may rewrite one, and GitLab
// leaves its author's name on it. Once someone who cannot push has done that, it bears both names,
// which are no account's, so it is an outsider's whatever a filter says of either.
func (c *client) answerable(
	ctx context.Context, repo, author string, discussions []*gitlab.Discussion,
) (string, error) {
	self, err := c.Self(ctx)
	if err != nil {
		return "", err
	}
	for _, d := range discussions {
		note := d.Notes[0]
		editor := note.Author.Username
		if !note.System || !rewrite.MatchString(note.Body) || editor == author || editor == self {
			continue
		}
		writes, err := c.CanWrite(ctx, repo, editor)
		if err != nil && !service.IsFinal(err) {
			return "", err
		}
		if !writes {
			return author + " and " + editor, nil
		}
	}
	return author, nil
}

// explain helps a model that has given an issue's own number.
func (t thread) explain(err error) error {
	if !t.isIssue && forgekit.Missing(err) {
		return forgekit.Refuse("%w; for issue #%d, give the number %d", err, t.iid, issuesFrom+t.iid)
	}
	return err
}

// ReadIssue says which of the two it read, in case a model meant the other.
func (c *client) ReadIssue(ctx context.Context, repo string, number int) (string, error) {
	text, err := c.Base.ReadIssue(ctx, repo, number)
	if err != nil || number > issuesFrom {
		return text, err
	}
	const which = "This is merge request !%d. For issue #%[1]d, give the number %d.\n"
	return forgekit.Clip(fmt.Sprintf(which, number, issuesFrom+number) + text), nil
}

func (t thread) issueItem(ctx context.Context) (forgekit.Item, error) {
	issue, _, err := t.api.Issues.GetIssue(t.project, t.iid, gitlab.WithContext(ctx))
	if err != nil {
		return forgekit.Item{}, err
	}
	if issue.Confidential {
		return forgekit.Item{}, forgekit.Refuse("%w", forgekit.ErrConfidential)
	}
	return forgekit.Item{Posts: []forgekit.Post{{
		Kind: "issue", Author: value(issue.Author).Username, State: issue.State, Title: issue.Title,
		Text: issue.Description, At: value(issue.CreatedAt), Updated: changedAt(issue.CreatedAt, issue.UpdatedAt),
		Heading: fmt.Sprintf("Issue #%d (to tools, number %d): %s", t.iid, issuesFrom+t.iid, issue.Title),
	}}}, nil
}

func (t thread) mergeItem(ctx context.Context) (it forgekit.Item, err error) {
	merge, err := t.merge(ctx)
	if err != nil {
		return it, err
	}
	it.Posts = []forgekit.Post{{
		Kind: "pull_request", Author: value(merge.Author).Username, State: merge.State, Title: merge.Title,
		Text: merge.Description, At: value(merge.CreatedAt), Updated: changedAt(merge.CreatedAt, merge.UpdatedAt),
		Heading: fmt.Sprintf("Merge request !%d: %s", t.iid, merge.Title),
	}}
	if merge.State == "merged" && merge.MergedAt != nil {
		it.Fate, it.FateAt = store.Merged, *merge.MergedAt
		return it, nil
	}
	// Only these tell of a reopening. They also date a merge that has no time of its own.
	changes, err := all(ctx, "list its changes of state",
		func(page gitlab.ListOptions, with option) ([]*gitlab.StateEvent, *gitlab.Response, error) {
			return t.api.ResourceStateEvents.ListMergeStateEvents(t.project, t.iid,
				&gitlab.ListStateEventsOptions{ListOptions: page}, with)
		})
	fate := map[string]string{"merged": store.Merged, "closed": store.Closed, "opened": store.Reopened}[merge.State]
	for _, change := range changes {
		state, at := string(change.State), value(change.CreatedAt)
		if (state == merge.State || state == "re"+merge.State) && at.After(it.FateAt) {
			it.Fate, it.FateAt = fate, at
		}
	}
	return it, err
}

// postsOf returns what people wrote. Each note of a thread counts as inline, so that it is answered there.
func postsOf(discussions []*gitlab.Discussion) (posts []forgekit.Post) {
	for _, d := range discussions {
		for i, note := range d.Notes {
			p := forgekit.Post{
				Kind: "comment", ID: note.ID, Author: note.Author.Username, Text: note.Body,
				At: value(note.CreatedAt), Updated: changedAt(note.CreatedAt, note.UpdatedAt),
			}
			switch {
			case note.System && verdicts[note.Body] == "":
				continue
			case note.System:
				p.Kind, p.State, p.Text = "review", verdicts[note.Body], ""
				p.Heading = "Review: " + strings.ReplaceAll(p.State, "_", " ")
			case i > 0:
				p.Kind, p.ReplyTo = "inline", d.Notes[0].ID
			case !d.IndividualNote:
				p.Kind = "inline"
			}
			if at := note.Position; at != nil && !note.System {
				p.Path, p.Line = cmp.Or(at.NewPath, at.OldPath), int(cmp.Or(at.NewLine, at.OldLine))
				p.Heading = forgekit.OnLine(p.Path, p.Line, "")
			}
			posts = append(posts, p)
		}
	}
	return posts
}

// withHunks is postsOf with the lines that each comment is on. A note has none, so they come from the diff,
// if that is still the one that it was made on. A diff that GitLab cannot make must not hold the comments back.
func (t thread) withHunks(ctx context.Context, discussions []*gitlab.Discussion) []forgekit.Post {
	posts, madeOn := postsOf(discussions), map[int64]string{}
	for _, d := range discussions {
		for _, note := range d.Notes {
			if at := value(note.Position); at.NewLine != 0 {
				madeOn[note.ID] = at.HeadSHA
			}
		}
	}
	if len(madeOn) == 0 {
		return posts
	}
	merge, files, _ := t.changes(ctx)
	for i, p := range posts {
		for _, file := range files {
			if file.Path == p.Path && madeOn[p.ID] == merge.DiffRefs.HeadSha {
				_, hunk := file.Locate(p.Line)
				posts[i].Heading = forgekit.OnLine(p.Path, p.Line, hunk)
			}
		}
	}
	return posts
}

func handovers(discussions []*gitlab.Discussion) (found []forgekit.Handover) {
	for _, d := range discussions {
		note := d.Notes[0]
		match := handover.FindStringSubmatch(note.Body)
		if !note.System || match == nil {
			continue
		}
		for _, to := range username.FindAllStringSubmatch(match[2], -1) {
			found = append(found, forgekit.Handover{
				ID: note.ID, By: note.Author.Username, To: to[1], At: value(note.CreatedAt),
				Review: match[1] != "assigned to",
			})
		}
	}
	return found
}

// Uploads asks only this project for the pictures that a post shows, wherever their addresses lead.
func (c *client) Uploads(_ context.Context, repo string, _ int, p forgekit.Post) (paths []string, _ error) {
	for _, shown := range shownUpload.FindAllStringSubmatch(forgekit.Visible(p.Text), -1) {
		if name, err := url.PathUnescape(shown[2]); err == nil && !strings.Contains(name, "/") && name != ".." {
			paths = append(paths, fmt.Sprintf("/api/v4/projects/%s/uploads/%s/%s",
				gitlab.PathEscape(c.Path(repo)), shown[1], url.PathEscape(name)))
		}
	}
	return paths, nil
}
