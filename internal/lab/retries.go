package lab

import (
	"context"
	"slices"
	"strings"

	"superagent/internal/testing/standin/fakegithub"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/view"
)

// The story of the retries: Ana asks for a fixed wait, Ben wants a backoff, and CI wants a changelog entry.
const (
	RetriesRequest = "fetch.sh in " + RepoName +
		" gives up at the first error. Make it try 3 times, a second apart, and open a pull request."
	RetriesReview = "A fixed wait will hammer the supplier when it is down. Use exponential backoff instead."
)

const (
	fetchHead = "#!/bin/sh\n# Downloads the supplier's price list.\n"
	download  = `curl -fsS "$PRICES_URL" -o prices.csv`
	fixedWait = fetchHead + "for try in 1 2 3; do\n  " + download + " && exit\n  sleep 1\ndone\nexit 1\n"
	changelog = "# Changelog\n\n- Add fetch.sh.\n"
)

// RetriesFiles is the repository before the story.
var RetriesFiles = fakegithub.Files{"fetch.sh": fetchHead + download + "\n", "CHANGELOG.md": changelog}

// RetriesCI judges a commit. It reads the files and runs none, since a real model may have written them.
func RetriesCI(repo *fakegithub.Repo, commit string) fakegithub.Job {
	if repo.File(commit, "CHANGELOG.md") == strings.TrimSpace(changelog) {
		return fakegithub.Job{
			Name: "changelog", Failed: true, Log: "error: fetch.sh changed, but CHANGELOG.md has no new entry\n",
		}
	}
	return fakegithub.Job{Name: "changelog", Log: "ok\n"}
}

// RetriesScript plays the model's part.
func RetriesScript(_ context.Context, r fakemodel.Request) fakemodel.Response {
	t := scripted.Read(r)
	if t.Has("job", "CHANGELOG.md has no new entry") {
		return scripted.Do(write("CHANGELOG.md", changelog+"- Retry fetch.sh with exponential backoff.\n",
			"Add the changelog entry")...)
	}
	answer := scripted.Colleague{Plan: planRetries, Tell: tellRetries}.Answer(t)
	if asked, found := t.Heard("trigger", RetriesRequest); found && t.IsRouter() {
		answer.Calls = []fakemodel.Call{scripted.Use("dispatch", scripted.Args{
			"triggers": []string{asked.ID}, "title": "Retry the price download",
			"brief": "Make fetch.sh retry, and open a pull request.",
		})}
	}
	return answer
}

func planRetries(_ scripted.Turn, trigger view.Line) []fakemodel.Call {
	switch {
	case strings.Contains(trigger.Text, RetriesRequest):
		return slices.Concat([]fakemodel.Call{scripted.Use("checkout", scripted.Args{"repo": RepoName})},
			write("fetch.sh", fixedWait, "Retry the download"), describe("It tries 3 times, a second apart."))
	case strings.Contains(trigger.Text, RetriesReview):
		backoff := strings.Replace(fixedWait, "sleep 1", "sleep $((1 << (try - 1)))", 1)
		return append(write("fetch.sh", backoff, "Back off exponentially"),
			describe("It tries 3 times, with exponential backoff.")...)
	case trigger.Event == "ci failed":
		return []fakemodel.Call{scripted.Use("read_github", scripted.Args{"number": 1, "part": "failures"})}
	}
	return nil
}

func write(path, content, message string) []fakemodel.Call {
	return []fakemodel.Call{
		scripted.Use("write_file", scripted.Args{"path": path, "content": content}),
		scripted.Run("sh -n fetch.sh && git -c commit.gpgsign=false commit -qam '" + message + "'"),
		scripted.Use("push", scripted.Args{}),
	}
}

func describe(change string) []fakemodel.Call {
	return []fakemodel.Call{scripted.Use("open_pull_request", scripted.Args{
		"title": "Retry the price download", "background": "fetch.sh gives up at the first error.", "change": change,
		"verification": "`sh -n` passes. I did not run it against the supplier.",
	})}
}

func tellRetries(t scripted.Turn, last view.Line) string {
	heard := func(words string) bool {
		return slices.ContainsFunc(t.All, func(line view.Line) bool { return strings.Contains(line.Text, words) })
	}
	switch url, _, _ := strings.Cut(last.Text, " "); {
	case last.Kind == "error" || last.Status == "failed":
		return "That went wrong: " + view.Clip(last.Text, 300)
	case heard("CI failed"):
		return "CI wanted a changelog entry, so I pushed one."
	case heard(RetriesReview):
		return "I switched to exponential backoff, as the review asks: it now waits 1, 2, then 4 seconds."
	default:
		return "fetch.sh now tries 3 times, a second apart: " + url
	}
}
