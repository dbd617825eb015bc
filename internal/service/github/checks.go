package github

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"

	"superagent/internal/service"
)

// refusalLife is how long to stop asking for check runs. Unlike a 304, a refusal costs rate limit.
const refusalLife = 10 * time.Minute

// Check is one word from CI on a commit: an Actions run or job, a check run or a status.
type Check struct {
	Commit, Name, URL string
	// Conclusion is empty until the check has finished.
	Conclusion string
	// Suite is shared by the checks of one run, and Reruns tells that run's attempts apart.
	Suite  string
	Reruns int

	output string
	// job is the Actions job that has its log, if any.
	job int64
}

// Failed reports whether the check found a fault.
func (c Check) Failed() bool {
	return slices.Contains([]string{"failure", "error", "timed_out", "startup_failure"}, c.Conclusion)
}

// RunCheck reads a check run.
func RunCheck(run *github.CheckRun) Check {
	output := run.GetOutput()
	check := Check{
		Commit: run.GetHeadSHA(), Name: run.GetName(), URL: run.GetHTMLURL(), Conclusion: run.GetConclusion(),
		Suite:  suiteID(run.GetCheckSuite().GetID()),
		output: strings.TrimSpace(output.GetTitle() + "\n" + output.GetSummary() + "\n" + output.GetText()),
	}
	if run.GetApp().GetSlug() == "github-actions" {
		check.job = run.GetID()
	}
	return check
}

// SuiteCheck reads a check suite as a whole.
func SuiteCheck(suite *github.CheckSuite) Check {
	return Check{
		Commit: suite.GetHeadSHA(), Name: suite.GetApp().GetName(), Conclusion: suite.GetConclusion(),
		Suite: suiteID(suite.GetID()),
	}
}

// StatusCheck reads a commit status. Each build, known by its address, is a suite.
func StatusCheck(commit string, status *github.RepoStatus) Check {
	check := Check{
		Commit: commit, Name: status.GetContext(), URL: status.GetTargetURL(), output: status.GetDescription(),
	}
	check.Suite = fmt.Sprintf("%x", sha256.Sum256([]byte(check.Name+" "+check.URL)))
	if status.GetState() != "pending" {
		check.Conclusion = status.GetState()
	}
	return check
}

func suiteID(id int64) string { return strconv.FormatInt(id, 10) }

// CI is the latest result of each check on a commit.
type CI struct {
	Checks []Check
	// NoCheckRuns is set if the credentials may not read check runs, as a fine-grained token
	// may not. Checks then holds only what Actions and statuses say.
	NoCheckRuns bool
}

// CI reads a commit's checks. With an error, it still returns those that it could read.
func (c *Client) CI(ctx context.Context, repo, commit string) (CI, error) {
	workflows, workflowsErr := c.workflowRuns(ctx, repo, commit)
	actions, jobsErr := c.actionsChecks(ctx, repo, workflows)
	runs, refused, runsErr := c.checkRuns(ctx, repo, commit)
	statuses, statusesErr := c.statuses(ctx, repo, commit)
	// Each Actions job is also a check run, with no output. One that has output is a report that a job made.
	runs = slices.DeleteFunc(runs, func(run Check) bool {
		return run.output == "" && slices.ContainsFunc(workflows, func(w *github.WorkflowRun) bool {
			return suiteID(w.GetCheckSuiteID()) == run.Suite
		})
	})
	ci := CI{Checks: slices.Concat(actions, runs, statuses), NoCheckRuns: refused}
	return ci, cmp.Or(workflowsErr, jobsErr, runsErr, statusesErr)
}

func (c *Client) checkRuns(ctx context.Context, repo, commit string) (checks []Check, refused bool, err error) {
	if at, known := c.checksRefused.Get(repo); known && time.Since(at) < refusalLife {
		return nil, true, nil
	}
	api, owner, name := c.API(repo)
	runs, err := All(func(page github.ListOptions) ([]*github.CheckRun, *github.Response, error) {
		options := &github.ListCheckRunsOptions{Filter: new("all"), ListOptions: page}
		found, resp, err := api.Checks.ListCheckRunsForRef(ctx, owner, name, commit, options)
		if err != nil {
			return nil, resp, err
		}
		return found.CheckRuns, resp, nil
	})
	if status(err) == http.StatusForbidden && service.IsFinal(err) { // a rate limit is a 403 too
		c.checksRefused.Add(repo, time.Now())
		return nil, true, nil
	}
	return latestRuns(runs), false, Failure("read the check runs", err)
}

// latestRuns keeps the last run of each check, and counts those before it.
func latestRuns(runs []*github.CheckRun) (checks []Check) {
	slices.SortFunc(runs, func(a, b *github.CheckRun) int { return cmp.Compare(a.GetID(), b.GetID()) })
	for _, run := range runs {
		check := RunCheck(run)
		i := slices.IndexFunc(checks, func(old Check) bool {
			return old.Suite == check.Suite && old.Name == check.Name
		})
		if i < 0 {
			checks = append(checks, check)
			continue
		}
		check.Reruns = checks[i].Reruns + 1
		checks[i] = check
	}
	return checks
}

func (c *Client) statuses(ctx context.Context, repo, commit string) (checks []Check, err error) {
	api, owner, name := c.API(repo)
	statuses, err := All(func(page github.ListOptions) ([]*github.RepoStatus, *github.Response, error) {
		found, resp, err := api.Repositories.GetCombinedStatus(ctx, owner, name, commit, &page)
		if err != nil {
			return nil, resp, err
		}
		return found.Statuses, resp, nil
	})
	for _, status := range statuses {
		checks = append(checks, StatusCheck(commit, status))
	}
	return checks, Failure("read the statuses", err)
}
