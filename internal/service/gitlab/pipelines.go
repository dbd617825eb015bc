package gitlab

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	gitlab "gitlab.com/gitlab-org/api/client-go/v3"

	"superagent/internal/service"
	"superagent/internal/service/forgekit"
)

// maxDepth is how far GitLab lets child pipelines nest.
const maxDepth = 2

// Checks reads the pipeline of a merge request's head, which for a fork's may be in the fork.
func (c *client) Checks(ctx context.Context, repo string, number int) (service.Pull, []forgekit.Check, error) {
	merge, err := c.thread(repo, number).merge(ctx)
	if err != nil {
		return service.Pull{}, nil, err
	}
	pull, p := pullFrom(merge.BasicMergeRequest), merge.HeadPipeline
	if current, err := c.tests(ctx, p, pull.Head); !current {
		return pull, nil, err
	}
	checks, err := c.jobs(ctx, p.ProjectID, p.ID, 0)
	outside, outsideErr := c.statuses(ctx, p, checks)
	checks, err = append(checks, outside...), cmp.Or(err, outsideErr)
	// A pipeline speaks for itself where no job does, as when its file is invalid.
	explained := slices.ContainsFunc(checks, func(c forgekit.Check) bool { return c.Failed })
	if p.Status == "failed" && !explained && (err == nil || service.IsFinal(err)) {
		whole := check(0, "pipeline", p.Status, p.WebURL, p.YamlErrors, false)
		whole.Attempt = fmt.Sprint("pipeline-", p.ID)
		checks = append(checks, whole)
	}
	return pull, checks, err
}

// tests reports whether a pipeline is that of a commit. After a push, the last one stays until the next begins.
func (c *client) tests(ctx context.Context, p *gitlab.Pipeline, commit string) (bool, error) {
	if p == nil || p.SHA == commit || !strings.HasPrefix(p.Ref, "refs/merge-requests/") {
		return p != nil && p.SHA == commit, nil
	}
	// One for merged results runs on a merge of the commit with the target branch.
	tested, _, err := c.api.Commits.GetCommit(p.ProjectID, p.SHA, nil, gitlab.WithContext(ctx))
	return slices.Contains(value(tested).ParentIDs, commit), forgekit.Failure("read a pipeline's commit", err)
}

func check(id int64, name, status, url, output string, mayFail bool) forgekit.Check {
	c := forgekit.Check{
		Attempt: fmt.Sprint(id), Name: name, URL: url, Output: output, Failed: status == "failed" && !mayFail,
	}
	if slices.Contains([]string{"success", "failed", "canceled", "skipped", "manual"}, status) {
		c.Conclusion = status
	}
	return c
}

// jobs returns the latest attempt of each job of a pipeline and of its children. It does not go on to
// another project's pipeline, whose logs this one's readers may have no right to.
func (c *client) jobs(ctx context.Context, project, pipeline int64, depth int) (checks []forgekit.Check, err error) {
	jobs, err := all(ctx, "list jobs",
		func(page gitlab.ListOptions, with option) ([]*gitlab.Job, *gitlab.Response, error) {
			return c.api.Jobs.ListPipelineJobs(project, pipeline, &gitlab.ListJobsOptions{ListOptions: page}, with)
		})
	for _, job := range jobs {
		found := check(job.ID, job.Name, job.Status, job.WebURL, job.FailureReason, job.AllowFailure)
		found.Log = func() (string, error) {
			return c.Log(ctx, fmt.Sprintf("/api/v4/projects/%d/jobs/%d/trace", project, job.ID))
		}
		checks = append(checks, found)
	}
	triggers, triggersErr := all(ctx, "list trigger jobs",
		func(page gitlab.ListOptions, with option) ([]*gitlab.Bridge, *gitlab.Response, error) {
			//nolint:staticcheck // its successor needs GitLab 19.2
			return c.api.Jobs.ListPipelineBridges(project, pipeline, &gitlab.ListJobsOptions{ListOptions: page}, with)
		})
	for _, job := range triggers {
		checks = append(checks, check(job.ID, job.Name, job.Status, job.WebURL, job.FailureReason, job.AllowFailure))
		if child := value(job.DownstreamPipeline); child.ProjectID == project && depth < maxDepth && !job.AllowFailure {
			more, childErr := c.jobs(ctx, project, child.ID, depth+1)
			checks, err = append(checks, more...), cmp.Or(err, childErr)
		}
	}
	return checks, cmp.Or(err, triggersErr)
}

// statuses returns what CI outside GitLab has added to a pipeline. The list has the jobs in it too.
func (c *client) statuses(
	ctx context.Context, p *gitlab.Pipeline, jobs []forgekit.Check,
) (checks []forgekit.Check, err error) {
	statuses, err := all(ctx, "list statuses",
		func(page gitlab.ListOptions, with option) ([]*gitlab.CommitStatus, *gitlab.Response, error) {
			return c.api.Commits.GetCommitStatuses(p.ProjectID, p.SHA,
				&gitlab.GetCommitStatusesOptions{ListOptions: page, PipelineID: &p.ID}, with)
		})
	for _, s := range statuses {
		found := check(s.ID, s.Name, s.Status, s.TargetURL, s.Description, s.AllowFailure)
		if !slices.ContainsFunc(jobs, func(job forgekit.Check) bool { return job.Attempt == found.Attempt }) {
			checks = append(checks, found)
		}
	}
	return checks, err
}
