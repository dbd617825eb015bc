package fakegithub

import (
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// The states of a review.
const (
	Commented        = "commented"
	Approved         = "approved"
	ChangesRequested = "changes_requested"
)

// Issue is an issue or a pull request.
type Issue struct {
	Number              int
	Author, Title, Body string
	// Branch and its latest commit, Head, are set for a pull request.
	Branch, Head        string
	Open, Merged, Draft bool
	// Seen is set once the agent has reacted to it.
	Seen bool
	// Comments holds those in the conversation and those on lines, oldest first.
	Comments []Comment
	Reviews  []Review

	repo, from               *Repo
	base                     string
	created, updated, closed time.Time
	events                   []object
}

// Comment is a remark in the conversation or, with Path and Line, on the diff.
type Comment struct {
	ID           int64
	Author, Body string
	Path         string
	Line         int
	// ReplyTo is the top comment of its review thread.
	ReplyTo int64
	Seen    bool

	review           int64
	hunk             string
	created, updated time.Time
}

// Review is a submitted review.
type Review struct {
	ID                  int64
	Author, State, Body string

	url string
	at  time.Time
}

// IsPull reports whether it is a pull request.
func (i *Issue) IsPull() bool { return i.Branch != "" }

// URL is the address of its page.
func (i *Issue) URL() string {
	if i.IsPull() {
		return fmt.Sprintf("%s/pull/%d", i.repo.url(), i.Number)
	}
	return fmt.Sprintf("%s/issues/%d", i.repo.url(), i.Number)
}

func (c Comment) isInline() bool { return c.Path != "" }

func (r *Repo) open(i *Issue) *Issue {
	i.repo, i.Number, i.Open, i.created = r, len(r.issues)+1, true, now()
	r.issues = append(r.issues, i)
	if i.IsPull() {
		i.follow()
	}
	i.announce("opened", i.Author, object{})
	return i
}

// follow brings a pull request up to its branch.
func (i *Issue) follow() {
	ref := fmt.Sprintf("refs/pull/%d/head", i.Number)
	i.repo.git("fetch", "--quiet", i.from.dir, "+refs/heads/"+i.Branch+":"+ref)
	i.Head, i.base = i.repo.git("rev-parse", ref), i.repo.git("merge-base", DefaultBranch, ref)
}

// announce tells of a change to the issue itself.
func (i *Issue) announce(action, by string, payload object) {
	i.updated = now()
	if i.IsPull() {
		i.tell("pull_request", action, by, payload)
	} else {
		i.tell("issues", action, by, payload)
	}
}

func (i *Issue) tell(event, action, by string, payload object) {
	payload["action"] = action
	if strings.HasPrefix(event, "pull_request") {
		payload["pull_request"] = i.pullJSON()
	} else {
		payload["issue"] = i.json()
	}
	i.repo.tell(event, by, payload)
}

// record announces a change that the issue's timeline keeps.
func (i *Issue) record(action, by string, details object) {
	entry := object{"id": i.repo.s.nextID(), "event": action, "actor": user(by), "created_at": now()}
	maps.Copy(entry, details)
	i.events = append(i.events, entry)
	i.announce(action, by, details)
}

func (i *Issue) comment(c Comment) Comment {
	c.ID, c.created, c.updated = i.repo.s.nextID(), now(), now()
	i.Comments = append(i.Comments, c)
	i.tellOf(c, "created")
	return c
}

func (i *Issue) edit(c *Comment, body string) {
	c.Body, c.updated = body, now()
	i.tellOf(*c, "edited")
}

func (i *Issue) tellOf(c Comment, action string) {
	event := "issue_comment"
	i.updated = now()
	if c.isInline() {
		event = "pull_request_review_comment"
	}
	i.tell(event, action, c.Author, object{"comment": c.json()})
}

// review tells of each inline comment before the review itself, which is the harder order.
func (i *Issue) review(r Review, comments []Comment) Review {
	r.ID, r.at = i.repo.s.nextID(), now()
	r.url = fmt.Sprintf("%s#pullrequestreview-%d", i.URL(), r.ID)
	i.Reviews, i.updated = append(i.Reviews, r), r.at
	for _, c := range comments {
		c.Author, c.review = r.Author, r.ID
		if c.hunk == "" {
			c.hunk = i.hunk(c)
		}
		i.comment(c)
	}
	i.tell("pull_request_review", "submitted", r.Author, object{"review": r.json(strings.ToLower)})
	return r
}

// reply answers in a review thread, for which GitHub makes a review with no body.
func (i *Issue) reply(root Comment, by, body string) Comment {
	i.review(Review{Author: by, State: Commented}, []Comment{
		{Body: body, Path: root.Path, Line: root.Line, ReplyTo: root.ID, hunk: root.hunk},
	})
	return i.Comments[len(i.Comments)-1]
}

func (i *Issue) diff(options ...string) string {
	return i.repo.git(append([]string{"diff", i.base, i.Head}, options...)...)
}

func (i *Issue) patch(path string) string {
	diff := i.diff("--", path)
	if _, hunks, found := strings.Cut(diff, "\n@@"); found {
		return "@@" + hunks
	}
	return ""
}

var hunkStart = regexp.MustCompile(`^@@ -\S+ \+(\d+)`)

// hunk returns the diff down to the line that c is on, or nothing if the diff does not show it.
func (i *Issue) hunk(c Comment) (hunk string) {
	next := 0
	for line := range strings.Lines(i.patch(c.Path)) {
		if start := hunkStart.FindStringSubmatch(line); start != nil {
			hunk, next = line, must(strconv.Atoi(start[1]))
		} else if hunk += line; line[0] == ' ' || line[0] == '+' {
			next++
			if next-1 == c.Line {
				return strings.TrimSuffix(hunk, "\n")
			}
		}
	}
	return ""
}
