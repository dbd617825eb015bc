package githubapp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/google/go-github/v62/github"
)

// logTail is how much of a job's log is kept. The cause of a failure is near the end.
const logTail = 32 << 10

var (
	failedConclusions = []string{"failure", "timed_out", "action_required", "startup_failure"}
	// logNoise is each line's timestamp, and colours.
	logNoise = regexp.MustCompile(`(?m)^\d{4}-\d\d-\d\dT[\d:.]+Z |\x1b\[[\d;]*m`)
)

// CheckRuns lists the check runs of a commit. The filter is "latest", or "all" for those that were run again too.
func (c *Client) CheckRuns(ctx context.Context, repo, commit, filter string) ([]*github.CheckRun, error) {
	api, owner, name := c.API(repo)
	runs, err := All(func(page github.ListOptions) ([]*github.CheckRun, *github.Response, error) {
		found, resp, err := api.Checks.ListCheckRunsForRef(ctx, owner, name, commit, &github.ListCheckRunsOptions{Filter: &filter, ListOptions: page})
		if err != nil {
			return nil, resp, err
		}
		return found.CheckRuns, resp, nil
	})
	return runs, Failure("read the checks", err)
}

// Statuses lists the latest statuses of a commit.
func (c *Client) Statuses(ctx context.Context, repo, commit string) ([]*github.RepoStatus, error) {
	api, owner, name := c.API(repo)
	statuses, err := All(func(page github.ListOptions) ([]*github.RepoStatus, *github.Response, error) {
		found, resp, err := api.Repositories.GetCombinedStatus(ctx, owner, name, commit, &page)
		if err != nil {
			return nil, resp, err
		}
		return found.Statuses, resp, nil
	})
	return statuses, Failure("read the statuses", err)
}

// ReadFailures describes the failed checks and statuses of a pull request's head, with the end of each Actions log.
func (c *Client) ReadFailures(ctx context.Context, repo string, number int) (string, error) {
	pull, err := c.GetPull(ctx, repo, number)
	if err != nil {
		return "", err
	}
	runs, runsErr := c.CheckRuns(ctx, repo, pull.Head, "latest")
	statuses, err := c.Statuses(ctx, repo, pull.Head)
	if err := cmp.Or(runsErr, err); err != nil {
		return "", err
	}
	var out strings.Builder
	pending := 0
	for _, s := range statuses {
		switch s.GetState() {
		case "pending":
			pending++
		case "failure", "error":
			fmt.Fprintf(&out, "\nStatus %q: %s %s\n%s\n", s.GetContext(), s.GetState(), s.GetTargetURL(), Visible(s.GetDescription()))
		}
	}
	for _, run := range runs {
		if run.GetStatus() != "completed" {
			pending++
		}
		if !slices.Contains(failedConclusions, run.GetConclusion()) || out.Len() > maxRead {
			continue
		}
		output := run.GetOutput()
		fmt.Fprintf(&out, "\nCheck %q: %s %s\n%s\n", run.GetName(), run.GetConclusion(), run.GetHTMLURL(),
			strings.TrimSpace(Visible(output.GetTitle()+"\n"+output.GetSummary()+"\n"+output.GetText())))
		if run.GetApp().GetSlug() != "github-actions" {
			continue
		}
		// An Actions job has its check run's ID. Logs expire, and the rest is useful without them.
		if log, err := c.jobLog(ctx, repo, run.GetID()); err != nil {
			fmt.Fprintf(&out, "Its log could not be read: %v\n", err)
		} else {
			fmt.Fprintf(&out, "The end of its log:\n%s\n", log)
		}
	}
	if out.Len() == 0 {
		out.WriteString("None has failed.\n")
	}
	return clip(fmt.Sprintf("Commit %s has %d checks, %d of them unfinished.\n%s", pull.Head, len(runs)+len(statuses), pending, &out)), nil
}

func (c *Client) jobLog(ctx context.Context, repo string, job int64) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	api, owner, name := c.API(repo)
	address, _, err := api.Actions.GetWorkflowJobLogs(ctx, owner, name, job, 1)
	if err != nil {
		return "", err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return "", err
	}
	// The address is on another host, which must not see the token, and is itself a secret.
	resp, err := http.DefaultClient.Do(req)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return "", failed.Err
	} else if err != nil {
		return "", err
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusOK {
		return "", errors.New(resp.Status)
	}
	var end tail
	_, err = io.Copy(&end, resp.Body)
	return logNoise.ReplaceAllString(string(end), ""), err
}

// tail keeps the last logTail bytes written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-logTail):]
	return len(p), nil
}
