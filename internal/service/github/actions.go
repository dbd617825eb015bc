package github

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/go-github/v62/github"
)

// WorkflowCheck reads an Actions run as a whole.
func WorkflowCheck(run *github.WorkflowRun) Check {
	return Check{
		Commit: run.GetHeadSHA(), Name: run.GetName(), URL: run.GetHTMLURL(), Conclusion: run.GetConclusion(),
		Suite: suiteID(run.GetCheckSuiteID()), Reruns: max(run.GetRunAttempt()-1, 0),
	}
}

func (c *Client) workflowRuns(ctx context.Context, repo, commit string) ([]*github.WorkflowRun, error) {
	api, owner, name := c.API(repo)
	runs, err := All(func(page github.ListOptions) ([]*github.WorkflowRun, *github.Response, error) {
		options := &github.ListWorkflowRunsOptions{HeadSHA: commit, ListOptions: page}
		found, resp, err := api.Actions.ListRepositoryWorkflowRuns(ctx, owner, name, options)
		if err != nil {
			return nil, resp, err
		}
		return found.WorkflowRuns, resp, nil
	})
	return runs, Failure("read the workflow runs", err)
}

// actionsChecks opens each run that has not passed into its jobs, since one can fail long before the run ends.
func (c *Client) actionsChecks(
	ctx context.Context, repo string, runs []*github.WorkflowRun,
) (checks []Check, err error) {
	for _, run := range runs {
		if superseded(run, runs) {
			continue
		}
		whole := WorkflowCheck(run)
		if whole.Conclusion == "success" || whole.Conclusion == "skipped" {
			checks = append(checks, whole)
			continue
		}
		jobs, jobsErr := c.jobs(ctx, repo, run)
		checks, err = append(checks, jobs...), cmp.Or(err, jobsErr)
		// A run speaks for itself where no job does, as when its workflow file is invalid.
		if !slices.ContainsFunc(jobs, func(job Check) bool { return job.Conclusion == whole.Conclusion }) {
			checks = append(checks, whole)
		}
	}
	return checks, err
}

// superseded reports whether the same event started run's workflow again, as an edit of a pull request can.
func superseded(run *github.WorkflowRun, all []*github.WorkflowRun) bool {
	return slices.ContainsFunc(all, func(other *github.WorkflowRun) bool {
		return other.GetWorkflowID() == run.GetWorkflowID() && other.GetEvent() == run.GetEvent() &&
			other.GetHeadBranch() == run.GetHeadBranch() && other.GetID() > run.GetID()
	})
}

// jobs returns those of a run's latest attempt.
func (c *Client) jobs(ctx context.Context, repo string, run *github.WorkflowRun) (checks []Check, err error) {
	api, owner, name := c.API(repo)
	jobs, err := All(func(page github.ListOptions) ([]*github.WorkflowJob, *github.Response, error) {
		options := &github.ListWorkflowJobsOptions{ListOptions: page}
		found, resp, err := api.Actions.ListWorkflowJobs(ctx, owner, name, run.GetID(), options)
		if err != nil {
			return nil, resp, err
		}
		return found.Jobs, resp, nil
	})
	for _, job := range jobs {
		checks = append(checks, Check{
			Commit: run.GetHeadSHA(), Name: job.GetName(), URL: job.GetHTMLURL(), Conclusion: job.GetConclusion(),
			Suite: suiteID(run.GetCheckSuiteID()), Reruns: max(int(job.GetRunAttempt())-1, 0), job: job.GetID(),
		})
	}
	return checks, Failure("read the jobs of "+run.GetName(), err)
}
