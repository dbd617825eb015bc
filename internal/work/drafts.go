package work

import (
	"fmt"
	"strings"
	"time"

	"superagent/internal/channel"
	"superagent/internal/machine"
	"superagent/internal/store"
)

// maxDaily is how many notices, and how many cards for drafts, mail can cause for one person in a day.
const maxDaily = 20

// NextToSend returns a thread's next post. Every post passes here, so this is where
// mail to anyone but the instance's own people becomes a draft.
func (r Rules) NextToSend(tx *store.Tx, thread store.Thread) (store.Post, bool) {
	for {
		p, found := tx.NextPost(thread.ID)
		if !found || thread.Source != store.Email {
			return p, found
		}
		l, known := tx.FindLetter(p.ID)
		if !known {
			last, answerable := tx.LastLetterIn(thread.ID)
			if !answerable {
				p.State, p.Error = store.SetAside, "no mail in this thread may be answered"
				tx.SavePost(p)
				continue
			}
			l = store.Letter{ID: p.ID, Thread: thread.ID, Subject: last.Subject, References: last.References}
			tx.AddLetter(l)
		}
		if _, own := r.personAt(thread.Place); own || l.Approval != "" {
			return p, true
		}
		r.draft(tx, p, l, fmt.Sprintf("I have drafted a mail to %s.", Quote(Recipient(thread))))
	}
}

// draft holds a post until the owner of its thread has seen all that would go out, and agreed.
func (r Rules) draft(tx *store.Tx, p store.Post, l store.Letter, reason string) {
	thread := tx.Thread(p.Thread)
	whole := fmt.Sprintf("To: %s\nSubject: %s\n", Recipient(thread), l.Subject)
	if l.Answer != "" {
		whole += "Calendar answer: " + strings.ToLower(l.Answer) + "\n"
	}
	whole += "\n" + p.Text
	for _, a := range p.Attachments {
		whole += fmt.Sprintf("\n\n--- Attached: %s ---\n%s", a.Name, a.Text)
	}
	approval := tx.AddApproval(store.Approval{Post: p.ID, Owner: r.reachable(ownerOf(thread)), Reason: reason, Action: whole})
	p.State, l.Approval = store.Draft, approval.ID
	tx.SavePost(p)
	tx.SaveLetter(l)
	count := countToday(tx, "drafted/"+approval.Owner)
	if count == maxDaily {
		reason += " Any more drafts today will wait in the console, with no card here."
	}
	if slackID(r.People, approval.Owner) != "" && count <= maxDaily {
		NotifyPerson(tx, r.People, approval.Owner, approval.ID, reason, channel.Card{Verbatim: whole, Asks: approval.ID, Yes: "Send", No: "Discard"})
	}
}

// countToday adds one to a count that starts again each day, and returns it.
func countToday(tx *store.Tx, mark string) (count int) {
	today := tx.Now.UTC().Format(time.DateOnly)
	_, _ = fmt.Sscanf(tx.Mark(mark), today+" %d", &count) // another day's count is none
	tx.SetMark(mark, fmt.Sprint(today, " ", count+1))
	return count + 1
}

// settleDraft sends a draft or drops it, as its approval has ended.
func settleDraft(tx *store.Tx, post string, decision store.Decision) {
	p, _ := tx.FindPost(post)
	if p.State, p.Error = store.SetAside, "the draft was "+string(decision); decision == store.Approved {
		p.State, p.Error = store.Pending, ""
		tx.Engage(p.Thread)
		tx.Wake(p.Thread, p.ID, "approved")
	}
	tx.SavePost(p)
}

func withdrawDraft(tx *store.Tx, post string) {
	l, _ := tx.FindLetter(post)
	if a, _ := tx.FindApproval(l.Approval); a.State == store.Undecided {
		conclude(tx, a, store.Withdrawn)
		settleDraft(tx, post, store.Withdrawn)
	}
}

func ownerOf(thread store.Thread) string {
	return strings.TrimPrefix(thread.Audience, store.PersonAudience(""))
}

// reachable puts the operator in place of someone who is not in Slack.
func (r Rules) reachable(person string) string {
	if slackID(r.People, person) == "" {
		return machine.Operator
	}
	return person
}

// Forward says to one person what has no place of its own to be said, once for each id.
func (r Rules) Forward(tx *store.Tx, person string, m channel.Message) {
	NotifyPerson(tx, r.People, r.reachable(person), m.ID, m.Text, channel.Card{})
	if len(m.Attachments) > 0 {
		p, _ := tx.PostByKey(cardKey(m.ID))
		p.Attachments = m.Attachments
		tx.SavePost(p)
	}
}

// warn is Forward for what a stranger can cause.
func (r Rules) warn(tx *store.Tx, person, key, text string) {
	if _, told := tx.PostByKey(cardKey(key)); told {
		return
	}
	count := countToday(tx, "warned/"+r.reachable(person))
	if count > maxDaily {
		return
	}
	if count == maxDaily {
		text += " I will send no more notices about mail today; the console lists all that came."
	}
	r.Forward(tx, person, channel.Message{ID: key, Text: text})
}

// TellUnsent tells the owner of a mail that it did not go, or may not have.
func (r Rules) TellUnsent(tx *store.Tx, l store.Letter, what string) {
	thread := tx.Thread(l.Thread)
	r.Forward(tx, ownerOf(thread), channel.Message{
		ID: "unsent/" + l.ID, Text: fmt.Sprintf("My mail to %s, %s, %s.", Quote(Recipient(thread)), Quote(l.Subject), what),
	})
}
