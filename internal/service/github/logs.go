package github

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"superagent/internal/service"
)

// logTail is how much of a job's log is kept. The cause of a failure is near the end.
const logTail = 32 << 10

// logNoise is each line's timestamp, and colours.
var logNoise = regexp.MustCompile(`(?m)^\d{4}-\d\d-\d\dT[\d:.]+Z |\x1b\[[\d;]*m`)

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
	var failures strings.Builder
	unfinished := 0
	for _, check := range ci.Checks {
		if check.Conclusion == "" {
			unfinished++
		}
		if (check.Failed() || check.Conclusion == "action_required") && failures.Len() <= maxRead {
			failures.WriteString(c.describe(ctx, repo, check))
		}
	}
	if failures.Len() == 0 {
		failures.WriteString("None of those has failed.\n")
	}
	summary := fmt.Sprintf("Commit %s has %d checks, %d of them unfinished.\n", pull.Head, len(ci.Checks), unfinished)
	if err != nil {
		summary += fmt.Sprintf("Others may be missing: %v\n", err)
	}
	if ci.NoCheckRuns {
		summary += "Check runs from CI outside GitHub Actions are left out: the credentials cannot read them.\n"
	}
	return clip(summary + failures.String()), nil
}

func (c *Client) describe(ctx context.Context, repo string, check Check) string {
	text := fmt.Sprintf("\nCheck %q: %s %s\n%s\n", check.Name, check.Conclusion, check.URL, Visible(check.output))
	if check.job == 0 {
		return text
	}
	log, err := c.jobLog(ctx, repo, check.job)
	if err != nil { // logs expire, and the rest is useful without them
		return fmt.Sprintf("%sIts log could not be read: %v\n", text, err)
	}
	return fmt.Sprintf("%sThe end of its log:\n%s\n", text, log)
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
