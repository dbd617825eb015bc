package fakegithub

import (
	"strings"
	"time"
)

func user(login string) object {
	if strings.HasSuffix(login, "[bot]") {
		return object{"login": login, "type": "Bot"}
	}
	return object{"login": login, "type": "User"}
}

func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// json always has a multi-select custom property, on which go-github v62 fails.
func (r *Repo) json() object {
	return object{
		"name": r.short(), "full_name": r.Name, "owner": user(r.owner()), "private": true, "fork": r.fork,
		"html_url": r.url(), "clone_url": r.url() + ".git", "default_branch": DefaultBranch,
		"custom_properties": object{"teams": []string{"web", "payments"}},
	}
}

func (i *Issue) state() string {
	if i.Open {
		return "open"
	}
	return "closed"
}

func (i *Issue) label() string { return i.from.owner() + ":" + i.Branch }

func (i *Issue) mergedAt() *time.Time {
	if i.Merged {
		return &i.closed
	}
	return nil
}

// common calls every author a member, since that word says nothing of their rights.
func (i *Issue) common() object {
	return object{
		"number": i.Number, "user": user(i.Author), "author_association": "MEMBER",
		"title": i.Title, "body": orNull(i.Body),
		"state": i.state(), "html_url": i.URL(), "created_at": i.created,
		"updated_at": i.updated, "closed_at": orNull(i.closed),
	}
}

func (i *Issue) json() object {
	issue := i.common()
	if i.IsPull() {
		issue["pull_request"] = object{"html_url": i.URL(), "merged_at": i.mergedAt()}
	}
	return issue
}

func (i *Issue) pullJSON() object {
	pull := i.common()
	pull["draft"], pull["merged"], pull["merged_at"] = i.Draft, i.Merged, i.mergedAt()
	pull["head"] = object{"label": i.label(), "ref": i.Branch, "sha": i.Head, "repo": i.from.json()}
	pull["base"] = object{"ref": DefaultBranch, "sha": i.base, "repo": i.repo.json()}
	return pull
}

func (c Comment) json() object {
	comment := object{
		"id": c.ID, "user": user(c.Author), "author_association": "MEMBER",
		"body": c.Body, "created_at": c.created, "updated_at": c.updated,
	}
	if c.isInline() {
		comment["path"], comment["line"], comment["diff_hunk"] = c.Path, c.Line, c.hunk
		comment["pull_request_review_id"], comment["in_reply_to_id"] = c.review, orNull(c.ReplyTo)
	}
	return comment
}

// json spells the state in upper case for the API, and in lower case for a webhook.
func (r Review) json(spell func(string) string) object {
	return object{
		"id": r.ID, "user": user(r.Author), "state": spell(r.State),
		"body": orNull(r.Body), "html_url": r.url, "submitted_at": r.at,
	}
}
