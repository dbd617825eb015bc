package fakegithub

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Allow gives people write permission. Everyone else can only read.
func (r *Repo) Allow(logins ...string) {
	r.s.locked(func() {
		for _, login := range logins {
			r.writers[strings.ToLower(login)] = true
		}
	})
}

// Issues returns the issues and pull requests as they are now, oldest first.
func (r *Repo) Issues() (list []*Issue) {
	r.s.locked(func() {
		for _, i := range r.issues {
			snapshot := *i
			snapshot.Comments, snapshot.Reviews = slices.Clone(i.Comments), slices.Clone(i.Reviews)
			list = append(list, &snapshot)
		}
	})
	return list
}

// Issue returns an issue or pull request as it is now.
func (r *Repo) Issue(number int) *Issue { return r.Issues()[number-1] }

// Replies returns the agent's comments.
func (i *Issue) Replies() []Comment {
	return slices.DeleteFunc(slices.Clone(i.Comments), func(c Comment) bool {
		return c.Author != Login && c.Author != AppLogin
	})
}

// OpenIssue returns the new issue's number.
func (r *Repo) OpenIssue(by, title, body string) (number int) {
	r.s.act(func() { number = r.open(&Issue{Author: by, Title: title, Body: body}).Number })
	return number
}

// OpenPull proposes a branch of from, which is r or a fork of it, and returns the number.
func (r *Repo) OpenPull(by, title string, from *Repo, branch string) (number int) {
	r.s.act(func() { number = r.open(&Issue{Author: by, Title: title, Branch: branch, from: from}).Number })
	return number
}

// Comment speaks in the conversation, and returns the comment's id.
func (r *Repo) Comment(number int, by, body string) (id int64) {
	r.on(number, func(i *Issue) { id = i.comment(Comment{Author: by, Body: body}).ID })
	return id
}

// Edit rewrites a comment.
func (r *Repo) Edit(id int64, body string) {
	r.s.act(func() {
		issue, comment := r.findComment(id)
		issue.edit(comment, body)
	})
}

// Review submits a review, and returns the ids of its inline comments. Each needs Path, Line and Body.
func (r *Repo) Review(number int, by, state, body string, inline ...Comment) (ids []int64) {
	r.on(number, func(i *Issue) {
		i.review(Review{Author: by, State: state, Body: body}, inline)
		for _, c := range i.Comments[len(i.Comments)-len(inline):] {
			ids = append(ids, c.ID)
		}
	})
	return ids
}

// Reply speaks in the review thread that an inline comment began.
func (r *Repo) Reply(to int64, by, body string) {
	r.s.act(func() {
		issue, root := r.findComment(to)
		issue.reply(*root, by, body)
	})
}

// Assign gives an issue or pull request to someone, who cannot be an App.
func (r *Repo) Assign(number int, by, to string) {
	mustBeUser(to)
	r.on(number, func(i *Issue) { i.record("assigned", by, object{"assignee": user(to), "assigner": user(by)}) })
}

// RequestReview asks someone, who cannot be an App, for a review.
func (r *Repo) RequestReview(number int, by, of string) {
	mustBeUser(of)
	r.on(number, func(i *Issue) {
		i.record("review_requested", by, object{"requested_reviewer": user(of), "review_requester": user(by)})
	})
}

func mustBeUser(login string) {
	if user(login)["type"] != "User" {
		panic("fakegithub: " + login + " is an App, which cannot be assigned or asked for a review")
	}
}

// Merge merges a pull request into the default branch.
func (r *Repo) Merge(number int, by string) {
	r.on(number, func(i *Issue) {
		merged := i.Head
		if !r.contains(i.Head, DefaultBranch) {
			tree := r.git("merge-tree", "--write-tree", DefaultBranch, i.Head)
			merged = r.git("commit-tree", tree, "-p", DefaultBranch, "-p", i.Head, "-m", fmt.Sprint("Merge #", number))
		}
		r.git("update-ref", "refs/heads/"+DefaultBranch, merged)
		i.Merged = true
		i.shut(by)
	})
}

// Close closes an issue, or a pull request without merging it.
func (r *Repo) Close(number int, by string) { r.on(number, func(i *Issue) { i.shut(by) }) }

// Reopen undoes Close.
func (r *Repo) Reopen(number int, by string) {
	r.on(number, func(i *Issue) {
		i.Open, i.closed = true, time.Time{}
		i.record("reopened", by, object{})
	})
}

func (i *Issue) shut(by string) {
	i.Open, i.closed = false, now()
	i.record("closed", by, object{})
}

func (r *Repo) on(number int, fn func(*Issue)) { r.s.act(func() { fn(r.issues[number-1]) }) }

func (r *Repo) find(number int) *Issue {
	if number < 1 || number > len(r.issues) {
		return nil
	}
	return r.issues[number-1]
}

func (r *Repo) findComment(id int64) (*Issue, *Comment) {
	for _, i := range r.issues {
		if at := slices.IndexFunc(i.Comments, func(c Comment) bool { return c.ID == id }); at >= 0 {
			return i, &i.Comments[at]
		}
	}
	return nil, nil
}
