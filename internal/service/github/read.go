package github

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	maxRead   = 1_000_000
	cutNotice = "\n[The rest is left out: the whole is over 1 MB.]\n"
)

// entry is one post, as a model reads it. As JSON, its text cannot pass for another's.
type entry struct {
	Kind      string    `json:"kind"`
	ID        int64     `json:"id,omitempty"`
	Author    string    `json:"author"`
	Untrusted bool      `json:"untrusted,omitempty"`
	At        time.Time `json:"at,omitzero"`
	State     string    `json:"state,omitempty"`
	Title     string    `json:"title,omitempty"`
	Path      string    `json:"path,omitempty"`
	Line      int       `json:"line,omitempty"`
	ReplyTo   int64     `json:"reply_to,omitempty"`
	Text      string    `json:"text"`
}

// ReadIssue returns an issue or pull request and all that was said on it, as one JSON object a line.
func (c *Client) ReadIssue(ctx context.Context, repo string, number int) (string, error) {
	what := fmt.Sprintf("read %s#%d", repo, number)
	self, err := c.Self(ctx)
	if err != nil {
		return "", err
	}
	entries, err := c.thread(repo, number).entries(ctx)
	if err != nil {
		return "", Failure(what, err)
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	for _, e := range entries {
		trusted := e.Author == self
		if !trusted {
			if trusted, err = c.CanWrite(ctx, repo, e.Author); err != nil {
				return "", err
			}
		}
		e.Untrusted, e.Text = !trusted, strings.TrimSpace(Visible(e.Text))
		if err := encoder.Encode(e); err != nil {
			return "", Failure(what, err)
		}
		if out.Len() > maxRead {
			break
		}
	}
	return clip(out.String()), nil
}

// entries returns the opening post, and then the rest by time.
func (t thread) entries(ctx context.Context) ([]entry, error) {
	issue, _, err := t.api.Issues.Get(ctx, t.owner, t.name, t.number)
	if err != nil {
		return nil, err
	}
	entries := []entry{
		{
			Kind: "issue", Author: issue.GetUser().GetLogin(),
			At: issue.GetCreatedAt().Time, State: issue.GetState(), Title: issue.GetTitle(), Text: issue.GetBody(),
		},
	}
	comments, err := t.comments(ctx, time.Time{})
	if err != nil {
		return nil, err
	}
	for _, c := range comments {
		entries = append(entries, entry{
			Kind: "comment", ID: c.GetID(), Author: c.GetUser().GetLogin(),
			At: c.GetCreatedAt().Time, Text: c.GetBody(),
		})
	}
	if !issue.IsPullRequest() {
		return entries, nil
	}
	entries[0].Kind = "pull_request"
	reviews, err := t.reviews(ctx)
	if err != nil {
		return nil, err
	}
	for _, r := range reviews {
		entries = append(entries, entry{
			Kind: "review", ID: r.GetID(), Author: r.GetUser().GetLogin(),
			At: r.GetSubmittedAt().Time, State: strings.ToLower(r.GetState()), Text: r.GetBody(),
		})
	}
	inline, err := t.inline(ctx, time.Time{})
	for _, c := range inline {
		entries = append(entries, entry{
			Kind: "inline", ID: c.GetID(), Author: c.GetUser().GetLogin(), At: c.GetCreatedAt().Time,
			Path: c.GetPath(), Line: c.GetLine(), ReplyTo: c.GetInReplyTo(), Text: c.GetBody(),
		})
	}
	slices.SortStableFunc(entries[1:], func(a, b entry) int { return a.At.Compare(b.At) })
	return entries, err
}

func clip(text string) string {
	text = strings.ToValidUTF8(text, "?")
	if len(text) <= maxRead {
		return text
	}
	return split(text, maxRead-len(cutNotice))[0] + cutNotice
}
