package forgekit

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"

	"superagent/internal/service"
)

var refPattern = regexp.MustCompile(`^(comment|inline)/(\d{1,18})(?:/(\d{1,18}))?$`)

// Ref names a post: "issue", "comment/ID", "inline/ID" or "inline/ID/ROOT".
type Ref struct {
	// Kind is empty for text that names no post.
	Kind string
	// Root is the top comment of an inline comment's thread.
	ID, Root int64
}

// ParseRef reads a Ref.
func ParseRef(text string) Ref {
	if text == "issue" {
		return Ref{Kind: text}
	}
	match := refPattern.FindStringSubmatch(text)
	if match == nil {
		return Ref{}
	}
	id, _ := strconv.ParseInt(match[2], 10, 64)
	root, _ := strconv.ParseInt(match[3], 10, 64)
	return Ref{match[1], id, cmp.Or(root, id)}
}

// Write edits the post that a Ref names, or answers it, and returns the ref of what it wrote.
type Write func(r Ref, body string) (posted string, err error)

// Send posts m, as several comments if it is too long for one, and returns the first one's ref. earlier holds what
// other attempts posted, by marker. edit returns no ref when there is no such comment, or no longer.
func (d Dialect) Send(m service.Message, earlier map[string]string, edit, post Write) (first string, err error) {
	for i, text := range d.bodies(m) {
		mark, posted := Marker(m.ID), ""
		if i > 0 {
			mark = Marker(fmt.Sprint(m.ID, " part ", i+1))
		} else if old := ParseRef(m.Replaces); old.ID != 0 {
			if posted, err = edit(old, d.seal(mark, text)); err != nil {
				return "", err
			}
		}
		posted = cmp.Or(posted, earlier[mark])
		if posted == "" {
			if posted, err = post(ParseRef(m.Within), d.seal(mark, text)); err != nil {
				return "", err
			}
		}
		first = cmp.Or(first, posted)
	}
	return first, nil
}

// Number reads the number of the issue or pull request at an address.
func Number(to service.Address) (int, error) {
	number, err := strconv.Atoi(to.Thread)
	if err != nil || number < 1 {
		return 0, Refuse("%q is not the number of an issue or pull request", to.Thread)
	}
	return number, nil
}
