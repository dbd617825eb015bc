package work

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/store/terms"
)

const (
	// longDiff is the most lines of a diff that are posted unasked.
	longDiff = 40
	// recentTalk is how many of a thread's last messages are looked through for a wish or a repeat.
	recentTalk = 20
)

var (
	hunk      = regexp.MustCompile(`(?m)^@@ -\d`)
	namesDiff = regexp.MustCompile(
		`(?i)\b(diffs?|patch(es)?)\b|\b(show|see|send|attach|paste)\b.{0,30}\b(changes?|changed)\b|差分|差异|补丁|パッチ`)
)

// sayOnce takes from a reply the attachments that are in it already. Unless it answers a person's request,
// it also takes those that say much the same or that the thread has had, and a long diff that nobody asked for.
func sayOnce(tx *store.Tx, reply store.Post, open []store.Mail) store.Post {
	requested := slices.ContainsFunc(open, func(m store.Mail) bool { return m.Kind == store.TriggerMail })
	offered, unsent := reply.Attachments, 0
	reply.Attachments = nil
	for _, a := range offered {
		lines := strings.Count(a.Text, "\n")
		switch {
		case strings.Contains(reply.Text, strings.TrimSpace(a.Text)) || hasText(reply.Attachments, a.Text):
		case requested || a.Picture != nil && !wasAttached(tx, reply.Thread, a.Text):
			reply.Attachments = append(reply.Attachments, a)
		case repeatsReply(a.Text, reply.Text) || wasAttached(tx, reply.Thread, a.Text):
		case lines > longDiff && isDiff(a.Text) && !askedForDiff(tx, reply.Thread):
			unsent += lines
		default:
			reply.Attachments = append(reply.Attachments, a)
		}
	}
	if unsent > 0 {
		reply.Text += fmt.Sprintf("\n\nThe diff has %d lines; ask if you want to see it.", unsent)
	}
	return reply
}

// repeatsReply reports whether a text is little longer than a reply, and has two thirds of its telling words there.
func repeatsReply(text, reply string) bool {
	if len(text) > 2*len(reply) || isDiff(text) {
		return false
	}
	said, words := terms.OfQuery(reply), terms.OfQuery(text)
	total := len(words)
	fresh := slices.DeleteFunc(words, func(word string) bool { return slices.Contains(said, word) })
	return total > 0 && 3*len(fresh) <= total
}

// isDiff reports whether a text begins as a diff soon enough to be little else.
func isDiff(text string) bool {
	at := hunk.FindStringIndex(text)
	return at != nil && at[0] < len(text)/2
}

func hasText(attachments []service.Attachment, text string) bool {
	return slices.ContainsFunc(attachments, func(a service.Attachment) bool { return a.Text == text })
}

// wasAttached looks only at what was said since a person last spoke, who may have asked for it again.
func wasAttached(tx *store.Tx, thread, text string) bool {
	var since store.Time
	for _, t := range tx.Triggers.Last(thread, 1) {
		since = t.At
	}
	return slices.ContainsFunc(tx.Posts.Last(thread, recentTalk), func(p store.Post) bool {
		return p.At >= since && hasText(p.Attachments, text)
	})
}

func askedForDiff(tx *store.Tx, thread string) bool {
	return slices.ContainsFunc(tx.Triggers.Last(thread, recentTalk), func(t store.Trigger) bool {
		return t.Verdict == store.Explicit && namesDiff.MatchString(t.Text)
	})
}
