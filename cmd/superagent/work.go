package main

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"superagent/internal/console/api"
	"superagent/internal/machine"
)

const (
	// jobPatience is how long a command waits for a machine, which does its job later if it must.
	jobPatience = time.Minute
	jobPoll     = 200 * time.Millisecond
)

// workCommands handle a task's work by hand, on whichever machine has it.
func workCommands() []*cobra.Command {
	output := func(job api.Job) string { return strings.TrimRight(job.Output, "\n") + "\n" }
	diff := remote("diff ID", "Print all that a task has changed",
		cobra.ExactArgs(1), func(in invocation) (api.Job, error) {
			job, err := in.client.DiffTask(in.ctx(), in.args[0])
			return in.outcome(job, err)
		}, output)

	var where api.Merge
	merge := remote("merge ID", "Put a task's commits on your branch",
		cobra.ExactArgs(1), func(in invocation) (api.Job, error) {
			job, err := in.client.MergeTask(in.ctx(), in.args[0], where)
			return in.outcome(job, err)
		}, output)
	merge.Flags().StringVar(&where.Into, "into", "", "the branch, if not the one that the task began from")
	merge.Flags().BoolVar(&where.AsEdits, "as-edits", false, "change your files, and commit nothing")

	var how api.Clean
	clean := remote("clean [ID]", "Clear away what one task that has ended, or every one, left behind",
		cobra.MaximumNArgs(1),
		func(in invocation) ([]api.Job, error) {
			if len(in.args) == 0 {
				return cleanAll(in, how)
			}
			job, err := in.outcome(in.client.CleanTask(in.ctx(), in.args[0], how))
			return []api.Job{job}, err
		}, describeLeftovers)
	clean.Flags().BoolVar(&how.Force, "force", false, "discard its uncommitted changes and unmerged commits too")
	return []*cobra.Command{diff, merge, clean}
}

// outcome waits for a job that was just ordered. One that does not succeed is an error.
func (in invocation) outcome(job api.Job, err error) (api.Job, error) {
	if err == nil {
		job, err = in.await(job, time.Now().Add(jobPatience))
	}
	switch {
	case err != nil:
		return job, err
	case job.Waiting != "":
		return job, fmt.Errorf("this waits for %s, and goes ahead by itself; `superagent show %s` then has its result",
			job.Waiting, job.ID)
	case job.Failed:
		return job, errors.New(spelledOut(job.Output))
	}
	return job, nil
}

func (in invocation) await(job api.Job, until time.Time) (_ api.Job, err error) {
	for err == nil && job.Waiting != "" && time.Now().Before(until) {
		time.Sleep(jobPoll)
		job, err = api.Get[api.Job](in.ctx(), in.client, "/jobs/"+url.PathEscape(job.ID), nil)
	}
	return job, err
}

func cleanAll(in invocation, how api.Clean) (jobs []api.Job, err error) {
	if how.Force {
		return nil, errors.New("--force discards work, so it takes one task's id")
	}
	for query := (url.Values{"status": {"ended"}, "limit": {fmt.Sprint(api.MaxLimit)}}); query.Get("before") != "0"; {
		page, err := api.Get[api.Tasks](in.ctx(), in.client, "/tasks", query)
		if err != nil {
			return nil, err
		}
		for _, task := range page.Tasks {
			job, err := in.client.CleanTask(in.ctx(), task.ID, how)
			if refusal, ok := errors.AsType[*api.Refusal](err); ok && refusal.Status == http.StatusBadRequest {
				continue // it has no folder, or has opened again
			}
			if err != nil {
				return nil, err
			}
			jobs = append(jobs, job)
		}
		query.Set("before", fmt.Sprint(page.Following()))
	}
	until := time.Now().Add(jobPatience)
	for i := range jobs {
		if jobs[i], err = in.await(jobs[i], until); err != nil {
			return nil, err
		}
	}
	return jobs, nil
}

func describeLeftovers(jobs []api.Job) string {
	jobs = slices.DeleteFunc(jobs, func(job api.Job) bool { return job.Outcome == machine.Cleared })
	if len(jobs) == 0 {
		return "Nothing is left behind.\n"
	}
	var text strings.Builder
	for _, job := range jobs {
		if job.Waiting != "" {
			job.Output = "It waits for " + job.Waiting + "."
		}
		text.WriteString(job.Task + "\n" + indented(job.Output))
	}
	return text.String() + "\nTo keep a task's commits: superagent tasks merge ID. To discard its work: " +
		"superagent tasks clean --force ID.\n"
}
