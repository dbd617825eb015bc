package forgekit

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"superagent/internal/view"
)

const (
	// MaxRead is the most that a model is given to read at once.
	MaxRead   = 1_000_000
	cutNotice = "\n[The rest is left out: the whole is over 1 MB.]\n"
	// hunkLines is how much of a hunk is shown.
	hunkLines = 8
)

// Post is something that someone wrote. A model reads it as JSON, in which its text cannot pass for another's.
type Post struct {
	// Kind is "issue" or "pull_request" for an opening post, and else "comment", "review" or "inline".
	Kind      string    `json:"kind"`
	ID        int64     `json:"id,omitempty"`
	Author    string    `json:"author"`
	Untrusted bool      `json:"untrusted,omitempty"`
	At        time.Time `json:"at,omitzero"`
	State     string    `json:"state,omitempty"`
	Title     string    `json:"title,omitempty"`
	Path      string    `json:"path,omitempty"`
	Line      int       `json:"line,omitempty"`
	// ReplyTo is the first comment of an inline comment's thread.
	ReplyTo int64  `json:"reply_to,omitempty"`
	Text    string `json:"text"`

	// Heading is the context that goes before the text in an event.
	Heading string `json:"-"`
	// Updated is zero if it has not changed since it was posted.
	Updated time.Time `json:"-"`
}

// Ref names the post to its forge's sender. A review has no such name.
func (p Post) Ref() string {
	switch {
	case p.Kind == "review":
		return ""
	case p.ID == 0:
		return "issue"
	case p.ReplyTo != 0:
		return fmt.Sprintf("inline/%d/%d", p.ID, p.ReplyTo)
	}
	return fmt.Sprint(p.Kind, "/", p.ID)
}

// Own returns the refs of an account's posts, by marker.
func Own(posts []Post, self string) map[string]string {
	found := map[string]string{}
	for _, p := range posts {
		if p.Author == self && Marked(p.Text) {
			found[MarkerOf(p.Text)] = p.Ref()
		}
	}
	return found
}

// OnLine is the heading of an inline comment. Its hunk ends at the line commented on.
func OnLine(path string, line int, hunk string) string {
	heading := fmt.Sprintf("On %s:%d", path, line)
	if hunk == "" {
		return heading
	}
	lines := strings.Split(strings.TrimSuffix(hunk, "\n"), "\n")
	return heading + "\n```diff\n" + view.Clip(strings.Join(lines[max(0, len(lines)-hunkLines):], "\n"), 1500) + "\n```"
}

// Conversation writes the opening post and then the rest by time, as one JSON object a line.
func Conversation(posts []Post, self string, writes func(login string) (bool, error)) (_ string, err error) {
	slices.SortStableFunc(posts[1:], func(a, b Post) int { return a.At.Compare(b.At) })
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	for _, p := range posts {
		trusted := p.Author == self
		if !trusted {
			if trusted, err = writes(p.Author); err != nil {
				return "", err
			}
		}
		p.Untrusted, p.Text = !trusted, strings.TrimSpace(Visible(p.Text))
		if err := encoder.Encode(p); err != nil {
			return "", Failure("write out a post", err)
		}
		if out.Len() > MaxRead {
			break
		}
	}
	return Clip(out.String()), nil
}

// Clip holds a text to MaxRead, and says so if it cuts.
func Clip(text string) string {
	text = strings.ToValidUTF8(text, "?")
	if len(text) <= MaxRead {
		return text
	}
	return split(text, MaxRead-len(cutNotice))[0] + cutNotice
}
