package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"superagent/internal/config"
	"superagent/internal/service/github"
)

func checkGitHub(ctx context.Context, cfg config.Server) []Finding {
	if !cfg.GitHub.Enabled() {
		return nil
	}
	var self string
	client, err := github.New(cfg.GitHub)
	if err == nil {
		self, err = client.Self(ctx)
	}
	if err != nil {
		return []Finding{
			outcome("GitHub", "", err, "Check github.token, or app_id and private_key, and github.api_url."),
		}
	}
	signedIn := "signed in as " + self
	if slug, isApp := strings.CutSuffix(self, "[bot]"); isApp {
		name := strings.TrimPrefix(cmp.Or(cfg.GitHub.Mention, slug), "@")
		signedIn += fmt.Sprintf(`; an App cannot be an assignee or reviewer, so people write "@%s review this"`, name)
	}
	findings := []Finding{outcome("GitHub", signedIn, nil, "")}
	for _, repo := range cfg.GitHub.Repos {
		findings = append(findings, checkRepo(ctx, client, cfg.GitHub, repo, self))
	}
	return findings
}

func checkRepo(ctx context.Context, client *github.Client, cfg config.GitHub, repo, self string) Finding {
	owner, _, _ := strings.Cut(repo, "/")
	ci, err := tryRepo(ctx, client, repo)
	if cfg.AppID != 0 {
		if err == nil && ci.NoCheckRuns {
			err = errors.New("the App may not read check runs")
		}
		return outcome(repo, "it can work there", err, "Install the App on this repository, with the permissions in "+
			"docs/guides/github.md. A private App must belong to "+owner+": transfer it in its Advanced settings.")
	}
	if err == nil {
		err = checkWrites(ctx, client, repo, self)
	}
	well := "it can work there"
	if ci.NoCheckRuns {
		well += "; it reads CI from Actions and statuses, as this token cannot read other CI's check runs"
	}
	return outcome(repo, well, err, "Give the token this repository, with the permissions in docs/guides/github.md. "+
		"A fine-grained token's resource owner must be "+owner+".")
}

// tryRepo reads what each permission guards. GitHub has no way to try a write without making one.
func tryRepo(ctx context.Context, client *github.Client, repo string) (github.CI, error) {
	api, owner, name := client.API(repo)
	found, _, err := api.Repositories.Get(ctx, owner, name)
	if err != nil {
		return github.CI{}, github.Failure("read it", err)
	}
	_, _, issues := api.Issues.ListByRepo(ctx, owner, name, nil)
	_, _, pulls := api.PullRequests.List(ctx, owner, name, nil)
	ci, err := client.CI(ctx, repo, found.GetDefaultBranch())
	return ci, errors.Join(github.Failure("read issues", issues), github.Failure("read pull requests", pulls), err)
}

func checkWrites(ctx context.Context, client *github.Client, repo, login string) error {
	writes, err := client.CanWrite(ctx, repo, login)
	if err == nil && !writes {
		return fmt.Errorf("%s has no write permission", login)
	}
	return err
}
