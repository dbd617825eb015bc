package gitea

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"code.gitea.io/sdk/gitea"

	"superagent/internal/service"
	"superagent/internal/service/forgekit"
)

var jobPage = regexp.MustCompile(`^/[\w./-]+/actions/runs/\d+/jobs/\d+$`)

func failed(state gitea.StatusState) bool {
	return state == gitea.StatusFailure || state == gitea.StatusError
}

// Checks reads commit statuses, which is how Actions and every other CI report.
func (c *client) Checks(ctx context.Context, repo string, number int) (service.Pull, []forgekit.Check, error) {
	pull, err := c.GetPull(ctx, repo, number)
	if err != nil {
		return pull, nil, err
	}
	api, owner, name := c.api(ctx, repo)
	statuses, err := all("read the statuses", func(page gitea.ListOptions) ([]*gitea.Status, *gitea.Response, error) {
		return api.ListStatuses(owner, name, pull.Head, gitea.ListStatusesOption{ListOptions: page})
	})
	slices.SortFunc(statuses, func(a, b *gitea.Status) int { return cmp.Compare(b.ID, a.ID) })
	var checks []forgekit.Check
	for _, s := range statuses {
		if slices.ContainsFunc(checks, func(newer forgekit.Check) bool { return newer.Name == s.Context }) {
			continue
		}
		check := forgekit.Check{
			Attempt: fmt.Sprint(s.ID), Name: s.Context, URL: s.TargetURL, Output: s.Description,
			Failed: failed(s.State),
		}
		if s.State != gitea.StatusPending {
			check.Conclusion = string(s.State)
		}
		// Only Actions gives an address with no host.
		if jobPage.MatchString(s.TargetURL) {
			site, _ := url.Parse(c.URL)
			check.URL = site.Scheme + "://" + site.Host + s.TargetURL
			check.Log = func() (string, error) { return c.jobLog(ctx, repo, pull.Head, s.TargetURL) }
			// It calls a job that was cancelled, as by a newer run, a failure.
			if s.Description == "Has been cancelled" {
				check.Conclusion, check.Failed = "cancelled", false
			}
		}
		checks = append(checks, check)
	}
	return pull, checks, err
}

// jobLog falls back on the download that a public repository's page offers, since Gitea 1.25 lists jobs only
// to an owner, and older ones to nobody.
func (c *client) jobLog(ctx context.Context, repo, commit, page string) (string, error) {
	log, err := c.listedLog(ctx, repo, commit, page)
	if !service.IsFinal(err) {
		return log, err
	}
	_, job, _ := strings.Cut(page, "/actions/runs/")
	log, pageErr := c.Log(ctx, "/"+repo+"/actions/runs/"+job+"/logs")
	if pageErr != nil || strings.HasSuffix(strings.TrimSpace(log), "</html>") { // the form for signing in
		return "", err
	}
	return log, nil
}

// listedLog finds a job by its page, whose numbers are not the ids that the API takes.
func (c *client) listedLog(ctx context.Context, repo, commit, page string) (string, error) {
	api, owner, name := c.api(ctx, repo)
	runs, _, err := api.ListRepoActionRuns(owner, name, gitea.ListRepoActionRunsOptions{
		ListOptions: gitea.ListOptions{PageSize: pageSize}, HeadSHA: commit,
	})
	if err != nil {
		return "", forgekit.Failure("list the runs", err)
	}
	for _, run := range runs.WorkflowRuns {
		jobs, err := all("list jobs", func(p gitea.ListOptions) ([]*gitea.ActionWorkflowJob, *gitea.Response, error) {
			found, resp, err := api.ListRepoActionRunJobs(owner, name, run.ID,
				gitea.ListRepoActionJobsOptions{ListOptions: p})
			if err != nil {
				return nil, resp, err
			}
			return found.Jobs, resp, nil
		})
		if err != nil {
			return "", err
		}
		for _, job := range jobs {
			if strings.HasSuffix(job.HTMLURL, page) {
				return c.Log(ctx, fmt.Sprintf("/api/v1/repos/%s/actions/jobs/%d/logs", repo, job.ID))
			}
		}
	}
	return "", forgekit.Refuse("the API does not list its job")
}
