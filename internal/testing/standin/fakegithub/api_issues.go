package fakegithub

import (
	"slices"
	"strings"
)

// text is what a request to write something holds.
type text struct {
	Title, Body string
}

func listIssues(c *call) answer {
	issues := slices.Clone(c.repo.issues)
	if c.query("sort") == "updated" {
		slices.SortStableFunc(issues, func(a, b *Issue) int { return a.updated.Compare(b.updated) })
	}
	if c.query("direction") != "asc" {
		slices.Reverse(issues)
	}
	var list []object
	for _, i := range issues {
		if creator := c.query("creator"); c.inState(i) && c.since(i.updated) && (creator == "" || creator == i.Author) {
			list = append(list, i.json())
		}
	}
	return c.page(list)
}

func createIssue(c *call) answer {
	var in text
	switch {
	case !c.read(&in):
		return badJSON
	case strings.TrimSpace(in.Title) == "":
		return invalid("title can't be blank")
	case isTooLong(in.Body):
		return tooLong
	}
	return created(c.repo.open(&Issue{Author: c.login, Title: in.Title, Body: in.Body}).json())
}

func listComments(inline bool) handler {
	return func(c *call) answer {
		var list []object
		for _, comment := range c.issue.Comments {
			if comment.isInline() == inline && c.since(comment.updated) {
				list = append(list, comment.json())
			}
		}
		return c.page(list)
	}
}

// getComment takes "comments" as a wildcard, since the mux could not tell it from a number.
func getComment(inline bool) handler {
	return func(c *call) answer {
		_, comment := c.repo.findComment(c.number("id"))
		if c.PathValue("kind") != "comments" || comment == nil || comment.isInline() != inline {
			return notFound
		}
		return c.post(comment.json(), comment.Body)
	}
}

// checkComment returns the refusal of a comment's body, if it earns one.
func checkComment(body string) (_ answer, refused bool) {
	if strings.TrimSpace(body) == "" {
		return invalid("Body cannot be blank"), true
	}
	return tooLong, isTooLong(body)
}

func createComment(c *call) answer {
	var in text
	if !c.read(&in) {
		return badJSON
	}
	if why, refused := checkComment(in.Body); refused {
		return why
	}
	return created(c.issue.comment(Comment{Author: c.login, Body: in.Body}).json())
}

func editComment(inline bool) handler {
	return func(c *call) answer {
		var in text
		issue, comment := c.repo.findComment(c.number("id"))
		if comment == nil || comment.isInline() != inline {
			return notFound
		} else if !c.read(&in) {
			return badJSON
		}
		if why, refused := checkComment(in.Body); refused {
			return why
		}
		issue.edit(comment, in.Body)
		return ok(comment.json())
	}
}

func reactToIssue(c *call) answer {
	c.issue.Seen = true
	return created(object{"id": c.s.nextID()})
}

func reactToComment(inline bool) handler {
	return func(c *call) answer {
		_, comment := c.repo.findComment(c.number("id"))
		if comment == nil || comment.isInline() != inline {
			return notFound
		}
		comment.Seen = true
		return created(object{"id": c.s.nextID()})
	}
}
