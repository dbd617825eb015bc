package github

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"

	"superagent/internal/service/forgekit"
)

// post is something that someone wrote on an issue or pull request.
type post struct {
	number int
	// key names it within its issue, ref to the sender, and path to the API.
	key, ref, path string
	author         *github.User
	// heading is the context that goes before its body.
	heading, body    string
	created, updated time.Time
}

// item is an issue or pull request, with its opening post.
type item struct {
	post
	isPull, open, merged bool
	closed               time.Time
}

func issueOf(i *github.Issue) item {
	it := item{isPull: i != nil && i.IsPullRequest(), open: i.GetState() != "closed", closed: i.GetClosedAt().Time}
	it.merged = !i.GetPullRequestLinks().GetMergedAt().IsZero()
	it.post = opening(it.isPull, i.GetNumber(), i.GetUser(), i.GetTitle(), i.GetBody())
	it.created, it.updated = i.GetCreatedAt().Time, i.GetUpdatedAt().Time
	return it
}

func pullOf(p *github.PullRequest) item {
	it := item{
		isPull: true, open: p.GetState() != "closed",
		merged: p.GetMerged() || !p.GetMergedAt().IsZero(), closed: p.GetClosedAt().Time,
	}
	it.post = opening(true, p.GetNumber(), p.GetUser(), p.GetTitle(), p.GetBody())
	it.created, it.updated = p.GetCreatedAt().Time, p.GetUpdatedAt().Time
	return it
}

func opening(isPull bool, number int, author *github.User, title, body string) post {
	kind := "Issue"
	if isPull {
		kind = "Pull request"
	}
	return post{
		number: number, ref: "issue", path: fmt.Sprint("issues/", number), author: author,
		heading: fmt.Sprintf("%s #%d: %s", kind, number, title), body: body,
	}
}

func commentOf(number int, c *github.IssueComment) post {
	return post{
		number: number, key: "/comment/" + id(c.GetID()),
		ref: "comment/" + id(c.GetID()), author: c.GetUser(), body: c.GetBody(),
		created: c.GetCreatedAt().Time, updated: c.GetUpdatedAt().Time, path: "issues/comments/" + id(c.GetID()),
	}
}

func reviewOf(number int, r *github.PullRequestReview) post {
	return post{
		number: number, key: "/review/" + id(r.GetID()),
		author: r.GetUser(), body: r.GetBody(), created: r.GetSubmittedAt().Time,
		heading: "Review: " + strings.ReplaceAll(strings.ToLower(r.GetState()), "_", " "),
		path:    fmt.Sprintf("pulls/%d/reviews/%d", number, r.GetID()),
	}
}

func inlineOf(number int, c *github.PullRequestComment) post {
	p := post{
		number: number, key: "/inline/" + id(c.GetID()),
		ref: "inline/" + id(c.GetID()), author: c.GetUser(), body: c.GetBody(),
		created: c.GetCreatedAt().Time, updated: c.GetUpdatedAt().Time, path: "pulls/comments/" + id(c.GetID()),
		heading: forgekit.OnLine(c.GetPath(), cmp.Or(c.GetLine(), c.GetOriginalLine()), c.GetDiffHunk()),
	}
	if c.GetInReplyTo() != 0 {
		p.ref += "/" + id(c.GetInReplyTo())
	}
	return p
}

func (p post) text() string { return strings.TrimSpace(p.heading + "\n\n" + forgekit.Visible(p.body)) }
