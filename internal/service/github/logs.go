package github

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"superagent/internal/service"
	"superagent/internal/service/forgekit"
)

// ReadFailures describes the failed checks of a pull request's head, with the end of each Actions log.
func (c *Client) ReadFailures(ctx context.Context, repo string, number int) (string, error) {
	pull, err := c.GetPull(ctx, repo, number)
	if err != nil {
		return "", err
	}
	ci, err := c.CI(ctx, repo, pull.Head)
	if err != nil && !service.IsFinal(err) {
		return "", err
	}
	var checks []forgekit.Check
	for _, check := range ci.Checks {
		told := forgekit.Check{
			Name: check.Name, URL: check.URL, Conclusion: check.Conclusion, Output: check.output,
			Failed: check.Failed() || check.Conclusion == "action_required",
		}
		if check.job != 0 {
			told.Log = func() (string, error) { return c.jobLog(ctx, repo, check.job) }
		}
		checks = append(checks, told)
	}
	caveats := ""
	if err != nil {
		caveats += fmt.Sprintf("Others may be missing: %v\n", err)
	}
	if ci.NoCheckRuns {
		caveats += "Check runs from CI outside GitHub Actions are left out: the credentials cannot read them.\n"
	}
	return forgekit.Failures(pull.Head, checks, caveats), nil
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
	var end forgekit.LogTail
	_, err = io.Copy(&end, resp.Body)
	return end.String(), err
}
