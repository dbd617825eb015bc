package fakegithub

import (
	"cmp"
	"slices"
	"strings"
)

func listPulls(c *call) answer {
	var list []object
	for _, i := range slices.Backward(c.repo.issues) {
		if head := c.query("head"); i.IsPull() && c.inState(i) && (head == "" || head == i.label()) {
			list = append(list, i.pullJSON())
		}
	}
	return c.page(list)
}

func createPull(c *call) answer {
	var in struct {
		text
		Head, Base string
		Draft      bool
	}
	if !c.read(&in) {
		return badJSON
	}
	pull := &Issue{Author: c.login, Title: in.Title, Body: in.Body, Branch: in.Head, Draft: in.Draft, from: c.repo}
	switch head := c.repo.Head(in.Head); {
	case strings.TrimSpace(in.Title) == "" || in.Base != DefaultBranch || head == "":
		return invalid("title, base or head is invalid")
	case isTooLong(in.Body):
		return tooLong
	case c.repo.contains(DefaultBranch, head):
		return invalid("No commits between " + in.Base + " and " + in.Head)
	case slices.ContainsFunc(c.repo.issues, func(i *Issue) bool {
		return i.Open && i.from == c.repo && i.Branch == in.Head
	}):
		return invalid("A pull request already exists for " + pull.label() + ".")
	}
	return created(c.repo.open(pull).pullJSON())
}

func getPull(c *call) answer {
	if strings.HasSuffix(c.Header.Get("Accept"), "diff") {
		return getDiff(c)
	}
	pull := c.issue.pullJSON()
	pull["changed_files"] = strings.Count(c.issue.diff("--name-only", "-z"), "\x00")
	return ok(pull)
}

func editPull(c *call) answer {
	var in text
	if !c.read(&in) {
		return badJSON
	} else if isTooLong(in.Body) {
		return tooLong
	}
	pull := c.issue
	pull.Title, pull.Body = cmp.Or(in.Title, pull.Title), cmp.Or(in.Body, pull.Body)
	pull.announce("edited", c.login, object{})
	return ok(pull.pullJSON())
}

func listReviews(c *call) answer {
	var list []object
	for _, review := range c.issue.Reviews {
		list = append(list, review.json(strings.ToUpper))
	}
	return c.page(list)
}

func getReview(c *call) answer {
	for _, review := range c.issue.Reviews {
		if review.ID == c.number("id") {
			return c.post(review.json(strings.ToUpper), review.Body)
		}
	}
	return notFound
}

func createReview(c *call) answer {
	var in struct {
		Body, Event string
		Comments    []Comment
	}
	if !c.read(&in) {
		return badJSON
	}
	state, known := map[string]string{
		"COMMENT": Commented, "APPROVE": Approved, "REQUEST_CHANGES": ChangesRequested,
	}[in.Event]
	switch {
	case !known:
		return invalid("event is invalid")
	case isTooLong(in.Body):
		return tooLong
	case slices.ContainsFunc(in.Comments, func(comment Comment) bool { return c.issue.hunk(comment) == "" }):
		return invalid("Line could not be resolved")
	}
	return ok(c.issue.review(Review{Author: c.login, State: state, Body: in.Body}, in.Comments).json(strings.ToUpper))
}

func createReply(c *call) answer {
	var in struct {
		Body string
		To   int64 `json:"in_reply_to"`
	}
	if !c.read(&in) {
		return badJSON
	}
	if why, refused := checkComment(in.Body); refused {
		return why
	}
	issue, root := c.repo.findComment(in.To)
	if issue != c.issue || !root.isInline() || root.ReplyTo != 0 {
		return invalid("in_reply_to must be a top-level review comment")
	}
	return created(issue.reply(*root, c.login, in.Body).json())
}
