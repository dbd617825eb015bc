package gitlab

import (
	"context"
	"net/http"
	"strings"

	gitlab "gitlab.com/gitlab-org/api/client-go/v3"

	"superagent/internal/service"
	"superagent/internal/service/forgekit"
)

// draftPrefix on its title is what makes a merge request a draft.
const draftPrefix = "Draft: "

func (t thread) merge(ctx context.Context) (*gitlab.MergeRequest, error) {
	if t.isIssue {
		return nil, forgekit.Refuse("%s is not a merge request", t)
	}
	merge, _, err := t.api.MergeRequests.GetMergeRequest(t.project, t.iid, nil, gitlab.WithContext(ctx))
	return merge, forgekit.Failure("read "+t.String(), err)
}

func (c *client) merges(
	ctx context.Context, repo string, which gitlab.ListProjectMergeRequestsOptions,
) ([]*gitlab.BasicMergeRequest, error) {
	return all(ctx, "list merge requests",
		func(page gitlab.ListOptions, with option) ([]*gitlab.BasicMergeRequest, *gitlab.Response, error) {
			which.ListOptions = page
			return c.api.MergeRequests.ListProjectMergeRequests(c.Path(repo), &which, with)
		})
}

// pullFrom leaves out where its branch is.
func pullFrom(m gitlab.BasicMergeRequest) service.Pull {
	return service.Pull{
		Number: int(m.IID), URL: m.WebURL, Author: value(m.Author).Username, Head: m.SHA, Branch: m.SourceBranch,
		Open: m.State == "opened" || m.State == "locked", Merged: m.State == "merged", // it is locked while it merges
	}
}

// GetPull returns a merge request as it is now.
func (c *client) GetPull(ctx context.Context, repo string, number int) (service.Pull, error) {
	merge, err := c.thread(repo, number).merge(ctx)
	if err != nil {
		return service.Pull{}, err
	}
	pull := pullFrom(merge.BasicMergeRequest)
	from, _, err := c.api.Projects.GetProject(merge.SourceProjectID, nil, gitlab.WithContext(ctx))
	if forgekit.Missing(err) { // a fork that is deleted, or private
		return pull, nil
	} else if err != nil {
		return pull, forgekit.Failure("read a merge request's project", err)
	}
	pull.HeadRepo, pull.HeadURL = repo, c.GitURL(from.PathWithNamespace)
	if merge.SourceProjectID != merge.TargetProjectID {
		// Neither a fork's path nor its end will do: anyone can choose one that reads as repo does.
		pull.HeadRepo = from.PathWithNamespace + " (a fork)"
	}
	pull.FromDefault = pull.Branch == from.DefaultBranch
	return pull, nil
}

// OpenPull opens a merge request against the default branch, or updates the branch's open one.
func (c *client) OpenPull(ctx context.Context, p service.NewPull) (service.Pull, error) {
	number, err := c.openMerge(ctx, p)
	if forgekit.Status(err) == http.StatusConflict { // another attempt has just opened it
		number, err = c.openMerge(ctx, p)
	}
	if err != nil {
		return service.Pull{}, forgekit.Failure("open a merge request", err)
	}
	return c.GetPull(ctx, p.Repo, int(number))
}

func (c *client) openMerge(ctx context.Context, p service.NewPull) (iid int64, err error) {
	if p.Branch == "" {
		return 0, forgekit.Refuse("no branch was named")
	}
	body, err := compose(p.ID, p.Body)
	if err != nil {
		return 0, err
	}
	earlier, err := c.merges(ctx, p.Repo, gitlab.ListProjectMergeRequestsOptions{SourceBranch: &p.Branch})
	if err != nil {
		return 0, err
	}
	with := gitlab.WithContext(ctx)
	for _, m := range earlier {
		switch {
		case m.SourceProjectID != m.TargetProjectID: // a fork's branch of the same name
		case pullFrom(*m).Open:
			_, _, err = c.api.MergeRequests.UpdateMergeRequest(c.Path(p.Repo), m.IID,
				&gitlab.UpdateMergeRequestOptions{Title: titled(p.Title, m.Draft), Description: &body}, with)
			return m.IID, err
		case forgekit.MarkerOf(m.Description) == forgekit.Marker(p.ID):
			iid = m.IID
		}
	}
	if iid != 0 {
		return iid, nil
	}
	project, _, err := c.api.Projects.GetProject(c.Path(p.Repo), nil, with)
	if err != nil {
		return 0, err
	}
	merge, _, err := c.api.MergeRequests.CreateMergeRequest(project.ID, &gitlab.CreateMergeRequestOptions{
		Title: titled(p.Title, p.Draft), Description: &body, SourceBranch: &p.Branch,
		TargetBranch: &project.DefaultBranch, TargetProjectID: &project.ID, // not its upstream, if it is a fork
	}, with)
	return value(merge).IID, err
}

func titled(text string, draft bool) *string {
	if draft {
		text = draftPrefix + strings.TrimPrefix(text, draftPrefix)
	}
	return new(title(text))
}

// FileIssue opens an issue, once for each id.
func (c *client) FileIssue(ctx context.Context, id, repo, heading, body string) (number int, url string, err error) {
	if body, err = compose(id, body); err != nil {
		return 0, "", err
	}
	self, err := c.Self(ctx)
	if err != nil {
		return 0, "", err
	}
	own, err := all(ctx, "look for the issue",
		func(page gitlab.ListOptions, with option) ([]*gitlab.Issue, *gitlab.Response, error) {
			return c.api.Issues.ListProjectIssues(c.Path(repo),
				&gitlab.ListProjectIssuesOptions{ListOptions: page, AuthorUsername: &self}, with)
		})
	if err != nil {
		return 0, "", err
	}
	for _, issue := range own {
		if forgekit.MarkerOf(issue.Description) == forgekit.Marker(id) {
			return issuesFrom + int(issue.IID), issue.WebURL, nil
		}
	}
	issue, _, err := c.api.Issues.CreateIssue(c.Path(repo),
		&gitlab.CreateIssueOptions{Title: new(title(heading)), Description: &body}, gitlab.WithContext(ctx))
	if err != nil {
		return 0, "", forgekit.Failure("file an issue", err)
	}
	return issuesFrom + int(issue.IID), issue.WebURL, nil
}
